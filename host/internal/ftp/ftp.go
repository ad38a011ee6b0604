// Package ftp downloads over passive FTP, and answers as an HTTP server would.
package ftp

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/textproto"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/origin"
)

// Dialer opens a connection from wherever the download is to start.
type Dialer = func(ctx context.Context, network, address string) (net.Conn, error)

var (
	passivePort  = regexp.MustCompile(`\d+,\d+,\d+,\d+,(\d+),(\d+)`)
	extendedPort = regexp.MustCompile(`\|\|\|(\d+)\|`)
	statedSize   = regexp.MustCompile(`\((\d+) bytes\)`)
)

// transfer is the body of an answer.
type transfer struct {
	control *textproto.Conn
	data    net.Conn
	stop    []func() bool
	ended   error
}

// Get fetches the file that a request's URL names, or the listing of a folder.
// Only the URL counts: FTP has no methods or headers. proxy, unless nil, is an HTTP proxy.
func Get(request *http.Request, proxy *url.URL, dial Dialer) (*http.Response, error) {
	if proxy != nil {
		return throughProxy(request, proxy, dial)
	}
	ctx, t := request.Context(), &transfer{}
	opening, err := t.start(request.URL, func(address string) (net.Conn, error) {
		conn, err := dial(ctx, "tcp", address)
		if err == nil {
			t.stop = append(t.stop, context.AfterFunc(ctx, func() { _ = conn.Close() }))
		}
		return conn, err
	})
	if err != nil {
		_ = t.Close()
		return nil, fmt.Errorf("ftp error: %w", err)
	}
	response := &http.Response{Status: "200 OK", StatusCode: http.StatusOK, Header: http.Header{}, ContentLength: -1, Body: t, Request: request}
	if size := statedSize.FindStringSubmatch(opening); size != nil {
		response.Header.Set("Content-Length", size[1])
	}
	return response, nil
}

func throughProxy(request *http.Request, proxy *url.URL, dial Dialer) (*http.Response, error) {
	if proxy.Scheme != "http" {
		return nil, errors.New("a proxy for ftp must be an http URL")
	}
	conn, err := dial(request.Context(), "tcp", origin.Address(proxy))
	if err != nil {
		return nil, err
	}
	proxied := request.Clone(request.Context())
	proxied.URL = &url.URL{Scheme: "http", Host: proxy.Host, Opaque: request.URL.String()} // what the request line has
	proxied.Host = request.URL.Host
	if password, given := proxy.User.Password(); given {
		proxied.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(proxy.User.Username()+":"+password)))
	}
	transport := &http.Transport{DisableKeepAlives: true, DisableCompression: true,
		DialContext: func(context.Context, string, string) (net.Conn, error) { return conn, nil }}
	return transport.RoundTrip(proxied)
}

// start returns the server's words on opening the transfer.
func (t *transfer) start(u *url.URL, dial func(string) (net.Conn, error)) (string, error) {
	conn, err := dial(origin.Address(u))
	if err != nil {
		return "", err
	}
	t.control = textproto.NewConn(conn)
	if err := t.login(u.User); err != nil {
		return "", err
	}
	steps := strings.Split(strings.TrimPrefix(u.EscapedPath(), "/"), "/")
	for i := range steps {
		steps[i], _ = url.PathUnescape(steps[i]) // EscapedPath is well formed
	}
	name := steps[len(steps)-1]
	if folder := strings.Join(steps[:len(steps)-1], "/"); folder != "" {
		if _, _, err := t.ask(2, "CWD", folder); err != nil {
			return "", err
		}
	}
	if _, _, err := t.ask(2, "TYPE", "I"); err != nil {
		return "", err
	}
	if name != "" {
		opening, err := t.open(u, dial, "RETR", name)
		if refusal, is := errors.AsType[*textproto.Error](err); !is || refusal.Code != 550 {
			return opening, err
		}
		if _, _, notFolder := t.ask(2, "CWD", name); notFolder != nil {
			return "", err
		}
		_ = t.data.Close()
	}
	return t.open(u, dial, "LIST", "")
}

func (t *transfer) login(account *url.Userinfo) error {
	if _, _, err := t.control.ReadResponse(2); err != nil {
		return err
	}
	user := cmp.Or(account.Username(), "anonymous")
	password, _ := account.Password()
	if user == "anonymous" {
		password = cmp.Or(password, "anonymous@")
	}
	code, _, err := t.ask(2, "USER", user)
	if code/100 == 3 {
		_, _, err = t.ask(2, "PASS", password)
	}
	return err
}

// ask sends a command. An answer whose code does not start with the digit expected is an error.
func (t *transfer) ask(expected int, command, argument string) (int, string, error) {
	if strings.ContainsAny(argument, "\r\n\x00") {
		return 0, "", errors.New("the URL has a line break in it")
	}
	if argument != "" || command == "PASS" {
		command += " " + argument
	}
	if err := t.control.PrintfLine("%s", command); err != nil {
		return 0, "", err
	}
	return t.control.ReadResponse(expected)
}

// open connects to the URL's own host, whatever address the server gives.
func (t *transfer) open(u *url.URL, dial func(string) (net.Conn, error), command, name string) (string, error) {
	port, err := t.dataPort()
	if err != nil {
		return "", err
	}
	data, err := dial(net.JoinHostPort(u.Hostname(), port))
	if err != nil {
		return "", err
	}
	t.data = data
	_, opening, err := t.ask(1, command, name)
	return opening, err
}

func (t *transfer) dataPort() (string, error) {
	_, answer, err := t.ask(2, "PASV", "")
	if parts := passivePort.FindStringSubmatch(answer); err == nil && parts != nil {
		high, _ := strconv.Atoi(parts[1])
		low, _ := strconv.Atoi(parts[2])
		return strconv.Itoa(high<<8 + low), nil
	}
	_, answer, err = t.ask(2, "EPSV", "") // the only way over IPv6
	if parts := extendedPort.FindStringSubmatch(answer); err == nil && parts != nil {
		return parts[1], nil
	}
	return "", cmp.Or(err, errors.New("the server names no port for the transfer"))
}

// Read ends well only once the server has said that the file is whole.
func (t *transfer) Read(p []byte) (int, error) {
	if t.ended != nil {
		return 0, t.ended
	}
	n, err := t.data.Read(p)
	if errors.Is(err, io.EOF) {
		_ = t.data.Close()
		if _, _, failure := t.control.ReadResponse(2); failure != nil {
			err = errors.New("ftp error: the transfer was cut short: " + failure.Error())
		}
	}
	t.ended = err
	return n, err
}

func (t *transfer) Close() error {
	for _, stop := range t.stop {
		stop()
	}
	if t.data != nil {
		_ = t.data.Close()
	}
	if t.control != nil {
		return t.control.Close()
	}
	return nil
}
