// Package profile measures where the time of a run goes. Each task on each host
// carries a stopwatch in its context, which runs for one activity at a time.
//
// The engine calls Task, whatever does an activity calls Begin, and table.go prints the sums for --profile.
package profile

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wasible/wasible/sdk/value"
)

// Activity is what time is spent on.
type Activity int

// The activities. One that starts within another stops the other's clock.
const (
	Other Activity = iota
	Hosts
	Guests
	Templates
	Loading // compiling a plugin, or reading it from the cache
	activities
)

// Profile adds up the tasks of a run. A nil Profile measures nothing.
type Profile struct {
	mu    sync.Mutex
	tasks map[task]*cost
}

type task struct {
	pos  value.Pos
	name string
}

type cost struct {
	runs, trips int
	times       [activities]time.Duration
}

func (c *cost) add(other *cost) {
	c.runs, c.trips = c.runs+other.runs, c.trips+other.trips
	for activity, spent := range other.times {
		c.times[activity] += spent
	}
}

func (c *cost) total() (sum time.Duration) {
	for _, spent := range c.times {
		sum += spent
	}
	return sum
}

// New returns an empty profile.
func New() *Profile { return &Profile{tasks: map[task]*cost{}} }

type stopwatch struct {
	mu sync.Mutex // an async job's templates may outlive the task
	cost
	current Activity
	since   time.Time
}

type stopwatchKey struct{}

// loadingKey holds a task's *atomic.Int64 of nanoseconds spent on Loading, which is counted even without a Profile.
type loadingKey struct{}

// Task starts timing a task on one host. stop returns how long the task waited for plugins to load.
func (p *Profile) Task(ctx context.Context, pos value.Pos, name string) (_ context.Context, stop func() time.Duration) {
	loading := new(atomic.Int64)
	ctx = context.WithValue(ctx, loadingKey{}, loading)
	if p == nil {
		return ctx, func() time.Duration { return time.Duration(loading.Load()) }
	}
	watch := &stopwatch{cost: cost{runs: 1}, since: time.Now()}
	return context.WithValue(ctx, stopwatchKey{}, watch), func() time.Duration {
		p.add(task{pos, name}, watch)
		return time.Duration(loading.Load())
	}
}

func (p *Profile) add(key task, watch *stopwatch) {
	watch.turnTo(Other)
	watch.mu.Lock()
	defer watch.mu.Unlock()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tasks[key] == nil {
		p.tasks[key] = &cost{}
	}
	p.tasks[key].add(&watch.cost)
}

// Untimed returns a context for work that goes on beside its task.
func Untimed(ctx context.Context) context.Context { return context.WithValue(ctx, stopwatchKey{}, nil) }

func (w *stopwatch) turnTo(next Activity) (previous Activity) {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	w.times[w.current] += now.Sub(w.since)
	previous, w.current, w.since = w.current, next, now
	return previous
}

// Span is an activity that has begun. The zero Span measures nothing.
type Span struct {
	watch *stopwatch
	outer Activity

	// These are set for Loading.
	loading *atomic.Int64
	began   time.Time
}

// Begin charges the time until End to an activity.
func Begin(ctx context.Context, activity Activity) Span {
	var span Span
	if activity == Loading {
		span.loading, _ = ctx.Value(loadingKey{}).(*atomic.Int64)
		span.began = time.Now()
	}
	if watch, ok := ctx.Value(stopwatchKey{}).(*stopwatch); ok {
		span.watch, span.outer = watch, watch.turnTo(activity)
	}
	return span
}

// End goes back to the activity that the span interrupted.
func (s Span) End() {
	if s.loading != nil {
		s.loading.Add(int64(time.Since(s.began)))
	}
	if s.watch != nil {
		s.watch.turnTo(s.outer)
	}
}

// CountTrip notes one round trip to a host.
func CountTrip(ctx context.Context) {
	if watch, ok := ctx.Value(stopwatchKey{}).(*stopwatch); ok {
		watch.mu.Lock()
		defer watch.mu.Unlock()
		watch.trips++
	}
}
