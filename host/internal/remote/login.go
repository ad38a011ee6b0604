package remote

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wasible/wasible/host/internal/executor"
	"github.com/wasible/wasible/host/internal/remote/shell"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/transport"
)

// login is one way into a host. It has at most one current connection.
type login struct {
	pool         *Pool
	machine      *machine
	endpoint     Endpoint
	transport    transport.Transport
	user         string         // empty if not known
	maxProcesses int            // 0 for any number
	costly       bool           // its connection counts against the pool's budget
	own          *executor.Host // if the login user's operations run in this process
	warming      atomic.Bool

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

func (l *login) ownHost(become Become) *executor.Host {
	if shell.Becomes(become) {
		return nil
	}
	return l.own
}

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
	if l.costly {
		if err := l.pool.budget.take(ctx); err != nil {
			return nil, err
		}
	}
	link, err := l.open(ctx, patient)
	if err != nil {
		if l.costly {
			l.pool.budget.give()
		}
		return nil, err
	}
	return newConnection(l, link, cmp.Or(l.maxProcesses, math.MaxInt)), nil
}

func (l *login) open(ctx context.Context, patient bool) (transport.Conn, error) {
	link, err := l.transport.Open(ctx, l.endpoint, patient)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), l.unreachable(err))
	}
	return link, nil
}

func (l *login) unreachable(cause error) error {
	return &target.UnreachableError{Via: l.endpoint.Transport(), Cause: cause}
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
	if become.Password != "" || shell.IsUnprivileged(become) || l.endpoint.NoExecutor || l.ownHost(become) != nil {
		return
	}
	if e, _ := c.executor(ctx, become); e != nil {
		c.release(e, false)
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
