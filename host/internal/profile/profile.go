// Package profile measures where the time of a run goes. Each task on each host
// carries a stopwatch in its context, which runs for one activity at a time.
package profile

import (
	"context"
	"sync"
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

// Task starts timing a task on one host.
func (p *Profile) Task(ctx context.Context, pos value.Pos, name string) (_ context.Context, stop func()) {
	if p == nil {
		return ctx, func() {}
	}
	watch := &stopwatch{cost: cost{runs: 1}, since: time.Now()}
	return context.WithValue(ctx, stopwatchKey{}, watch), func() {
		watch.turnTo(Other)
		watch.mu.Lock()
		defer watch.mu.Unlock()
		p.mu.Lock()
		defer p.mu.Unlock()
		key := task{pos, name}
		if p.tasks[key] == nil {
			p.tasks[key] = &cost{}
		}
		p.tasks[key].add(&watch.cost)
	}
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
}

// Begin charges the time until End to an activity.
func Begin(ctx context.Context, activity Activity) Span {
	watch, ok := ctx.Value(stopwatchKey{}).(*stopwatch)
	if !ok {
		return Span{}
	}
	return Span{watch, watch.turnTo(activity)}
}

// End goes back to the activity that the span interrupted.
func (s Span) End() {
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
