package ssh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/wasible/wasible/host/internal/transport"
	"github.com/wasible/wasible/host/internal/transport/ssh/sshconfig"
)

// Conn is a login. It is safe for concurrent use.
type Conn struct {
	client       *ssh.Client
	wire         *watchedConn
	env          [][2]string
	forwardAgent bool
	patience     time.Duration // how long a server may stay silent
	startups     chan struct{} // the handshakes that go through it

	life context.Context // its cause is why the connection ended
	end  context.CancelCauseFunc
}

// watchedConn notes signs of life, and of death.
type watchedConn struct {
	net.Conn
	heard, broken atomic.Bool
}

func (w *watchedConn) Read(p []byte) (int, error) {
	n, err := w.Conn.Read(p)
	w.heard.Store(true)
	w.note(err)
	return n, err
}

func (w *watchedConn) Write(p []byte) (int, error) {
	n, err := w.Conn.Write(p)
	w.note(err)
	return n, err
}

func (w *watchedConn) note(err error) {
	if err != nil && !errors.Is(err, net.ErrClosed) {
		w.broken.Store(true)
	}
}

func newConn(client *ssh.Client, wire *watchedConn, h *host) *Conn {
	interval, probes := h.ServerAliveInterval, max(1, h.ServerAliveCountMax)
	c := &Conn{client: client, wire: wire, env: h.environment(), patience: max(time.Minute, interval*time.Duration(probes+1))}
	c.startups = make(chan struct{}, maxTunnelStartups)
	c.life, c.end = context.WithCancelCause(context.Background())
	go func() {
		if err := client.Wait(); !wire.broken.Load() && !errors.Is(err, io.EOF) {
			c.fail(fmt.Errorf("the connection to %s has failed: %w", h.HostName, err))
		}
		c.fail(fmt.Errorf("%s has closed the connection", h.HostName))
	}()
	if interval > 0 {
		go c.keepAlive(h.HostName, interval, probes)
	}
	return c
}

func (h *host) environment() (env [][2]string) {
	for _, entry := range os.Environ() {
		name, content, _ := strings.Cut(entry, "=")
		if slices.ContainsFunc(h.SendEnv, func(pattern string) bool { return sshconfig.Match(pattern, name) }) {
			env = append(env, [2]string{name, content})
		}
	}
	for _, entry := range h.SetEnv {
		name, content, _ := strings.Cut(entry, "=")
		env = append(env, [2]string{name, content})
	}
	return env
}

func (c *Conn) keepAlive(name string, interval time.Duration, probes int) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	c.wire.heard.Store(false)
	for silent := 0; ; {
		select {
		case <-c.life.Done():
			return
		case <-ticker.C:
		}
		if c.wire.heard.Swap(false) {
			silent = 0
		} else {
			silent++
			if silent >= probes {
				c.fail(fmt.Errorf("%s has not answered for %s", name, interval*time.Duration(silent)))
				return
			}
		}
		go func() { _ = c.request() }()
	}
}

func (c *Conn) request() error {
	_, _, err := c.client.SendRequest("keepalive@openssh.com", true, nil)
	return err
}

func (c *Conn) fail(cause error) {
	c.end(cause)
	_ = c.wire.Close()
}

// Close ends the connection and all its sessions.
func (c *Conn) Close() { c.fail(errors.New("the connection has been closed")) }

// Err says why the connection has ended, or is nil.
func (c *Conn) Err() error { return context.Cause(c.life) }

// Ping returns nil once the server has shown that it is there.
func (c *Conn) Ping(ctx context.Context) error {
	answered := make(chan struct{})
	go func() {
		if c.request() == nil {
			close(answered)
		}
	}()
	select {
	case <-answered:
	case <-c.life.Done():
	case <-time.After(c.patience):
		c.fail(errors.New("the server does not answer"))
	case <-ctx.Done():
		return ctx.Err()
	}
	return c.Err()
}

// Dial opens a "tcp" or "unix" socket from the server, as the login user.
func (c *Conn) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := c.client.DialContext(ctx, network, address)
	if refusal, refused := errors.AsType[*ssh.OpenChannelError](err); refused {
		return nil, &transport.DialError{Forbidden: refusal.Reason != ssh.ConnectionFailed, Reason: refusal.Message, Err: err}
	}
	return conn, err
}

