package guest

import (
	"context"
	"fmt"
	"time"
)

// A call is the state that host functions find in their context.
type call struct {
	host    Host
	program *Program
	limits  *Limits
	clock   *clock
	done    <-chan struct{}
	pending []byte // the message that the guest is to read next
	printed []byte
	logged  int
	draws   uint32 // readings of the time of day, and of random numbers
	aborted error
}

type callKey struct{}

func callIn(ctx context.Context) *call { return ctx.Value(callKey{}).(*call) }

// abort unwinds the guest from within a host function.
func (c *call) abort(err error) {
	c.aborted = err
	panic(err)
}

// admit aborts the guest if it has put out too much.
func (c *call) admit(size uint64) {
	if c.limits != nil && size > uint64(c.limits.Output) {
		c.abort(fmt.Errorf("passed its output limit of %d MiB", c.limits.Output>>20))
	}
}

func (c *call) log(text string) {
	c.logged += len(text)
	c.admit(uint64(c.logged))
	c.host.Log(text)
}

func (c *call) exchange(batch []byte) (reply []byte) {
	var err error
	c.offClock(func() { reply, err = c.host.Exchange(batch) })
	if err != nil {
		c.abort(err)
	}
	return reply
}

// offClock does work that does not count as the guest's time.
func (c *call) offClock(work func()) {
	if c.clock != nil {
		c.clock.pause()
		defer c.clock.resume()
	}
	work()
}

// A clock cancels a call once it has run, not counting pauses, for its limit.
type clock struct {
	timer *time.Timer
	left  time.Duration
	since time.Time
}

func startClock(limit time.Duration, cancel context.CancelCauseFunc) *clock {
	expire := func() { cancel(fmt.Errorf("passed its time limit of %s", limit)) }
	return &clock{time.AfterFunc(limit, expire), limit, time.Now()}
}

func (c *clock) pause() {
	c.timer.Stop()
	c.left -= time.Since(c.since)
}

func (c *clock) resume() {
	c.since = time.Now()
	c.timer.Reset(c.left)
}
