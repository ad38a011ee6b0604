package remote

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wasible/wasible/host/internal/transport"
)

// connection is a live transport and the shells that are kept on it.
type connection struct {
	link  transport.Conn
	login *login

	noSFTP atomic.Bool

	mu       sync.Mutex
	users    int
	retired  bool
	ended    bool
	idle     []*shell
	shells   int // open or being opened
	limit    int
	spare    map[Become]bool // a shell that is being opened for whoever comes first
	terminal map[Become]bool // known to need a terminal
	changed  signal
}

// newConnection returns a connection that the caller has entered.
func newConnection(l *login, link transport.Conn, limit int) *connection {
	return &connection{link: link, login: l, users: 1, limit: limit, spare: map[Become]bool{}, terminal: map[Become]bool{}}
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

func (c *connection) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if dialer, can := c.link.(transport.Dialer); can {
		return dialer.Dial(ctx, network, address)
	}
	return nil, &transport.DialError{Forbidden: true, Err: errors.ErrUnsupported}
}

// probe finds out whether a script that broke off was lost with the link.
func (c *connection) probe(ctx context.Context) error {
	if err := c.link.Ping(ctx); err != nil {
		return fmt.Errorf("%w. The task's outcome is unknown: it may have finished, or still be running", err)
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

func (c *connection) close() {
	c.mu.Lock()
	ended, idle := c.ended, c.idle
	c.ended, c.retired, c.idle = true, true, nil
	c.reportIdle()
	c.mu.Unlock()
	if ended {
		return
	}
	c.link.Close()
	for _, s := range idle {
		c.discard(s)
	}
	if c.login.costly {
		c.login.pool.budget.give()
	}
}

// acquire returns a shell for the caller alone, to release or discard.
func (c *connection) acquire(ctx context.Context, become Become) (*shell, error) {
	for refusals := 0; ; {
		s, mayOpen, changed := c.reserve(become)
		switch {
		case s != nil && s.become == become && s.usable():
			return s, nil
		case s != nil:
			s.exit()
			c.discard(s)
		case mayOpen:
			s, err := c.openReserved(ctx, become)
			if !errors.Is(err, transport.ErrNoRoom) {
				return s, err
			}
			refusals++
			if refusals > 20 {
				return nil, c.login.unreachable(err)
			}
			if err := c.makeRoom(ctx, refusals); err != nil {
				return nil, err
			}
		default:
			select {
			case <-changed:
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}
	}
}

// reserve finds an idle shell of the right user, room for a new one, or an idle
// shell that is in the way. Failing all, it says when to look again.
func (c *connection) reserve(become Become) (s *shell, mayOpen bool, changed <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.idle, func(s *shell) bool { return s.become == become })
	switch {
	case i >= 0:
	case c.spare[become]:
		return nil, false, c.changed.next()
	case c.shells < c.limit:
		c.shells++
		return nil, true, nil
	case len(c.idle) > 0:
		i = 0
	default:
		return nil, false, c.changed.next()
	}
	s = c.idle[i]
	c.idle = slices.Delete(c.idle, i, i+1)
	return s, false, nil
}

// makeRoom follows a refused session. The server may still be counting one
// that has just ended; if it goes on refusing, its limit is lower than ours.
func (c *connection) makeRoom(ctx context.Context, refusals int) error {
	if refusals > 1 {
		c.mu.Lock()
		c.limit = max(1, min(c.limit, c.shells))
		c.mu.Unlock()
	}
	return sleep(ctx, time.Duration(refusals)*10*time.Millisecond)
}

// prepare opens a shell before a task asks for it.
func (c *connection) prepare(ctx context.Context, become Become) {
	c.mu.Lock()
	if c.shells > 0 {
		c.mu.Unlock()
		return
	}
	c.shells, c.spare[become] = 1, true
	c.mu.Unlock()
	if s, err := c.openReserved(ctx, become); err == nil {
		c.release(s)
	}
	c.mu.Lock()
	delete(c.spare, become)
	c.changed.raise()
	c.mu.Unlock()
}

func (c *connection) openReserved(ctx context.Context, become Become) (*shell, error) {
	s, err := c.open(ctx, become)
	if err != nil {
		c.vacate()
	} else if isUnprivileged(become) {
		c.login.machine.becomeShells.Add(1)
	}
	return s, err
}

func (c *connection) release(s *shell) {
	c.mu.Lock()
	ended := c.ended
	if !ended {
		c.idle = append(c.idle, s)
		c.changed.raise()
	}
	c.mu.Unlock()
	if ended {
		c.discard(s)
	}
}

func (c *connection) discard(s *shell) {
	s.close()
	if isUnprivileged(s.become) {
		c.login.machine.becomeShells.Add(-1)
	}
	c.vacate()
}

func (c *connection) vacate() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shells--
	c.changed.raise()
}

// dismiss ends the idle shells that match, and waits until they are gone.
func (c *connection) dismiss(match func(*shell) bool) {
	var leaving []*shell
	c.mu.Lock()
	c.idle = slices.DeleteFunc(c.idle, func(s *shell) bool {
		if match(s) {
			leaving = append(leaving, s)
		}
		return match(s)
	})
	c.mu.Unlock()
	for _, s := range leaving {
		s.exit()
		c.discard(s)
	}
}

// open starts a shell that the connection does not count.
func (c *connection) open(ctx context.Context, become Become) (*shell, error) {
	c.mu.Lock()
	// doas reads a password only from a terminal.
	terminal := c.terminal[become] || become.Method == "doas" && become.Password != ""
	c.mu.Unlock()
	s, err := c.login.startShell(ctx, c.link, dialogue{become, randomName(), terminal})
	if !errors.Is(err, errNeedsTerminal) {
		return s, err
	}
	c.mu.Lock()
	c.terminal[become] = true
	c.mu.Unlock()
	return c.open(ctx, become)
}

func sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
