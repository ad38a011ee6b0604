package network

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/url"
	"time"

	"github.com/wasible/wasible/host/internal/httpclient"
	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

const (
	maxStreams     = 256
	defaultReceive = 64 << 10
	maxReceive     = 4 << 20
)

// connect sends the content and waits for up to Limit bytes. What has come when
// the time is up or the peer hangs up is the result.
func (t *Task) connect(ctx context.Context, c *operation.Call) error {
	limited, cancel := context.WithTimeout(ctx, c.Patience(10*time.Second))
	defer cancel()
	conn, err := t.host.Dial(limited, c.Address)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(limited, func() { _ = conn.Close() })()
	if err := c.CopyContent(conn); err != nil {
		return cmp.Or(limited.Err(), err)
	}
	if n, err := io.Copy(c.Out, io.LimitReader(conn, c.Limit)); n == 0 && limited.Err() == nil {
		return err
	}
	return nil
}

// stream is a socket that stays open between operations.
type stream struct {
	net.Conn
	address string
}

func (t *Task) openStream(ctx context.Context, c *operation.Call) error {
	switch {
	case t.streams[c.Stream] != nil:
		return operation.Failf(protocol.Invalid, "stream %d is open already", c.Stream)
	case len(t.streams) >= maxStreams:
		return operation.Failf(protocol.Failed, "a task may have %d streams open", maxStreams)
	}
	limited, cancel := c.Limited(ctx)
	defer cancel()
	conn, err := t.host.Dial(limited, c.Address)
	if err != nil {
		return err
	}
	if t.streams == nil {
		t.streams = map[int]*stream{}
	}
	t.streams[c.Stream] = &stream{conn, c.Address}
	return nil
}

// onStream finds the call's stream, and ends its waits when the time is up.
func onStream(run func(*Task, context.Context, *operation.Call, *stream) error) func(*Task, context.Context, *operation.Call) error {
	return func(t *Task, ctx context.Context, c *operation.Call) error {
		s := t.streams[c.Stream]
		if s == nil {
			return operation.Failf(protocol.Invalid, "stream %d is not open", c.Stream)
		}
		var deadline time.Time
		if c.Timeout > 0 {
			deadline = time.Now().Add(c.Patience(0))
		}
		conn := s.Conn
		_ = conn.SetDeadline(deadline) // a socket that has closed says so when it is used
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		return run(t, ctx, c, s)
	}
}

func (*Task) send(_ context.Context, c *operation.Call, s *stream) error { return c.CopyContent(s) }

func (*Task) receive(_ context.Context, c *operation.Call, s *stream) error {
	data := make([]byte, min(cmp.Or(c.Limit, defaultReceive), maxReceive))
	n, err := io.ReadAtLeast(s, data, 1)
	if err == nil {
		_, err = c.Out.Write(data[:n])
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// startTLS closes the stream if it fails, so that nothing meant for TLS is sent in the clear.
func (t *Task) startTLS(ctx context.Context, c *operation.Call, s *stream) error {
	secured, err := t.handshake(ctx, s, *cmp.Or(c.TLS, new(protocol.TLS)))
	if err != nil {
		_ = t.closeStream(ctx, c)
		return err
	}
	s.Conn = secured
	_, err = c.Out.Write(secured.ConnectionState().PeerCertificates[0].Raw)
	return err
}

func (t *Task) handshake(ctx context.Context, s *stream, o protocol.TLS) (*tls.Conn, error) {
	config, err := t.tlsConfig(ctx, o)
	if err != nil {
		return nil, err
	}
	host, _, _ := net.SplitHostPort(s.address)
	config.ServerName = cmp.Or(o.ServerName, host)
	switch {
	case o.Insecure:
	case o.AnyName:
		config.InsecureSkipVerify, config.VerifyConnection = true, verifySigner(config.RootCAs)
	case config.ServerName == "":
		return nil, operation.Failf(protocol.Invalid, "TLS on a unix socket needs server_name, any_name or insecure")
	default:
		config = httpclient.WithCommonNames(config, &url.URL{Host: net.JoinHostPort(config.ServerName, "0")}, nil)
	}
	secured := tls.Client(s.Conn, config)
	return secured, secured.HandshakeContext(ctx)
}

func verifySigner(roots *x509.CertPool) func(tls.ConnectionState) error {
	return func(state tls.ConnectionState) error {
		options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
		for _, cert := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(cert)
		}
		_, err := state.PeerCertificates[0].Verify(options)
		return err
	}
}

func (t *Task) closeStream(_ context.Context, c *operation.Call) error {
	if s := t.streams[c.Stream]; s != nil {
		delete(t.streams, c.Stream)
		_ = s.Close()
	}
	return nil
}
