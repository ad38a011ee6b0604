package clock

import (
	"context"
	"sync"
	"time"
)

type limitKey struct{}

// limit is a timer that stands still while its work waits in a queue.
type limit struct {
	mu      sync.Mutex
	timer   *time.Timer
	end     time.Time
	left    time.Duration
	waiting int
}

// Limit is context.WithTimeout for a task's timeout: time spent in a Queue does not count.
func Limit(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	l := &limit{end: time.Now().Add(d), timer: time.AfterFunc(d, func() { cancel(context.DeadlineExceeded) })}
	return context.WithValue(ctx, limitKey{}, l), func() {
		l.timer.Stop()
		cancel(nil)
	}
}

// Queue stops the context's Limit, if it has one, until the first call of resume.
func Queue(ctx context.Context) (resume func()) {
	l, _ := ctx.Value(limitKey{}).(*limit)
	if l == nil {
		return func() {}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiting++; l.waiting == 1 {
		l.timer.Stop()
		l.left = time.Until(l.end)
	}
	return sync.OnceFunc(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.waiting--; l.waiting == 0 {
			l.end = time.Now().Add(l.left)
			l.timer.Reset(l.left)
		}
	})
}

// IsLimited reports whether a context has a Limit or a deadline.
func IsLimited(ctx context.Context) bool {
	_, timed := ctx.Deadline()
	return timed || ctx.Value(limitKey{}) != nil
}
