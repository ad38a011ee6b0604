package remote

import (
	"context"
	"crypto/x509"
	"errors"
	"slices"
	"time"

	"github.com/wasible/wasible/host/internal/profile"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/transport"
	"github.com/wasible/wasible/sdk/protocol"
)

// Target is one task's access to a host. It is not safe for concurrent use.
type Target struct {
	login  *login
	become Become
	env    map[string]string

	conn  *connection
	shell *shell
	begun bool // the task has run something, so its shell may no longer be changed for a fresher one
	temps []string
	roots *x509.CertPool // the target's, once read

	inDoubt bool
}

// InDoubt reports whether the task has sent a change that may have happened, or still be going on, without an answer.
func (t *Target) InDoubt() bool { return t.inDoubt }

// Do runs a batch, in one round trip unless it holds bulk content, a command
// with a timeout or a network operation. An operation's failure is in its result.
// The error is a *target.UnreachableError, a failure to become, or the context's.
func (t *Target) Do(ctx context.Context, ops []Op) ([]protocol.Result, error) {
	defer profile.Begin(ctx, profile.Hosts).End()
	results := make([]protocol.Result, len(ops))
	calls := make([]*call, len(ops))
	for i := range ops {
		calls[i] = &call{Op: &ops[i], result: &results[i]}
	}
	for rest := calls; len(rest) > 0; {
		done, err := t.advance(ctx, rest)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(rest[:done], (*call).stopsBatch) {
			for _, c := range rest[done:] {
				c.fail(protocol.Skipped, "an earlier change failed")
			}
			break
		}
		rest = rest[done:]
	}
	return results, t.completeReads(ctx, calls)
}

// advance carries out some of the calls, from the first on, and says how many.
func (t *Target) advance(ctx context.Context, calls []*call) (int, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	first := calls[0]
	if problem := t.check(first.Op); problem != "" {
		first.fail(protocol.Invalid, problem)
		return 1, nil
	}
	if t.answerNatively(first) {
		return 1, nil
	}
	if direct := t.direct(first); direct != nil {
		return 1, direct(ctx, first)
	}
	n := 1
	for n < len(calls) && !calls[n-1].endsTrip() && t.check(calls[n].Op) == "" && t.direct(calls[n]) == nil {
		n++
	}
	done, err := t.trip(ctx, calls[:n])
	t.inDoubt = t.inDoubt || slices.ContainsFunc(calls[:n], func(c *call) bool { return c.cutOff && c.isChange() })
	// A link can die unnoticed while idle. Only what changes nothing is sent again.
	if target.IsLost(err) && !slices.ContainsFunc(calls[:n], (*call).unrepeatable) {
		return t.trip(ctx, calls[:n])
	}
	if err != nil {
		return 0, err
	}
	// A shell that retires after a write does not stay to describe the file.
	if last := calls[done-1]; last.wantsInfo() && last.result.Error == nil && last.result.Info == nil {
		described, err := t.one(ctx, Op{Op: protocol.Op{Op: protocol.OpStat, Path: last.Path, Follow: last.follows(), Checksum: last.Checksum}})
		last.result.Info = described.Info
		return done, err
	}
	return done, nil
}

// direct returns the way to carry out a call that is no script for the shell.
func (t *Target) direct(c *call) func(context.Context, *call) error {
	switch c.Kind() {
	case protocol.OpReconnect:
		return t.reconnect
	case protocol.OpHTTP:
		return t.http
	case protocol.OpConnect:
		return t.connectSocket
	}
	return nil
}

// one runs a single operation.
func (t *Target) one(ctx context.Context, op Op) (protocol.Result, error) {
	results, err := t.Do(ctx, []Op{op})
	if err != nil {
		return protocol.Result{}, err
	}
	return results[0], nil
}

// must runs an operation that the caller cannot do without.
func (t *Target) must(ctx context.Context, op Op) (protocol.Result, error) {
	result, err := t.one(ctx, op)
	if err == nil && result.Error != nil {
		err = result.Error
	}
	return result, err
}

// attach makes sure that the task is on a live connection.
func (t *Target) attach(ctx context.Context) (err error) {
	if t.conn != nil && t.conn.lost() != nil {
		t.detach()
	}
	if t.conn == nil {
		t.login.machine.dismissGuests(t.become.User)
		t.conn, err = t.login.connect(ctx)
	}
	return err
}

// ready makes sure that the task has a shell.
func (t *Target) ready(ctx context.Context) error {
	defer profile.Begin(ctx, profile.Hosts).End()
	for retried := false; ; retried = true {
		if err := t.attach(ctx); err != nil {
			return err
		}
		if t.shell != nil && t.shell.usable() {
			return nil
		}
		t.dropShell()
		var err error
		t.shell, err = t.conn.acquire(ctx, t.become)
		// Nothing of the task has been sent yet, so a dead link may be replaced.
		if err == nil || retried || t.conn.lost() == nil {
			return err
		}
	}
}

func (t *Target) dropShell() {
	if t.shell != nil {
		t.conn.discard(t.shell)
		t.shell = nil
	}
}

func (t *Target) detach() {
	if t.shell != nil {
		t.conn.release(t.shell)
	}
	if t.conn != nil {
		t.conn.leave()
	}
	t.conn, t.shell = nil, nil
}

// Close removes the task's temporary folders and hands its shell back.
func (t *Target) Close() {
	if len(t.temps) > 0 && t.conn != nil && t.conn.lost() == nil {
		ops := make([]Op, len(t.temps))
		for i, path := range t.temps {
			ops[i].Op = protocol.Op{Op: protocol.OpRemove, Path: path, Recursive: true}
		}
		ctx, cancel := context.WithTimeout(t.login.pool.ctx, time.Minute)
		defer cancel()
		_, _ = t.Do(ctx, ops) // the task is over, and the shell tries again when it ends
	}
	t.temps, t.begun = nil, false
	t.detach()
}

// reconnect drops the login and waits until the host lets us in again.
func (t *Target) reconnect(ctx context.Context, c *call) error {
	limited, cancel := context.WithTimeout(ctx, c.timeout(t.login.timeout()))
	defer cancel()
	var last error
	for pause := 100 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		t.detach()
		t.login.retire()
		err := t.ready(limited)
		if err == nil {
			return nil
		}
		if last == nil || limited.Err() == nil {
			last = err
		}
		if sleep(limited, pause) != nil {
			c.fail(protocol.Timeout, "timed out waiting for the host: "+last.Error())
			return ctx.Err()
		}
	}
}

// interrupt ends whatever the shell is running, from a second shell. Unless
// forGood, the shell goes on. It reports whether it could.
func (t *Target) interrupt(conn *connection, s *shell, forGood bool) bool {
	ctx, cancel := context.WithTimeout(context.Background(), t.login.timeout())
	defer cancel()
	d := dialogue{s.become, randomName(), s.stderr == nil}
	other, err := t.login.startShell(ctx, conn.link, d)
	if errors.Is(err, transport.ErrNoRoom) && t.login.maxShells > 0 {
		var link transport.Conn
		link, err = t.login.open(ctx, false)
		if err == nil {
			defer link.Close()
			other, err = t.login.startShell(ctx, link, d)
		}
	}
	if err != nil {
		s.close() // all that is left is to stop waiting
		return false
	}
	defer other.close()
	if _, err := other.stdin.Write([]byte("{ " + invoke("_interrupt", s.pid, flag(forGood)) + "; _m; exit; }\n")); err != nil {
		return false
	}
	_, _, err = other.section(ctx, nil)
	other.drain(ctx, t.login.timeout())
	return err == nil
}
