package event

import (
	"sync"

	"github.com/wasible/wasible/sdk/value"
)

// QueueLimit is about how many bytes of events a Queue keeps for a reader that is behind.
// That is some 200,000 ordinary results. Beyond it, Emit waits: no event is ever dropped.
const QueueLimit = 256 << 20

// Queue hands events to a sink in order from a goroutine of its own, so that a slow reader does not stall the run.
// It takes events that come from Mask, since it reads them later. It is safe for concurrent use.
type Queue struct {
	sink  Sink
	limit int

	mu        sync.Mutex
	changed   *sync.Cond
	waiting   []queued
	bytes     int // of those waiting, and of the one being delivered
	emitted   int
	delivered int
	holds     int
	holdFrom  int // the count of events that are delivered in spite of the holds
	closed    bool
	done      chan struct{}
}

type queued struct {
	event Event
	bytes int
}

// NewQueue starts a queue in front of sink. Close ends it.
func NewQueue(sink Sink) *Queue { return newQueue(sink, QueueLimit) }

func newQueue(sink Sink, limit int) *Queue {
	q := &Queue{sink: sink, limit: limit, done: make(chan struct{})}
	q.changed = sync.NewCond(&q.mu)
	go q.deliver()
	return q
}

// Emit implements Sink. It does not wait while the queue is held, as the holder may be the one who emits.
// An event that comes after Close is dropped.
func (q *Queue) Emit(e Event) {
	bytes := sizeOf(e)
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.bytes >= q.limit && q.holds == 0 && !q.closed {
		q.changed.Wait()
	}
	if q.closed {
		return
	}
	q.waiting = append(q.waiting, queued{e, bytes})
	q.bytes += bytes
	q.emitted++
	q.changed.Broadcast()
}

// Flush waits until the sink has taken every event so far, but for those that a Hold keeps back.
func (q *Queue) Flush() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.flush()
}

func (q *Queue) flush() {
	for upTo := q.emitted; q.delivered < upTo && !q.isHeld(); {
		q.changed.Wait()
	}
}

func (q *Queue) isHeld() bool { return q.holds > 0 && q.delivered >= q.holdFrom && !q.closed }

// Hold flushes the queue and keeps later events back until release, so that a prompt has the terminal to itself.
func (q *Queue) Hold() (release func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.holds == 0 {
		q.holdFrom = q.emitted
	}
	q.holds++
	q.changed.Broadcast()
	q.flush()
	return sync.OnceFunc(func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.holds--
		q.changed.Broadcast()
	})
}

// Close delivers what is left, held or not, and ends the queue. It does not close the sink.
func (q *Queue) Close() {
	q.mu.Lock()
	q.closed = true
	q.changed.Broadcast()
	q.mu.Unlock()
	<-q.done
}

func (q *Queue) deliver() {
	defer close(q.done)
	for {
		next, ok := q.take()
		if !ok {
			return
		}
		q.sink.Emit(next.event)
		q.mu.Lock()
		q.bytes -= next.bytes
		q.delivered++
		q.changed.Broadcast()
		q.mu.Unlock()
	}
}

func (q *Queue) take() (next queued, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.isHeld() || (len(q.waiting) == 0 && !q.closed) {
		q.changed.Wait()
	}
	if len(q.waiting) == 0 {
		return next, false
	}
	next, q.waiting[0] = q.waiting[0], queued{}
	q.waiting = q.waiting[1:]
	return next, true
}

// sizeOf estimates an event's memory. It goes through the parts that masking does, which are those that can be large.
func sizeOf(e Event) int {
	bytes := sizer(256)
	e.masked(&bytes)
	return int(bytes)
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
