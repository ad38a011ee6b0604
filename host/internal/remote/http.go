package remote

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/host/internal/ftp"
	"github.com/wasible/wasible/host/internal/httpclient"
	"github.com/wasible/wasible/sdk/protocol"
)

// noLimit is the wait of a request without a timeout. curl and wget take it too.
const noLimit = 20 * 24 * time.Hour

// http makes one exchange from the target. Timeout bounds each wait, not the whole.
// Only the body of a 2xx answer is saved to Path; any other is the result's Data.
func (t *Target) http(ctx context.Context, c *call) error {
	request, err := newRequest(c.HTTP)
	if err != nil {
		c.fail(protocol.Invalid, err.Error())
		return nil
	}
	if err := t.ready(ctx); err != nil {
		return err
	}
	return t.networkFailure(ctx, c, t.send(ctx, c, request))
}

// send picks the way to the server.
func (t *Target) send(ctx context.Context, c *call, request *http.Request) error {
	proxy, err := t.proxy(ctx, c.HTTP, request.URL)
	if err != nil {
		return err
	}
	if request.URL.Scheme == "ftp" {
		return t.exchange(ctx, c, request, func(request *http.Request, dial ftp.Dialer) (*http.Response, error) {
			return ftp.Get(request, proxy, dial)
		})
	}
	// A download should not travel to the controller and back.
	if c.Path != "" && !t.login.endpoint.Local && t.hasCurl(ctx) {
		return t.curl(ctx, c, request, proxy)
	}
	if c.suitsWget(request) && !t.login.endpoint.Local {
		if answered, err := t.wget(ctx, c, request, proxy); answered || err != nil {
			return err
		}
	}
	transport, err := t.httpTransport(ctx, c.HTTP, request.URL, proxy)
	if err != nil {
		return err
	}
	err = t.exchange(ctx, c, request, transport)
	// In either case the request has not been sent.
	oldCiphers := httpclient.LacksCommonGround(err)
	if (oldCiphers || errors.Is(err, errNoRelay)) && t.hasCurl(ctx) {
		return t.curl(ctx, c, request, proxy)
	}
	if oldCiphers {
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
	// As a header, a URL's password goes the same way whichever program sends it.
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

// exchange speaks the protocol on the controller, over sockets opened from the target.
func (t *Target) exchange(ctx context.Context, c *call, request *http.Request, trip roundTrip) error {
	return t.exchangeOver(ctx, c, request, trip, func(ctx context.Context, address string) (net.Conn, error) {
		return t.dial(ctx, cmp.Or(c.HTTP.Socket, address), false)
	})
}

func (t *Target) exchangeOver(ctx context.Context, c *call, request *http.Request, trip roundTrip, open func(context.Context, string) (net.Conn, error)) error {
	if err := t.setBody(ctx, c, request); err != nil {
		return err
	}
	if request.Body != nil {
		defer request.Body.Close()
	}
	limited, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	limit := c.timeout(noLimit)
	idle := time.AfterFunc(limit, func() { cancel(context.DeadlineExceeded) })
	defer idle.Stop()
	var sockets []net.Conn
	hangUp := func() {
		for _, conn := range sockets {
			_ = conn.Close()
		}
	}
	defer hangUp()
	response, err := trip(request.WithContext(limited), func(_ context.Context, _, address string) (net.Conn, error) {
		conn, err := open(limited, address)
		if err != nil {
			return nil, err
		}
		sockets = append(sockets, conn)
		return activeConn{conn, idle, limit}, nil
	})
	if err != nil {
		return cmp.Or(context.Cause(limited), err)
	}
	defer response.Body.Close()
	c.result.HTTP = responseHead(response)
	if c.Path == "" || response.StatusCode/100 != 2 {
		c.result.Data, err = io.ReadAll(io.LimitReader(response.Body, maxOutput))
		if len(c.result.Data) == maxOutput {
			return errTooLarge
		} else if err != nil {
			return cmp.Or(context.Cause(limited), err)
		}
		return nil
	}
	body, err := spool(func(w io.Writer) error {
		_, err := io.Copy(w, response.Body)
		return err
	})
	if err != nil {
		return cmp.Or(context.Cause(limited), err)
	}
	defer body.Close()
	hangUp() // a socket may be holding the only session that the server allows
	return t.saveBody(ctx, c, Op{Size: body.size, Body: func() (io.ReadCloser, error) { return io.NopCloser(body.reader()), nil }})
}

func (t *Target) saveBody(ctx context.Context, c *call, write Op) error {
	write.Op = protocol.Op{Op: protocol.OpWrite, Path: c.Path, From: write.From, Mode: c.Mode, Owner: c.Owner, Group: c.Group}
	saved, err := t.must(ctx, write)
	c.result.Info = saved.Info
	return err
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

// spooled is content in a file of the controller's that has no name.
type spooled struct {
	*os.File
	size int64
}

func spool(fill func(io.Writer) error) (*spooled, error) {
	file, err := os.CreateTemp("", "wasible-")
	if err != nil {
		return nil, err
	}
	written := &counter{Writer: file}
	if err := errors.Join(os.Remove(file.Name()), fill(written)); err != nil {
		_ = file.Close()
		return nil, err
	}
	return &spooled{file, written.n}, nil
}

func (s *spooled) reader() io.Reader { return io.NewSectionReader(s, 0, s.size) }

func (t *Target) setBody(ctx context.Context, c *call, request *http.Request) (err error) {
	if c.From == "" {
		request.ContentLength = c.size()
		if request.ContentLength > 0 {
			request.Body, err = c.open()
		}
		return err
	}
	body, err := spool(func(w io.Writer) error {
		_, err := t.must(ctx, Op{Op: protocol.Op{Op: protocol.OpRead, Path: c.From}, Sink: w})
		return err
	})
	if err != nil {
		return err
	}
	if body.size == 0 {
		return body.Close()
	}
	request.ContentLength, request.Body = body.size, struct {
		io.Reader
		io.Closer
	}{body.reader(), body}
	return nil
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

// lastHead parses the last of the heads that curl has printed, after any of a proxy or a 100.
func lastHead(heads []byte) (*protocol.HTTPResponse, error) {
	if i := bytes.LastIndex(heads, []byte("\nHTTP/")); i >= 0 {
		heads = heads[i+1:]
	}
	response, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(heads)), &http.Request{Method: http.MethodHead})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return responseHead(response), nil
}
