package remote

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/wasible/wasible/host/internal/clock"
	"github.com/wasible/wasible/host/internal/executor/link"
	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/host/internal/profile"
	"github.com/wasible/wasible/host/internal/remote/fallback"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
)

// runner carries out one task's calls, until a change fails.
type runner interface {
	Run(ctx context.Context, calls []*operation.Call) error
	Close()
}

// Target is one task's access to a host. It is not safe for concurrent use.
type Target struct {
	login  *login
	become Become
	env    map[string]string

	conn     *connection
	runner   runner
	executor *running // if the runner is a task of one
	checking *uint64  // the count of changes as of which the next batch checks the executor's login
	isFresh  bool     // it has been checked for this task

	inDoubt bool
}

// InDoubt reports whether the task has sent a change that may have happened, or still be going on, without an answer.
func (t *Target) InDoubt() bool { return t.inDoubt }

// Do runs a batch, in one round trip if the host has the executor. An operation's failure is in its result.
// The error is a *target.UnreachableError, a failure to become, or the context's.
func (t *Target) Do(ctx context.Context, ops []Op) ([]protocol.Result, error) {
	defer profile.Begin(ctx, profile.Hosts).End()
	results, memory := make([]protocol.Result, 0, len(ops)), allowanceFor(ops)
	for stopped := false; len(results) < len(ops); {
		if stopped {
			results = append(results, protocol.Result{Error: &protocol.Error{Code: protocol.Skipped, Message: "an earlier change failed"}})
			continue
		}
		calls, err := t.advance(ctx, ops[len(results):], memory)
		t.inDoubt = t.inDoubt || slices.ContainsFunc(calls, func(c *operation.Call) bool { return c.InDoubt && c.IsChange() })
		if slices.ContainsFunc(calls, (*operation.Call).IsChange) {
			t.login.machine.changes.Add(1)
		}
		if err != nil {
			return nil, err
		}
		for _, c := range calls {
			if c.Done {
				results, stopped = append(results, resultOf(c)), stopped || c.StopsBatch()
			}
		}
	}
	return results, nil
}

// advance carries out some of the operations, from the first on.
func (t *Target) advance(ctx context.Context, ops []Op, memory *allowance) (calls []*operation.Call, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for i := range ops {
		c := newCall(&ops[i], memory)
		problem := c.Check(t.env)
		switch isPlain := problem == nil && c.Kind() != protocol.OpReconnect && !isRaw(c); {
		case isPlain:
			calls = append(calls, c)
			continue
		case i > 0:
		case problem != nil:
			c.Finish(problem)
			return []*operation.Call{c}, nil
		case isRaw(c):
			return []*operation.Call{c}, t.raw(ctx, c, &ops[0])
		default:
			return []*operation.Call{c}, t.reconnect(ctx, c)
		}
		break
	}
	for hasRetried := false; ; {
		err := t.run(ctx, calls)
		// A link can die unnoticed while idle. Only what changes nothing is sent again.
		if target.IsLost(err) && !hasRetried && !slices.ContainsFunc(calls, unrepeatable) {
			hasRetried = true
		} else if !errors.Is(err, link.ErrStale) {
			return calls, err
		}
		for i := range calls {
			calls[i] = newCall(&ops[i], memory)
		}
	}
}

func unrepeatable(c *operation.Call) bool {
	_, isCollected := c.Out.(*collector)
	return !c.IsQuery() || !isCollected
}

// run fails the calls that the runner has left without a result, unless the fault is the link's.
func (t *Target) run(ctx context.Context, calls []*operation.Call) error {
	if err := t.ready(ctx); err != nil {
		return err
	}
	if t.executor != nil {
		profile.CountTrip(ctx)
	}
	err := t.runner.Run(ctx, calls)
	// An executor that was never asked would be replaced for ever.
	if errors.Is(err, link.ErrStale) && t.checking != nil {
		t.letGo(true)
		t.isFresh = true
		return err
	}
	t.noteCheck(err == nil)
	if task, is := t.runner.(*link.Task); is && task.IsUnanswered && ctx.Err() != nil {
		t.letGo(true) // later tasks get a new one
	}
	notStarted, _ := errors.AsType[notStartedError](err)
	switch {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case notStarted.error != nil && t.conn.lost() == nil:
		return notStarted.error
	}
	if lost := t.conn.probe(ctx); lost != nil {
		return lost
	}
	if t.executor != nil && t.executor.Err() != nil && (errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)) {
		err = errExecutorEnded
	}
	// Whatever was sent may have run, or not: none of it is sent again.
	for _, c := range calls {
		if !c.Done {
			c.Finish(err)
		}
	}
	return nil
}

