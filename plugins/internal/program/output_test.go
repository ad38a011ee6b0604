package program

import (
	"testing"
	"time"

	"github.com/wasible/wasible/sdk/value"
)

func TestTiming(t *testing.T) {
	start := time.Date(2026, 1, 2, 3, 4, 5, 6000, time.UTC)
	got := value.Repr(Timing(start, start.Add(time.Hour+63*time.Second+7489*time.Microsecond)))
	if want := "{'start': '2026-01-02 03:04:05.000006', 'end': '2026-01-02 04:05:08.007495', 'delta': '1:01:03.007489'}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
