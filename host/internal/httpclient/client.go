// Package httpclient makes Go's HTTP client take the servers that Python takes,
// and keep secrets with their origin.
package httpclient

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/wasible/wasible/host/internal/ftp"
	"github.com/wasible/wasible/internal/origin"
)

const maxRedirects = 10

// Options say how the controller reaches servers.
type Options struct {
	Timeout  time.Duration // for each silence, not a whole download; 0 is no limit
	Insecure bool
	Roots    *x509.CertPool // nil is the system's
	Socket   string         // a unix socket that stands for every server
	NoProxy  bool
}

// New returns a client for http, https and ftp URLs.
func New(options Options) *http.Client {
	return &http.Client{Transport: &transport{Options: options, byHost: map[string]*http.Transport{}}, CheckRedirect: CheckRedirect}
}

// CheckRedirect gives the first request's secrets to its own origin and to no other.
// Left alone, net/http sends them to any port, scheme or subdomain.
func CheckRedirect(next *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return errors.New("too many redirects")
	}
	first := via[0]
	atHome := origin.Same(first.URL, next.URL)
	for name, content := range first.Header {
		if atHome && origin.SecretHeader(name) {
			next.Header[name] = content
		} else if origin.SecretHeader(name) {
			delete(next.Header, name)
		}
	}
	if atHome && next.URL.User == nil {
		next.URL.User = first.URL.User
	}
	if first.Header.Get("Referer") == "" {
		next.Header.Del("Referer") // its query may hold a token
	}
	return nil
}

// WithoutURL keeps a URL, whose user may be a token, out of a client's error.
func WithoutURL(err error) error {
	if failure, is := errors.AsType[*url.Error](err); is {
		return failure.Err
	}
	return err
}

// transport keeps each host's connections apart, as the check of a certificate depends on the host.
type transport struct {
	Options
	mu     sync.Mutex
	byHost map[string]*http.Transport
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	var proxy *url.URL
	if !t.NoProxy && t.Socket == "" {
		var err error
		if proxy, err = http.ProxyFromEnvironment(request); err != nil {
			return nil, err
		}
	}
	if request.URL.Scheme == "ftp" {
		return ftp.Get(request, proxy, t.dial)
	}
	response, err := t.forHost(request.URL, proxy).RoundTrip(request)
	if LacksCommonGround(err) {
		err = fmt.Errorf("%w: %w", err, ErrCiphers)
	}
	return response, err
}

func (t *transport) forHost(server, proxy *url.URL) *http.Transport {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := origin.Of(server)
	if t.byHost[key] == nil {
		t.byHost[key] = &http.Transport{
			Proxy: http.ProxyURL(proxy), DialContext: t.dial,
			TLSClientConfig: WithCommonNames(&tls.Config{InsecureSkipVerify: t.Insecure, RootCAs: t.Roots}, server, proxy),
		}
	}
	return t.byHost[key]
}

func (t *transport) CloseIdleConnections() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, each := range t.byHost {
		each.CloseIdleConnections()
	}
}

func (t *transport) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if t.Socket != "" {
		network, address = "unix", t.Socket
	}
	conn, err := (&net.Dialer{Timeout: max(t.Timeout, 0)}).DialContext(ctx, network, address)
	if err != nil || t.Timeout <= 0 {
		return conn, err
	}
	return impatientConn{conn, t.Timeout}, nil
}

type impatientConn struct {
	net.Conn
	timeout time.Duration
}

func (c impatientConn) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(c.timeout)); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}

// Write puts off the read that has been waiting since the connection became idle.
func (c impatientConn) Write(p []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(c.timeout)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}
