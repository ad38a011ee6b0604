package remote

import (
	"cmp"
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// transport starts processes and opens sockets on a host, as the login user.
type transport interface {
	start(ctx context.Context, command string, terminal bool) (process, error)
	dial(ctx context.Context, network, address string) (net.Conn, error)
	// lost is why the link has ended, if it is known to have.
	lost() error
	// probe finds out whether the link has ended.
	probe(ctx context.Context) error
	close()
}

// login is one way into a host. It has at most one current connection.
type login struct {
	pool     *Pool
	machine  *machine
	endpoint Endpoint
	warming  atomic.Bool

	mu      sync.Mutex
	conn    *connection
	attempt *attempt
	// wasUp says that the last connection broke, so sshd may only be restarting.
	wasUp bool
}

// attempt is a handshake under way, whose outcome all who wait for it share.
type attempt struct {
	done chan struct{}
	err  error
}

func (l *login) timeout() time.Duration { return cmp.Or(l.endpoint.Timeout, 10*time.Second) }

func (l *login) current() *connection {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.conn
}

// connect returns a connection that the caller must leave.
func (l *login) connect(ctx context.Context) (*connection, error) {
	for {
		l.mu.Lock()
		if l.conn != nil && l.conn.enter() {
			defer l.mu.Unlock()
			return l.conn, nil
		}
		a := l.attempt
		if a == nil {
			a = &attempt{done: make(chan struct{})}
			l.attempt = a
			return l.lead(ctx, a)
		}
		l.mu.Unlock()
		select {
		case <-a.done:
			if a.err != nil {
				return nil, a.err
			}
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// lead makes the attempt for all who wait. It is called with the lock held.
func (l *login) lead(ctx context.Context, a *attempt) (*connection, error) {
	old, patient := l.conn, l.wasUp
	l.conn = nil
	l.mu.Unlock()
	if old != nil {
		old.retire()
	}
	c, err := l.establish(ctx, patient)
	l.mu.Lock()
	l.conn, l.attempt, l.wasUp = c, nil, err == nil
	l.mu.Unlock()
	if ctx.Err() == nil {
		a.err = err // otherwise the next in line tries for itself
	}
	close(a.done)
	if c != nil && l.pool.ctx.Err() != nil {
		c.close()
	}
	return c, err
}

func (l *login) establish(ctx context.Context, patient bool) (*connection, error) {
	if err := l.pool.ctx.Err(); err != nil {
		return nil, errors.New("the run's connections have been closed")
	}
	if l.endpoint.Local {
		return newConnection(l, newLocalTransport(l.endpoint.Dir), 1<<20), nil
	}
	if err := l.pool.budget.take(ctx); err != nil {
		return nil, err
	}
	link, err := dialSSH(ctx, l, patient)
	if err != nil {
		l.pool.budget.give()
		return nil, err
	}
	// sshd allows ten sessions by default. Leave room for SFTP and to interrupt a command.
	return newConnection(l, link, 8), nil
}

// warm logs in ahead of the first task. It spends no password: the task would
// try a wrong one again, and failures count against an account.
func (l *login) warm(become Become) {
	if l.endpoint.Password != "" {
		return
	}
	ctx := l.pool.ctx
	c, err := l.connect(ctx)
	if err != nil {
		return
	}
	defer c.leave()
	if become.Password == "" && !isUnprivileged(become) {
		c.prepare(ctx, become)
	}
}

// retire lets the connection end as soon as no task is using it.
func (l *login) retire() {
	if c := l.current(); c != nil {
		c.retire()
	}
}

func (l *login) disconnect() {
	if c := l.current(); c != nil {
		c.close()
	}
}
