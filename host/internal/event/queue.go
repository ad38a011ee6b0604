package event

import (
	"bytes"
	"context"
	"io"
	"sync"
	"time"

	"github.com/wasible/wasible/sdk/value"
)

// queueLimit is about how many bytes a Queue keeps for a reader that is behind: some 200,000 ordinary results.
// Beyond it, Emit waits. No event is dropped.
const queueLimit = 256 << 20

// Queue hands events to a format in order, from a goroutine of its own, so that a slow reader does not stall the run.
// It reads them later, so it takes only those that come from Mask. It is safe for concurrent use.
type Queue struct {
	format   Format
	limit    int
	stopping context.Context

	mu        sync.Mutex
	changed   *sync.Cond
	waiting   []entry
	bytes     int // of those waiting, and of the one being delivered
	added     int
	delivered int
	holds     int
	heldAfter int // how many entries had been added when the holds began
	closed    bool
	done      chan struct{}
}

// entry is an event, or other output that keeps its place among the events.
type entry struct {
	deliver func()
	bytes   int
}

// NewQueue starts a queue in front of format. Once stopping has ended, no method but Close waits for the reader.
func NewQueue(stopping context.Context, format Format) *Queue {
	q := &Queue{format: format, limit: queueLimit, stopping: stopping, done: make(chan struct{})}
	q.changed = sync.NewCond(&q.mu)
	go q.deliver()
	return q
}

// Emit implements Sink. An event that comes after Close is dropped.
func (q *Queue) Emit(e Event) { queuedFormat{q, q.format}.Emit(e) }

// Also returns a sink for another format, whose events keep their place among those of the queue's own.
func (q *Queue) Also(format Format) Sink { return queuedFormat{q, format} }

type queuedFormat struct {
	queue  *Queue
	format Format
}

func (f queuedFormat) Emit(e Event) {
	at := time.Now()
	f.queue.add(entry{func() { f.format.Show(e, at) }, sizeOf(e)})
}

// Then calls step after all so far has been delivered, or never if the queue is closed. The channel is closed either way.
func (q *Queue) Then(step func()) <-chan struct{} {
	done := make(chan struct{})
	if !q.add(entry{deliver: func() { defer close(done); step() }}) {
		close(done)
	}
	return done
}

// Writer returns a writer whose writes reach w in order with the events, or at once after Close. It drops w's errors.
func (q *Queue) Writer(w io.Writer) io.Writer { return queuedWriter{q, w} }

type queuedWriter struct {
	queue *Queue
	out   io.Writer
}

func (w queuedWriter) Write(data []byte) (int, error) {
	kept := bytes.Clone(data)
	write := func() { _, _ = w.out.Write(kept) }
	if !w.queue.add(entry{write, len(kept)}) {
		write()
	}
	return len(data), nil
}

// add returns false if the queue is closed. It never waits for a held queue, as the holder may be the caller.
func (q *Queue) add(next entry) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waitWhile(func() bool { return q.bytes >= q.limit && q.holds == 0 && !q.closed })
	if q.closed {
		return false
	}
	q.waiting = append(q.waiting, next)
	q.bytes += next.bytes
	q.added++
	q.changed.Broadcast()
	return true
}

// waitWhile waits for the reader, unless the run is stopping. The caller holds q.mu.
func (q *Queue) waitWhile(behind func() bool) {
	if !behind() {
		return
	}
	cancel := context.AfterFunc(q.stopping, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.changed.Broadcast()
	})
	defer cancel()
	for behind() && q.stopping.Err() == nil {
		q.changed.Wait()
	}
}

func (q *Queue) isHeld() bool { return q.holds > 0 && q.delivered >= q.heldAfter && !q.closed }

// Hold waits until all so far has been delivered, and keeps the rest back until release is called.
// Meanwhile the caller has the reader to itself, as a prompt must.
func (q *Queue) Hold() (release func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.holds == 0 {
		q.heldAfter = q.added
	}
	q.holds++
	q.changed.Broadcast()
	q.waitWhile(func() bool { return q.delivered < q.heldAfter })
	return sync.OnceFunc(func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.holds--
		q.changed.Broadcast()
	})
}

// Close delivers what is left, held or not, and ends the queue. It leaves the format open, and never fails.
func (q *Queue) Close() error {
	q.mu.Lock()
	q.closed = true
	q.changed.Broadcast()
	q.mu.Unlock()
	<-q.done
	return nil
}

func (q *Queue) deliver() {
	defer close(q.done)
	for {
		next, ok := q.take()
		if !ok {
			return
		}
		next.deliver()
		q.mu.Lock()
		q.bytes -= next.bytes
		q.delivered++
		q.changed.Broadcast()
		q.mu.Unlock()
	}
}

func (q *Queue) take() (next entry, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.isHeld() || (len(q.waiting) == 0 && !q.closed) {
		q.changed.Wait()
	}
	if len(q.waiting) == 0 {
		return next, false
	}
	next, q.waiting[0] = q.waiting[0], entry{}
	q.waiting = q.waiting[1:]
	return next, true
}

// sizeOf estimates an event's memory. The parts that can be large are those that are masked, so a Masker can count them.
func sizeOf(e Event) int {
	size := sizer(256)
	e.masked(&size)
	return int(size)
}

type sizer int

func (s *sizer) Text(text string) string        { *s += sizer(len(text)); return text }
func (s *sizer) Data(d *value.Dict) *value.Dict { s.Value(d); return d }
func (s *sizer) Diff(v value.Value) value.Value { return s.Value(v) }
func (s *sizer) Task(task *Task) *Task          { return task }

func (s *sizer) Value(v value.Value) value.Value {
	*s += 64
	switch v := v.(type) {
	case *value.Dict:
		for _, item := range v.All() {
			s.Value(item)
		}
	case *value.List, value.Tuple:
		items, _ := value.AsSlice(v)
		for _, item := range items {
			s.Value(item)
		}
	case value.Bytes:
		*s += sizer(len(v))
	case string:
		s.Text(v)
	}
	return v
}
