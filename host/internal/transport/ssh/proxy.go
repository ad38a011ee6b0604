package ssh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/wasible/wasible/host/internal/transport/pipeconn"
	"github.com/wasible/wasible/host/internal/transport/ssh/sshconfig"
)

// jump is a connection to a jump host, shared by all the hosts behind it.
type jump struct {
	turn chan struct{} // held while dialling
	conn atomic.Pointer[Conn]
	// The last failure, which those who were waiting for that attempt share.
	err      error
	failedAt time.Time
}

type hopsKey struct{}

// jumpHost connects to the last host of ProxyJump, through those before it.
func (h *host) jumpHost(ctx context.Context) (*Conn, error) {
	if h.Jump == nil {
		return nil, nil
	}
	hops, _ := ctx.Value(hopsKey{}).([]string)
	route := fmt.Sprint(*h.Jump)
	if len(hops) > 16 || slices.Contains(hops, route) {
		return nil, fmt.Errorf("ProxyJump %s leads back to itself", h.Jump.Destination)
	}
	ctx = context.WithValue(ctx, hopsKey{}, append(slices.Clip(hops), route))
	config, err := h.transport.configs.Resolve(ctx, h.Jump.Args, h.Jump.Destination)
	if err != nil {
		return nil, fmt.Errorf("jump host %s: %w", h.Jump.Destination, err)
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, h.ConnectTimeout)
	conn, err := h.transport.sharedJump(route+config.String()).connect(ctx, &host{Config: config, transport: h.transport})
	if err != nil {
		return nil, fmt.Errorf("jump host %s: %v", config.Alias, err) //nolint:errorlint // the hop has had its own retries
	}
	return conn, nil
}

func (t *Transport) sharedJump(key string) *jump {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.jumps[key] == nil {
		t.jumps[key] = &jump{turn: make(chan struct{}, 1)}
	}
	return t.jumps[key]
}

func (j *jump) connect(ctx context.Context, hop *host) (*Conn, error) {
	asked := time.Now()
	select {
	case j.turn <- struct{}{}:
		defer func() { <-j.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	old := j.conn.Load()
	if old != nil && old.Err() == nil {
		return old, nil
	}
	if j.failedAt.After(asked) {
		return nil, j.err
	}
	conn, err := hop.dial(ctx, old != nil)
	j.conn.Store(conn)
	if err != nil && ctx.Err() == nil {
		j.err, j.failedAt = err, time.Now()
	}
	return conn, err
}

// tunnel reaches a server through a jump host. Closing a channel ends its reads and writes only once the jump
// host agrees, which it may never do if it or the server has stalled. Pipes in between let go at once.
func (c *Conn) tunnel(ctx context.Context, address string) (net.Conn, error) {
	channel, err := c.Dial(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	near, far := net.Pipe()
	for _, way := range [][2]net.Conn{{far, channel}, {channel, far}} {
		go func() {
			_, _ = io.Copy(way[0], way[1]) // whatever ends it, the user sees a closed connection
			_, _ = far.Close(), channel.Close()
		}()
	}
	return near, nil
}

// commandConn is a connection through the input and output of a ProxyCommand.
type commandConn struct {
	net.Conn
	exited chan struct{}

	mu     sync.Mutex
	stderr []byte
}

func (h *host) startProxy() (net.Conn, error) {
	cmd := exec.Command(sshconfig.Shell(), "-c", "exec "+h.ProxyCommand) // it lives as long as the connection
	c := &commandConn{exited: make(chan struct{})}
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	cmd.Stderr, cmd.WaitDelay = stderrTail{c}, time.Second
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c.Conn = pipeconn.New(stdout, stdin, func() {
		_ = cmd.Process.Signal(syscall.SIGHUP)
		_, _ = stdin.Close(), stdout.Close()
		go func() {
			defer close(c.exited)
			_ = cmd.Wait()
		}()
	})
	return c, nil
}

type stderrTail struct{ *commandConn }

func (t stderrTail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stderr = append(t.stderr, p...)
	t.stderr = t.stderr[max(0, len(t.stderr)-300):]
	return len(p), nil
}

// complaint is what a proxy that has been closed had to say.
func (c *commandConn) complaint() string {
	select {
	case <-c.exited:
	case <-time.After(time.Second):
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return strings.TrimSuffix("; ProxyCommand: "+strings.Join(strings.Fields(string(c.stderr)), " "), "; ProxyCommand: ")
}
