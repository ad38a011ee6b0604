package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/host/internal/ftp"
	"github.com/wasible/wasible/host/internal/httpclient"
	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/internal/origin"
	"github.com/wasible/wasible/sdk/protocol"
)

// http makes one exchange. Timeout bounds each wait, not the whole.
// Only the body of a 2xx answer is saved to Path; any other is the call's output.
func (t *Task) http(ctx context.Context, c *operation.Call) error {
	r := c.HTTP
	request, err := newRequest(r)
	if err != nil {
		return operation.Failf(protocol.Invalid, "%s", err)
	}
	env, err := t.host.Environment(ctx)
	if err != nil {
		return err
	}
	proxy, err := chooseProxy(env, r, request.URL)
	if err != nil {
		return err
	}
	dial := func(ctx context.Context, address string) (net.Conn, error) {
		return t.host.Dial(ctx, cmp.Or(r.Socket, address))
	}
	if request.URL.Scheme == "ftp" {
		return t.exchange(ctx, c, request, dial, func(request *http.Request, dial ftp.Dialer) (*http.Response, error) {
			return ftp.Get(request, proxy, dial)
		})
	}
	transport, first := &http.Transport{Proxy: http.ProxyURL(proxy)}, cmp.Or(proxy, request.URL)
	if request.URL.Scheme == "https" || first.Scheme == "https" {
		config, err := t.tlsConfig(ctx, protocol.TLS{Insecure: r.Insecure, CAFile: r.CAFile, ClientCert: r.ClientCert, ClientKey: r.ClientKey})
		if err != nil {
			return err
		}
		transport.TLSClientConfig = httpclient.WithCommonNames(config, request.URL, proxy)
	}
	err = t.exchange(ctx, c, request, dial, overOneSocket(transport, origin.Address(first)))
	if httpclient.LacksCommonGround(err) { // so the request has not been sent
		return t.openSSL(ctx, c, request, proxy, err)
	}
	return err
}

func newRequest(r *protocol.HTTPRequest) (*http.Request, error) {
	request, err := http.NewRequest(cmp.Or(r.Method, http.MethodGet), r.URL, nil)
	if urlErr, is := errors.AsType[*url.Error](err); is {
		return nil, fmt.Errorf("malformed URL: %w", urlErr.Err) // the URL may hold a password
	} else if err != nil {
		return nil, err
	}
	if !slices.Contains([]string{"http", "https", "ftp"}, request.URL.Scheme) {
		return nil, fmt.Errorf("unknown url type: %q", request.URL.Scheme)
	}
	for _, h := range r.Headers {
		if strings.ContainsAny(h.Name, ": \r\n\x00") || strings.ContainsAny(h.Value, "\r\n\x00") {
			return nil, fmt.Errorf("the header %q has a line break or a malformed name", h.Name)
		}
		request.Header.Add(h.Name, h.Value)
	}
	if user := request.URL.User; user != nil && request.URL.Scheme != "ftp" {
		if password, _ := user.Password(); request.Header.Get("Authorization") == "" {
			request.SetBasicAuth(user.Username(), password)
		}
		request.URL.User = nil
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	return request, nil
}

// roundTrip gets a request's answer. It opens its sockets with dial.
type roundTrip func(request *http.Request, dial ftp.Dialer) (*http.Response, error)

// overOneSocket dials before the transport can, which would do it from a goroutine of its own.
func overOneSocket(transport *http.Transport, address string) roundTrip {
	transport.DisableKeepAlives, transport.DisableCompression = true, true
	return func(request *http.Request, dial ftp.Dialer) (*http.Response, error) {
		conn, err := dial(request.Context(), "tcp", address)
		if err != nil {
			return nil, err
		}
		transport.DialContext = func(context.Context, string, string) (net.Conn, error) { return conn, nil }
		return transport.RoundTrip(request)
	}
}

func (t *Task) exchange(ctx context.Context, c *operation.Call, request *http.Request, open func(context.Context, string) (net.Conn, error), trip roundTrip) error {
	limited, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	request = request.WithContext(limited)
	release, err := t.setBody(ctx, c, request)
	if err != nil {
		return err
	}
	defer release()
	limit := c.Patience(math.MaxInt64)
	idle := time.AfterFunc(limit, func() { cancel(context.DeadlineExceeded) })
	defer idle.Stop()
	var sockets []net.Conn
	defer func() {
		for _, conn := range sockets {
			_ = conn.Close()
		}
	}()
	response, err := trip(request, func(_ context.Context, _, address string) (net.Conn, error) {
		conn, err := open(limited, address)
		if err != nil {
			return nil, err
		}
		sockets = append(sockets, conn)
		return activeConn{conn, idle, limit}, nil
	})
	if err == nil {
		defer response.Body.Close()
		c.Result.HTTP = responseHead(response)
		err = t.keep(ctx, c, response)
	}
	if err != nil {
		return cmp.Or(context.Cause(limited), err)
	}
	return nil
}

// keep passes on the body of an answer, or saves it.
func (t *Task) keep(ctx context.Context, c *operation.Call, response *http.Response) error {
	if c.Path == "" || response.StatusCode/100 != 2 {
		_, err := io.Copy(c.Out, response.Body)
		return err
	}
	write := &operation.Call{
		Op:   protocol.Op{Op: protocol.OpWrite, Path: c.Path, Mode: c.Mode, Owner: c.Owner, Group: c.Group},
		Open: func() (io.ReadCloser, error) { return response.Body, nil },
		Size: 1 << 20,
	}
	err := t.host.Write(ctx, write)
	c.Result.Info = write.Result.Info
	return err
}

func (t *Task) setBody(ctx context.Context, c *operation.Call, request *http.Request) (release func(), err error) {
	var body io.ReadCloser = http.NoBody
	switch {
	case c.From != "":
		body, request.ContentLength, err = t.host.Open(ctx, c.From)
	case c.Size > 0:
		request.ContentLength = c.Size
		body, err = c.Open()
	}
	if err != nil {
		return nil, err
	}
	if request.ContentLength > 0 {
		request.Body = io.NopCloser(body)
	}
	return func() { _ = body.Close() }, nil
}

// activeConn puts off a timer for as long as bytes move.
type activeConn struct {
	net.Conn
	idle  *time.Timer
	limit time.Duration
}

func (c activeConn) Read(p []byte) (int, error) {
	defer c.idle.Reset(c.limit)
	return c.Conn.Read(p)
}

func (c activeConn) Write(p []byte) (int, error) {
	defer c.idle.Reset(c.limit)
	return c.Conn.Write(p)
}

func responseHead(response *http.Response) *protocol.HTTPResponse {
	head := &protocol.HTTPResponse{
		Status: response.StatusCode,
		Reason: strings.TrimSpace(strings.TrimPrefix(response.Status, strconv.Itoa(response.StatusCode))),
	}
	// net/http takes these two out of the headers.
	for _, coding := range response.TransferEncoding {
		response.Header.Add("Transfer-Encoding", coding)
	}
	if response.Close && response.ProtoAtLeast(1, 1) && response.Header.Get("Connection") == "" {
		response.Header.Set("Connection", "close")
	}
	head.Headers = headerList(response.Header)
	return head
}

func headerList(header http.Header) (list []protocol.Header) {
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, content := range header[name] {
			list = append(list, protocol.Header{Name: name, Value: content})
		}
	}
	return list
}
