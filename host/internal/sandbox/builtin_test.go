package sandbox

import (
	"strconv"
	"testing"

	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func builtins(tb testing.TB, cache string) *Sandbox {
	tb.Helper()
	s, err := New(Options{ProjectDir: "testdata", CacheDir: cache})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(s.Close)
	return s
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		builtins(b, "")
	}
}

func BenchmarkLoadCoreFromCache(b *testing.B) {
	load := func() {
		if err := builtins(b, scratch).Module("ping").Compile(b.Context()); err != nil {
			b.Fatal(err)
		}
	}
	load()
	for b.Loop() {
		load()
	}
}

func BenchmarkModule(b *testing.B) {
	ping := builtins(b, scratch).Module("ping")
	for _, instances := range []string{"pooled", "new"} {
		b.Run(instances, func(b *testing.B) {
			if err := ping.Compile(b.Context()); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				if result, err := ping.Run(b.Context(), Task{Target: &countingTarget{}}); err != nil || result.At("ping") != "pong" {
					b.Fatal(value.Repr(result), err)
				}
				if instances == "new" {
					ping.program.modules.drain()
				}
			}
		})
	}
}

func BenchmarkFilter(b *testing.B) {
	ternary := builtins(b, scratch).Function(protocol.KindFilter, "ternary")
	for name, distinct := range map[string]int{"memoised": 1, "fresh": 1 << 30} {
		b.Run(name, func(b *testing.B) {
			if err := ternary.Compile(b.Context()); err != nil {
				b.Fatal(err)
			}
			for i := 0; b.Loop(); i++ {
				want := strconv.Itoa(i % distinct)
				if got, err := ternary.Call(b.Context(), Caller{}, []value.Value{true, want, "no"}, nil); err != nil || got != want {
					b.Fatal(got, err)
				}
			}
		})
	}
}