// session is a program on the server.
type session struct {
	ssh.Channel
	exited chan struct{}
	status int
}

// input is a session's, and closing it leaves the output open.
type input struct{ ssh.Channel }

func (i input) Close() error { return i.CloseWrite() }

// Start has the user's login shell run a command.
func (c *Conn) Start(ctx context.Context, command string, terminal bool) (transport.Process, error) {
	s, err := c.exec(ctx, command, terminal)
	if _, refused := errors.AsType[*ssh.OpenChannelError](err); refused {
		return transport.Process{}, fmt.Errorf("%w: %w", transport.ErrNoRoom, err)
	} else if err != nil {
		return transport.Process{}, err
	}
	// Closing sends a packet, which can block on a link that has stalled.
	p := transport.Process{Stdin: input{s}, Stdout: s, Exited: s.exited, Release: func() { go func() { _ = s.Close() }() }}
	p.Status = func() int { return s.status }
	p.Terminate = func() {
		go func() { _, _ = s.SendRequest("signal", false, ssh.Marshal(struct{ Name string }{"TERM"})) }()
	}
	if !terminal {
		p.Stderr = s.Stderr()
	}
	return p, nil
}

func (c *Conn) exec(ctx context.Context, command string, terminal bool) (*session, error) {
	return c.session(ctx, func(channel ssh.Channel) error {
		for _, variable := range c.env {
			_, _ = channel.SendRequest("env", false, ssh.Marshal(struct{ Name, Value string }{variable[0], variable[1]}))
		}
		if c.forwardAgent {
			_, _ = channel.SendRequest("auth-agent-req@openssh.com", false, nil)
		}
		if terminal {
			if err := demand(channel, "pty-req", struct {
				Term                         string
				Columns, Rows, Width, Height uint32
				Modes                        string
			}{Term: cmp.Or(os.Getenv("TERM"), "dumb"), Modes: string([]byte{ssh.ECHO, 0, 0, 0, 0, 0})}); err != nil {
				return fmt.Errorf("%w: %w", transport.ErrNoTerminal, err)
			}
		}
		// Waiting for the reply would cost a round trip, and the first output says as much.
		_, err := channel.SendRequest("exec", false, ssh.Marshal(struct{ Command string }{command}))
		return err
	})
}

// SFTP starts the server's subsystem.
func (c *Conn) SFTP(ctx context.Context) (io.ReadWriteCloser, error) {
	s, err := c.session(ctx, func(channel ssh.Channel) error { return demand(channel, "subsystem", struct{ Name string }{"sftp"}) })
	if err != nil {
		return nil, err
	}
	return s, nil
}

func demand(channel ssh.Channel, request string, payload any) error {
	granted, err := channel.SendRequest(request, true, ssh.Marshal(payload))
	if err == nil && !granted {
		return fmt.Errorf("the server refuses the request %q", request)
	}
	return err
}

// session does its work aside, since the library's calls cannot be cancelled.
func (c *Conn) session(ctx context.Context, start func(ssh.Channel) error) (*session, error) {
	opened, failed := make(chan *session), make(chan error, 1)
	go func() {
		channel, requests, err := c.client.OpenChannel("session", nil)
		if err != nil {
			failed <- err
			return
		}
		s := &session{channel, make(chan struct{}), transport.NoStatus}
		go s.watch(requests)
		if err := start(channel); err != nil {
			failed <- err
			_ = channel.Close()
			return
		}
		select {
		case opened <- s:
		case <-ctx.Done():
			_ = channel.Close()
		}
	}()
	select {
	case s := <-opened:
		return s, nil
	case err := <-failed:
		return nil, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *session) watch(requests <-chan *ssh.Request) {
	for request := range requests {
		_ = request.Reply(false, nil)
		var exit struct{ Status uint32 }
		if request.Type == "exit-status" && ssh.Unmarshal(request.Payload, &exit) == nil {
			s.status = int(exit.Status)
		}
		if strings.HasPrefix(request.Type, "exit-") {
			break
		}
	}
	close(s.exited)
	ssh.DiscardRequests(requests)
}
