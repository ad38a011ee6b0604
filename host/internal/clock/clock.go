// Package clock waits as playbooks ask: for a number of seconds, and no longer than the run lasts.
package clock

import (
	"context"
	"time"
)

// Seconds converts a playbook's number.
func Seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }

// Sleep reports whether the time passed before ctx ended.
func Sleep(ctx context.Context, d time.Duration) bool {
	if d > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		}
	}
	return ctx.Err() == nil
}
