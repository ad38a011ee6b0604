package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"strings"
	"time"

	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/transport"
	"github.com/wasible/wasible/host/internal/transport/pipeconn"
	"github.com/wasible/wasible/sdk/protocol"
)

var (
	errNoRelay = errors.New("an SSH tunnel cannot be used")
	// These leave nothing for socat's own address syntax, or for an option.
	plainHost   = regexp.MustCompile(`^[\w:][\w.:%-]*$`)
	plainPort   = regexp.MustCompile(`^\d+$`)
	plainSocket = regexp.MustCompile(`^/[^"'\\\x00\n]*$`)
)

// dial opens a socket from the target: a unix socket if address is a path.
// With probing, only the error counts.
func (t *Target) dial(ctx context.Context, address string, probing bool) (net.Conn, error) {
	isUnix := strings.HasPrefix(address, "/")
	network := "tcp"
	if isUnix {
		network = "unix"
	}
	// A tunnel has the login user's rights, which an unprivileged task must not borrow.
	var tunnelErr error
	if !isUnix || !isUnprivileged(t.become) {
		conn, err := t.conn.dial(ctx, network, address)
		refusal, _ := errors.AsType[*transport.DialError](err)
		forbidden := refusal != nil && refusal.Forbidden
		// sshd does not say why it has not opened a unix socket.
		mayDoBetter := forbidden || isUnix && (refusal != nil || becomes(t.become))
		if err == nil || !mayDoBetter {
			return conn, err
		}
		if !forbidden && !becomes(t.become) {
			tunnelErr = err
		}
	}
	conn, err := t.relay(ctx, address, probing)
	if errors.Is(err, errNoRelay) && tunnelErr != nil {
		return nil, tunnelErr
	}
	return conn, err
}

func relayScript(address string, probing bool) (script, programs string) {
	if plainSocket.MatchString(address) {
		return invoke("_relay_unix", flag(probing), address), "socat, nc or docker"
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil || !plainHost.MatchString(host) || !plainPort.MatchString(port) {
		return "", ""
	}
	return invoke("_relay_tcp", flag(probing), host, port), "bash, socat or nc"
}

// relay turns a shell of the task's user into a program that passes bytes to and from a socket.
func (t *Target) relay(ctx context.Context, address string, probing bool) (net.Conn, error) {
	script, programs := relayScript(address, probing)
	if script == "" {
		return nil, fmt.Errorf("%q is not an address", address)
	}
	return t.relayThrough(ctx, address, script, programs)
}

// relayThrough runs a script that uses relay.sh, and that needs one of some programs.
func (t *Target) relayThrough(ctx context.Context, address, script, programs string) (net.Conn, error) {
	if err := t.ready(ctx); err != nil {
		return nil, err
	}
	conn, s := t.conn, t.shell
	t.shell = nil
	for _, name := range []string{"PATH", "SSL_CERT_FILE", "SSL_CERT_DIR"} {
		if text, set := t.env[name]; set {
			script = invoke("export", name+"="+text) + "; " + script
		}
	}
	// The task goes on in another shell, and still needs its temporary folders.
	go func() {
		_, _ = io.WriteString(s.stdin, source("relay.sh")+"{ _base=; _helper_stop; "+script+"; exit; }\n")
	}()
	_, words, err := s.section(ctx, nil)
	if err == nil && strings.Join(words, " ") == "relay" {
		return pipeconn.New(&relayReader{shell: s}, s.stdin, func() { conn.discard(s) }), nil
	}
	defer conn.discard(s)
	switch {
	case err == nil:
		return nil, fmt.Errorf("cannot reach %s: %w, and the target has none of %s", address, errNoRelay, programs)
	case errors.Is(err, errShellEnded):
		return nil, relayComplaint(s.outBuf)
	}
	t.interrupt(conn, s, true)
	return nil, err
}

func relayComplaint(said []byte) error {
	if len(said) == 0 {
		return errors.New("the connection failed")
	}
	return errors.New(lastWords(string(said)))
}

// relayReader reads what a shell prints after it has become a relay.
type relayReader struct {
	*shell
	heard bool
}

func (r *relayReader) Read(p []byte) (int, error) {
	for len(r.outBuf) == 0 {
		if r.fill(context.Background()) != nil {
			if !r.heard && len(r.errBuf) > 0 {
				return 0, relayComplaint(r.errBuf)
			}
			return 0, io.EOF
		}
	}
	n := copy(p, r.outBuf)
	r.outBuf, r.heard = r.outBuf[n:], true
	return n, nil
}

// connectSocket sends Data and waits for up to Limit bytes. What has come when
// the time is up or the peer hangs up is the result.
func (t *Target) connectSocket(ctx context.Context, c *call) error {
	if err := t.ready(ctx); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, c.timeout(10*time.Second))
	defer cancel()
	conn, err := t.dial(limited, c.Address, c.size() == 0 && c.Limit == 0)
	if err == nil {
		defer conn.Close()
		defer context.AfterFunc(limited, func() { _ = conn.Close() })()
		if c.size() > 0 {
			err = c.copyContent(conn)
		}
	}
	if err == nil {
		c.result.Data, err = io.ReadAll(io.LimitReader(conn, min(c.Limit, maxOutput)))
		if len(c.result.Data) > 0 || limited.Err() != nil {
			return ctx.Err()
		}
	}
	return t.networkFailure(ctx, c, err)
}

// networkFailure makes err the call's result, unless the fault is the link to the target.
func (t *Target) networkFailure(ctx context.Context, c *call, err error) error {
	if target.IsUnreachable(err) || err == nil {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if t.conn != nil && t.conn.lost() != nil {
		return target.Lost(t.login.endpoint.Transport(), t.conn.lost())
	}
	message := err.Error()
	if refusal, is := errors.AsType[*transport.DialError](err); is {
		message = refusal.Reason
	}
	switch opErr, isOpErr := errors.AsType[*protocol.Error](err); {
	case isOpErr:
		c.result.Error = opErr
	case errors.Is(err, context.DeadlineExceeded):
		c.fail(protocol.Timeout, "timed out")
	case errors.Is(err, errNoRelay):
		c.fail(protocol.NotFound, message)
	case strings.Contains(strings.ToLower(message), "connection refused"):
		c.fail(protocol.Failed, "[Errno 111] Connection refused")
	default:
		c.fail(protocol.Failed, message)
	}
	return nil
}
