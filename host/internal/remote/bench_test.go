package remote

import (
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/wasible/wasible/sdk/protocol"
)

func onEachSite(b *testing.B, run func(*testing.B, *site)) {
	for _, name := range []string{"local", "ssh", "fallback"} {
		b.Run(name, func(b *testing.B) { run(b, sites[name](b)) })
	}
}

// BenchmarkTask is one converged task: a batch, on a connection that is up.
func BenchmarkTask(b *testing.B) {
	onEachSite(b, func(b *testing.B, s *site) {
		s.write("f", "content")
		for _, task := range []struct {
			name string
			op
		}{
			{"round-trip", op{Op: protocol.OpStat, Path: s.path("missing")}},
			{"stat", op{Op: protocol.OpStat, Path: s.path("f")}},
			{"checksum", op{Op: protocol.OpStat, Path: s.path("f"), Checksum: "sha1"}},
			{"read", op{Op: protocol.OpRead, Path: s.path("f")}},
			{"command", op{Op: protocol.OpExec, Argv: []string{"true"}}},
			{"write", op{Op: protocol.OpWrite, Path: s.path("f"), Data: []byte("content")}},
		} {
			b.Run(task.name, func(b *testing.B) {
				for b.Loop() {
					s.ok(task.op)
				}
			})
		}
	})
}

// BenchmarkCopyGigabyte also reports all the memory that the process has taken from the system.
func BenchmarkCopyGigabyte(b *testing.B) {
	const size = 1 << 30
	onEachSite(b, func(b *testing.B, s *site) {
		upload := Op{Op: op{Op: protocol.OpWrite, Path: s.path("f")}, Size: size, Body: func() (io.ReadCloser, error) {
			return io.NopCloser(io.LimitReader(rand.NewChaCha8([32]byte{}), size)), nil
		}}
		for i, o := range []Op{upload, {Op: op{Op: protocol.OpRead, Path: s.path("f")}, Sink: io.Discard}} {
			b.Run([]string{"up", "down"}[i], func(b *testing.B) {
				b.SetBytes(size)
				for b.Loop() {
					r, err := s.try(o)
					must(b, err)
					equal(b, "size", r[0].Info.Size, size)
				}
				var memory runtime.MemStats
				runtime.ReadMemStats(&memory)
				b.ReportMetric(float64(memory.Sys>>20), "MiB-peak")
			})
		}
	})
}

func BenchmarkTreeOf5000Files(b *testing.B) {
	onEachSite(b, func(b *testing.B, s *site) {
		var writes, checks []op
		for i := range 5000 {
			writes = append(writes, op{Op: protocol.OpWrite, Path: s.path(fmt.Sprint(i)), Data: noise(1000)})
			checks = append(checks, op{Op: protocol.OpStat, Path: s.path(fmt.Sprint(i)), Checksum: "sha1"})
		}
		for i, batch := range [][]op{writes, checks} {
			b.Run([]string{"write", "check"}[i], func(b *testing.B) {
				for b.Loop() {
					equal(b, "size", s.do(batch...)[len(batch)-1].Info.Size, 1000)
				}
			})
		}
	})
}
