package clock

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

// The clock in a synctest bubble is not the real one, so these sleeps take no time.
func TestLimitDoesNotCountTimeInAQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := Limit(t.Context(), 10*time.Second)
		defer cancel()
		after := func(d time.Duration, want error) {
			t.Helper()
			time.Sleep(d)
			synctest.Wait()
			if got := context.Cause(ctx); !errors.Is(got, want) {
				t.Fatalf("after %s more: %v, want %v", d, got, want)
			}
		}
		after(4*time.Second, nil)
		first, second := Queue(ctx), Queue(ctx)
		after(time.Hour, nil)
		first()
		first() // must not count for the second
		after(time.Hour, nil)
		second()
		after(5*time.Second, nil)
		after(time.Second, context.DeadlineExceeded)
	})
}

func TestQueueNeedsNoLimit(t *testing.T) {
	Queue(t.Context())()
	limited, cancel := Limit(t.Context(), time.Hour)
	defer cancel()
	if IsLimited(t.Context()) || !IsLimited(limited) {
		t.Errorf("IsLimited is %v without a limit, and %v with one", IsLimited(t.Context()), IsLimited(limited))
	}
}
