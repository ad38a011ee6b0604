package remote

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/wasible/wasible/host/internal/clock"
	"github.com/wasible/wasible/host/internal/remote/shell"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/transport"
)

// connection is a live transport and the processes on it.
type connection struct {
	link  transport.Conn
	login *login

	mu        sync.Mutex
	users     int
	retired   bool
	ended     bool
	processes int // running or being started
	limit     int
	executors map[Become]*running
	unable    map[Become]bool // to run the executor
	terminal  map[Become]bool // known to need a terminal
	changed   signal
}

// newConnection returns a connection that the caller has entered.
func newConnection(l *login, link transport.Conn, limit int) *connection {
	return &connection{
		link: link, login: l, users: 1, limit: limit,
		executors: map[Become]*running{}, unable: map[Become]bool{}, terminal: map[Become]bool{},
	}
}

func (c *connection) enter() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.retired || c.lost() != nil {
		return false
	}
	c.users++
	c.reportIdle()
	return true
}

func (c *connection) leave() {
	c.mu.Lock()
	c.users--
	c.reportIdle()
	over := c.retired && c.users == 0
	c.mu.Unlock()
	if over {
		c.close()
	}
}

// lost is why the link has ended, if it is known to have.
func (c *connection) lost() error { return c.link.Err() }

// probe finds out whether work that broke off was lost with the link.
func (c *connection) probe(ctx context.Context) error {
	if err := c.link.Ping(ctx); err != nil {
		return target.Lost(c.login.endpoint.Transport(), fmt.Errorf("%w. The task's outcome is unknown: it may have finished, or still be running", err))
	}
	return nil
}

func (c *connection) reportIdle() {
	if c.login.costly {
		c.login.pool.budget.setIdle(c, c.users == 0 && !c.retired)
	}
}

func (c *connection) retire() {
	c.mu.Lock()
	c.retired = true
	c.users++
	c.mu.Unlock()
	c.leave()
}

// close ends the executors too, since it ends their input.
func (c *connection) close() {
	c.mu.Lock()
	ended := c.ended
	c.ended, c.retired = true, true
	c.reportIdle()
	c.mu.Unlock()
	if ended {
		return
	}
	c.link.Close()
	if c.login.costly {
		c.login.pool.budget.give()
	}
}

// starting is one of a Starter's ways to start a process.
type starting func(shell.Starter) (*shell.Shell, error)

// start waits until the server has room for one more process. The room is free again when the shell is closed.
func (c *connection) start(ctx context.Context, become Become, how starting) (*shell.Shell, error) {
	for refusals := 1; ; refusals++ {
		if err := c.reserve(ctx); err != nil {
			return nil, err
		}
		s, err := c.startOn(c.link, become, how)
		if err == nil {
			s.OnClose = c.vacate
			return s, nil
		}
		c.vacate()
		if !errors.Is(err, transport.ErrNoRoom) {
			return nil, err
		} else if refusals > 20 {
			return nil, c.login.unreachable(err)
		}
		// The server may still be counting a session that has just ended; if it goes on refusing, its limit is lower than ours.
		if refusals > 1 {
			c.mu.Lock()
			c.limit = max(1, min(c.limit, c.processes))
			c.mu.Unlock()
		}
		clock.Sleep(ctx, time.Duration(refusals)*10*time.Millisecond)
	}
}

// reserve takes room for a process, from an idle executor if need be.
func (c *connection) reserve(ctx context.Context) error {
	defer clock.Queue(ctx)()
	for ctx.Err() == nil {
		c.mu.Lock()
		hasRoom := c.processes < c.limit
		if hasRoom {
			c.processes++
		}
		changed := c.changed.next()
		c.mu.Unlock()
		if hasRoom {
			return nil
		}
		if !c.dismissOne(func(Become) bool { return true }) {
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	}
	return ctx.Err()
}

func (c *connection) vacate() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.processes--
	c.changed.raise()
}

// startAside does not wait for room. If the server has none, it logs in once more.
func (c *connection) startAside(ctx context.Context, become Become, how starting) (*shell.Shell, error) {
	s, err := c.startOn(c.link, become, how)
	if !errors.Is(err, transport.ErrNoRoom) || c.login.maxProcesses == 0 {
		return s, err
	}
	link, err := c.login.open(ctx, false)
	if err != nil {
		return nil, err
	}
	if s, err = c.startOn(link, become, how); err != nil {
		link.Close()
		return nil, err
	}
	s.OnClose = link.Close
	return s, nil
}

func (c *connection) startOn(link transport.Conn, become Become, how starting) (*shell.Shell, error) {
	starter := shell.Starter{Conn: link, Via: c.login.endpoint.Transport(), Become: become, Timeout: c.login.timeout()}
	c.mu.Lock()
	// doas reads a password only from a terminal.
	starter.Terminal = c.terminal[become] || become.Method == "doas" && become.Password != ""
	c.mu.Unlock()
	s, err := how(starter)
	if !errors.Is(err, shell.ErrNeedsTerminal) {
		return s, err
	}
	c.mu.Lock()
	c.terminal[become], starter.Terminal = true, true
	c.mu.Unlock()
	return how(starter)
}
