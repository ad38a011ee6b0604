package link

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wasible/wasible/host/internal/executor/wire"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/fields"
	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

// ErrStale means that nothing was run, because a new login would differ from the executor's.
var ErrStale = errors.New("the executor is out of date")

// stopPatience is how long an executor has to stop a task and say so.
const stopPatience = operation.Grace + 5*time.Second

// Client is the controller's side of an executor. It is safe for concurrent use.
type Client struct {
	*wire.Mux
	mu   sync.Mutex
	idle []*lane
}

// Dial waits for an executor that was given the key's public half.
func Dial(key wire.Key, r io.Reader, w io.Writer) (*Client, error) {
	mux, err := key.Dial(r, w)
	if err != nil {
		return nil, err
	}
	go mux.Receive(nil)
	return &Client{Mux: mux}, nil
}

type lane struct {
	*wire.Lane
	in  *reader
	out *writer

	fence *fence.Fence // the last one sent for its task
}

func (c *Client) lane() *lane {
	c.mu.Lock()
	defer c.mu.Unlock()
	if last := len(c.idle) - 1; last >= 0 {
		l := c.idle[last]
		c.idle = c.idle[:last]
		return l
	}
	l := c.Open()
	return &lane{Lane: l, in: newReader(l, maxUp), out: &writer{w: l}}
}

// Task is one task's use of an executor. It is not safe for concurrent use.
type Task struct {
	client *Client
	env    map[string]string
	check  bool
	lane   *lane
	// IsUnanswered says that the executor has not confirmed a stop. It may be frozen.
	IsUnanswered bool
	holds        bool // something that the executor must let go of when the task ends
}

// NewTask costs nothing until it runs something. With check, its first batch may give ErrStale.
func (c *Client) NewTask(env map[string]string, check bool) *Task {
	return &Task{client: c, env: env, check: check}
}

// Run carries out calls in one round trip, until a change fails. After an error, those
// that may have been begun and have no result are in doubt.
func (t *Task) Run(ctx context.Context, calls []*operation.Call) error {
	if t.lane == nil {
		t.lane = t.client.lane()
		_ = t.lane.out.add(kindBegin, operation.AppendVariables([]byte{flagIf(t.check, 1)}, t.env)) // a failure shows in reading
		t.check, t.lane.fence = false, nil
	}
	b := &batch{lane: t.lane, calls: calls}
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		b.send()
	}()
	goOn := context.AfterFunc(ctx, b.lane.stop)
	err := b.receive()
	b.answered.Store(int64(len(calls)))
	if err == nil {
		select {
		case <-sent:
		case <-ctx.Done():
		}
	}
	t.holds = t.holds || slices.ContainsFunc(calls, func(c *operation.Call) bool {
		return c.InDoubt || c.Confinement.Has(fence.Confined) || c.Kind() == protocol.OpTemp || c.Kind() == protocol.OpStreamOpen
	})
	if goOn() && err == nil {
		return nil
	}
	if errors.Is(err, wire.ErrGarbled) {
		t.client.Fail(err)
	}
	// An executor that has said its last word has not begun the calls without a result.
	untouched := errors.Is(err, ErrStale) || errors.Is(err, wire.ErrStopped) || errors.Is(err, errEnded)
	if !errors.Is(err, errEnded) {
		t.IsUnanswered = !b.lane.finish()
	}
	b.lane.Close()
	t.lane, t.holds = nil, false
	for _, c := range calls {
		c.InDoubt = c.InDoubt || !c.Done && !untouched && err != nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// stop does not wait for a link that has stalled.
func (l *lane) stop() {
	time.AfterFunc(stopPatience, l.Close)
	go l.Stop()
}

// finish stops the lane's task, and waits until the executor has tidied up. It reports whether it has.
func (l *lane) finish() bool {
	l.stop()
	for {
		if kind, _, err := l.in.next(); err != nil || kind == kindEnded {
			return err == nil
		}
	}
}

// Close ends the task. It takes a round trip only if there is something to tidy up.
func (t *Task) Close() {
	switch {
	case t.lane == nil:
	case t.holds:
		t.lane.finish()
		t.lane.Close()
	default:
		t.client.mu.Lock()
		t.client.idle = append(t.client.idle, t.lane)
		t.client.mu.Unlock()
	}
	t.lane, t.holds = nil, false
}

// batch is some calls on their way.
type batch struct {
	lane     *lane
	calls    []*operation.Call
	answered atomic.Int64 // of the first so many calls, nothing more need be sent
}

var errAnswered = errors.New("the call is over")

func (b *batch) send() {
	out := b.lane.out
	var body []byte
	for i, c := range b.calls {
		if b.answered.Load() > int64(i) {
			break
		}
		flags := flagIf(c.Live, flagLive) | flagIf(c.Open != nil, flagContent) | flagIf(c.Subject != "", flagSubject) | flagIf(c.Fence != nil, flagFenced)
		if c.Fence != nil && c.Fence != b.lane.fence {
			b.lane.fence = c.Fence
			_ = out.add(kindFence, fields.Write(c.Fence.Fields)) // a failure stays
		}
		body, _ = protocol.Append(binary.BigEndian.AppendUint64(append(body[:0], flags, byte(c.Confinement)), uint64(c.Size)), &c.Op)
		if out.add(kindCall, body) != nil {
			return
		}
		if c.Open != nil {
			var problem []byte
			if err := c.CopyContent(untilAnswered{b, int64(i)}); err != nil {
				problem = []byte(err.Error())
			}
			_ = out.add(kindComplete, problem)
		}
	}
	_ = out.add(kindLast, nil)
	_ = out.flush()
}

// untilAnswered spares the link the rest of a content whose call has ended without it.
type untilAnswered struct {
	*batch
	call int64
}

func (u untilAnswered) Write(p []byte) (int, error) {
	if u.answered.Load() > u.call {
		return 0, errAnswered
	}
	return chunks{w: u.lane.out, kind: kindContent}.Write(p)
}
