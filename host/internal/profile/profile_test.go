package profile

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wasible/wasible/sdk/value"
)

func TestAnInnerActivityStopsTheOuterClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := New()
		for range 2 {
			ctx, stop := p.Task(t.Context(), value.Pos{File: "site.yml", Line: 3}, "Write")
			module := Begin(ctx, Guests)
			time.Sleep(time.Second)
			template := Begin(ctx, Templates)
			time.Sleep(2 * time.Second)
			template.End()
			wait := Begin(ctx, Hosts)
			CountTrip(ctx)
			CountTrip(Untimed(ctx))
			time.Sleep(4 * time.Second)
			wait.End()
			time.Sleep(8 * time.Second)
			module.End()
			time.Sleep(16 * time.Second)
			stop()
		}
		const figures = "8.000 18.000 4.000 0.000 32.000 2 2 "
		want := figures + "Write (site.yml:3) " + figures + "all tasks"
		if got := strings.Join(strings.Fields(p.String()), " "); !strings.HasSuffix(got, want) {
			t.Errorf("got %s\nwant %s", got, want)
		}
	})
}

func TestLoadingIsCountedWithoutAProfile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := (*Profile)(nil).Task(t.Context(), value.Pos{}, "Write")
		for _, activity := range []Activity{Loading, Hosts, Loading} {
			span := Begin(ctx, activity)
			time.Sleep(time.Second)
			span.End()
		}
		if got := stop(); got != 2*time.Second {
			t.Errorf("loading took %v", got)
		}
	})
}
