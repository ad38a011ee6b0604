package remote

import (
	"container/list"
	"context"
	"sync"
	"syscall"

	"github.com/wasible/wasible/host/internal/clock"
)

// budget keeps the number of connections within the limit on open files, by
// closing the connection that has been idle longest.
type budget struct {
	mu      sync.Mutex
	free    int
	idle    list.List // of *connection
	places  map[*connection]*list.Element
	changed signal
}

func newBudget(connections int) *budget {
	return &budget{free: connections, places: map[*connection]*list.Element{}}
}

// descriptorBudget allows four descriptors for a connection: a ProxyCommand
// takes three, and a task may have a file open.
func descriptorBudget() int {
	const reserve, each = 32, 4
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		limit.Cur = 1024
	}
	return max(2, (int(min(limit.Cur, 1<<24))-reserve)/each)
}

func (b *budget) scarce() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.free == 0
}

func (b *budget) take(ctx context.Context) error {
	defer clock.Queue(ctx)()
	for {
		b.mu.Lock()
		if b.free > 0 {
			b.free--
			b.mu.Unlock()
			return nil
		}
		changed := b.changed.next()
		var oldest *connection
		if front := b.idle.Front(); front != nil {
			oldest = b.idle.Remove(front).(*connection)
			delete(b.places, oldest)
		}
		b.mu.Unlock()
		if oldest != nil {
			oldest.retire()
			continue
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (b *budget) give() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.free++
	b.changed.raise()
}

func (b *budget) setIdle(c *connection, idle bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if place := b.places[c]; place != nil {
		b.idle.Remove(place)
		delete(b.places, c)
	}
	if idle {
		b.places[c] = b.idle.PushBack(c)
		b.changed.raise()
	}
}

// signal is a condition variable that can be waited for in a select.
// Its owner's lock guards it.
type signal struct{ raised chan struct{} }

func (s *signal) next() <-chan struct{} {
	if s.raised == nil {
		s.raised = make(chan struct{})
	}
	return s.raised
}

func (s *signal) raise() {
	if s.raised != nil {
		close(s.raised)
		s.raised = nil
	}
}