func (t *Target) noteCheck(hasPassed bool) {
	if t.checking != nil && hasPassed {
		t.conn.mu.Lock()
		t.executor.checkedAt, t.executor.checked = *t.checking, time.Now()
		t.conn.mu.Unlock()
	}
	t.checking = nil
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

// ready makes sure that the task has a runner.
func (t *Target) ready(ctx context.Context) error {
	defer profile.Begin(ctx, profile.Hosts).End()
	for retried := false; ; retried = true {
		if err := t.attach(ctx); err != nil {
			return err
		}
		if t.executor != nil && t.executor.Err() != nil {
			t.letGo(true)
		}
		if t.runner != nil {
			return nil
		}
		// Nothing of the task has been sent yet, so a dead link may be replaced.
		if err := t.pickRunner(ctx); err == nil || retried || t.conn.lost() == nil {
			return err
		}
	}
}

func (t *Target) pickRunner(ctx context.Context) (err error) {
	if own := t.login.ownHost(t.become); own != nil {
		t.runner = own.NewTask(t.env)
		return nil
	}
	changes := t.login.machine.changes.Load()
	if !t.login.endpoint.NoExecutor {
		if t.executor, err = t.conn.executor(ctx, t.become); err != nil {
			return err
		}
	}
	if t.executor == nil {
		t.runner = fallback.NewTask(outside{t.conn, t.become}, t.env)
		return nil
	}
	t.conn.mu.Lock()
	if !t.isFresh && (t.executor.checkedAt < changes || time.Since(t.executor.checked) > freshFor) {
		t.checking = &changes
	}
	t.conn.mu.Unlock()
	t.runner = t.executor.NewTask(t.env, t.checking != nil)
	return nil
}

func (t *Target) letGo(isStale bool) {
	if t.runner != nil {
		t.runner.Close()
	}
	if t.executor != nil {
		t.conn.release(t.executor, isStale)
	}
	t.runner, t.executor, t.checking, t.isFresh = nil, nil, nil, false
}

func (t *Target) detach() {
	t.letGo(false)
	if t.conn != nil {
		t.conn.leave()
		t.conn = nil
	}
}

// Close closes the task's streams, and removes its temporary folders.
func (t *Target) Close() { t.detach() }

// one runs a single operation that the caller cannot do without.
func (t *Target) one(ctx context.Context, op protocol.Op) (protocol.Result, error) {
	results, err := t.Do(ctx, []Op{{Op: op}})
	if err != nil {
		return protocol.Result{}, err
	} else if results[0].Error != nil {
		return results[0], results[0].Error
	}
	return results[0], nil
}

// reconnect drops the login and waits until the host lets us in again.
func (t *Target) reconnect(ctx context.Context, c *operation.Call) error {
	limited, cancel := context.WithTimeout(ctx, c.Patience(t.login.timeout()))
	defer cancel()
	var last error
	for pause := 100 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		t.detach()
		t.login.retire()
		err := t.ready(limited)
		if _, hasNoProcess := t.runner.(*fallback.Task); hasNoProcess {
			_, err = t.one(limited, protocol.Op{Op: operation.Home})
		}
		if err == nil {
			c.Finish(nil)
			return nil
		}
		if last == nil || limited.Err() == nil {
			last = err
		}
		if !clock.Sleep(limited, pause) {
			c.Finish(operation.Failf(protocol.Timeout, "timed out waiting for the host: %s", last))
			return ctx.Err()
		}
	}
}
