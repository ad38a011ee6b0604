package event

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// reader takes notices and writes only while its gate is open.
type reader struct {
	gate  chan struct{}
	got   []string
	times []time.Time
}

func (r *reader) Show(e Event, at time.Time) {
	notice, _ := e.(Notice)
	_, _ = r.Write([]byte(notice.Message))
	r.times = append(r.times, at)
}

func (r *reader) Write(data []byte) (int, error) {
	<-r.gate
	r.got = append(r.got, string(data))
	return len(data), nil
}

func stalledQueue(stopping context.Context, limit int) (*Queue, *reader) {
	r := &reader{gate: make(chan struct{})}
	q := NewQueue(stopping, r)
	q.limit = limit
	return q, r
}

func TestQueueKeepsOrderAndTimesForAStalledReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, r := stalledQueue(t.Context(), queueLimit)
		var want []string
		var times []time.Time
		for i := range 5000 {
			want, times = append(want, strconv.Itoa(i), "text"), append(times, time.Now())
			q.Emit(Notice{Message: strconv.Itoa(i)})
			_, _ = io.WriteString(q.Writer(r), "text")
			time.Sleep(time.Second)
		}
		close(r.gate)
		_ = q.Close()
		q.Emit(Notice{Message: "dropped"})
		_, _ = io.WriteString(q.Writer(r), "last")
		if !slices.Equal(r.got, append(want, "last")) {
			t.Errorf("%d of %d came, or not in order", len(r.got), len(want)+1)
		}
		if !slices.EqualFunc(r.times, times, time.Time.Equal) {
			t.Error("the times are not those of the events")
		}
	})
}

func TestFullQueueWaitsAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, r := stalledQueue(t.Context(), 2500)
		var emitters sync.WaitGroup
		for range 10 {
			emitters.Go(func() { q.Emit(Notice{Message: strings.Repeat("x", 1000)}) })
		}
		synctest.Wait()
		if q.added != 2 {
			t.Errorf("%d events of 1,000 bytes are kept within 2,500", q.added)
		}
		close(r.gate)
		emitters.Wait()
		_ = q.Close()
		if len(r.got) != 10 || q.bytes != 0 {
			t.Errorf("%d of 10 events came, and %d bytes are left", len(r.got), q.bytes)
		}
	})
}

func TestAStoppingRunWaitsForNoReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stopping, stop := context.WithCancel(t.Context())
		q, r := stalledQueue(stopping, 1)
		time.AfterFunc(time.Hour, stop)
		q.Emit(Notice{Message: "a"})
		q.Emit(Notice{Message: "b"})
		q.Hold()()
		close(r.gate)
		_ = q.Close()
		if !slices.Equal(r.got, []string{"a", "b"}) {
			t.Errorf("got %q", r.got)
		}
	})
}

func TestHold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, r := stalledQueue(t.Context(), 1)
		expect := func(when, want string) {
			if got := strings.Join(r.got, ""); got != want {
				t.Errorf("%s: got %q, want %q", when, got, want)
			}
		}
		time.AfterFunc(time.Hour, func() { close(r.gate) })
		q.Emit(Notice{Message: "a"})
		release := q.Hold()
		expect("as the hold begins", "a")
		q.Emit(Notice{Message: "b"})
		q.Emit(Notice{Message: "c"})
		inner := q.Hold()
		inner()
		inner()
		synctest.Wait()
		expect("held", "a")
		release()
		synctest.Wait()
		expect("released", "abc")
		q.Hold()
		q.Emit(Notice{Message: "d"})
		_ = q.Close()
		expect("closed while held", "abcd")
	})
}
