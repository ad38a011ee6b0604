package scaffold

import (
	"fmt"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// BenchmarkOutsideFilter times the filter that plugin new makes, as hosts take turns with it.
func BenchmarkOutsideFilter(b *testing.B) {
	for _, lang := range Languages() {
		b.Run(lang, func(b *testing.B) {
			needToolchain(b, lang)
			dir := filepath.Join(b.TempDir(), "small")
			must(New(dir, lang, protocol.KindFilter))
			filter := newStage(b, build(b, dir)).Find(protocol.KindFilter, "small")
			for _, hosts := range []int{1, 500} {
				b.Run(fmt.Sprint("hosts=", hosts), func(b *testing.B) {
					call := func(i int) {
						must(filter.Call(b.Context(), catalog.Caller{Host: strconv.Itoa(i % hosts)}, []value.Value{strconv.Itoa(i)}, nil))
					}
					for i := range hosts {
						call(i)
					}
					for i := hosts; b.Loop(); i++ {
						call(i)
					}
				})
			}
		})
	}
}
