package event

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
)

// reader takes events only while its gate is open.
type reader struct {
	gate chan struct{}
	got  []string
}

func (r *reader) Emit(e Event) {
	<-r.gate
	notice, _ := e.(Notice)
	r.got = append(r.got, notice.Message)
}

func TestQueueDoesNotWaitForItsReader(t *testing.T) {
	r := &reader{gate: make(chan struct{})}
	q := NewQueue(r)
	var want []string
	for i := range 10000 {
		want = append(want, strconv.Itoa(i))
		q.Emit(Notice{Message: want[i]})
	}
	close(r.gate)
	q.Flush()
	if !slices.Equal(r.got, want) {
		t.Errorf("%d events came, or not in order", len(r.got))
	}
	q.Close()
	q.Emit(Notice{})
	q.Flush()
	q.Close()
	if len(r.got) != len(want) {
		t.Error("an event came after Close")
	}
}

func TestFullQueueWaitsAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &reader{gate: make(chan struct{})}
		q := newQueue(r, 2500)
		var emitters sync.WaitGroup
		for range 10 {
			emitters.Go(func() { q.Emit(Notice{Message: strings.Repeat("x", 1000)}) })
		}
		synctest.Wait()
		if q.emitted != 2 {
			t.Errorf("%d events of 1,000 bytes are kept within 2,500", q.emitted)
		}
		close(r.gate)
		emitters.Wait()
		q.Close()
		if len(r.got) != 10 || q.bytes != 0 {
			t.Errorf("%d of 10 events came, and %d bytes are left", len(r.got), q.bytes)
		}
	})
}

func TestHold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &reader{gate: make(chan struct{})}
		close(r.gate)
		q := newQueue(r, 1)
		expect := func(when, want string) {
			synctest.Wait()
			if got := strings.Join(r.got, ""); got != want {
				t.Errorf("%s: got %q, want %q", when, got, want)
			}
		}
		q.Emit(Notice{Message: "a"})
		release := q.Hold()
		q.Emit(Notice{Message: "b"})
		q.Emit(Notice{Message: "c"})
		q.Flush()
		inner := q.Hold()
		inner()
		inner()
		expect("held", "a")
		release()
		expect("released", "abc")
		q.Hold()
		q.Emit(Notice{Message: "d"})
		q.Close()
		expect("closed while held", "abcd")
	})
}
