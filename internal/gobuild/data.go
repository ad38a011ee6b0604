package gobuild

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/wasible/wasible/internal/wasmfile"
)

const widestGap = 4096

// joinData joins neighbouring data segments. Go's linker starts a new one after
// every few zeros, and placing those thousands is most of an instance's cost.
func joinData(wasm []byte) ([]byte, error) {
	return wasmfile.Rewrite(wasm, func(id byte, section *wasmfile.Reader) []byte {
		if id != wasmfile.Data {
			return section.Rest
		}
		segments := join(wasmfile.Segments(section))
		out := binary.AppendUvarint(nil, uint64(len(segments)))
		for _, s := range segments {
			out = wasmfile.AppendSized(append(out, s.Head...), s.Data)
		}
		return out
	})
}

func join(segments []wasmfile.Segment) []wasmfile.Segment {
	slices.SortFunc(segments, func(a, b wasmfile.Segment) int { return cmp.Compare(a.Address, b.Address) })
	var joined []wasmfile.Segment
	var end uint64
	for _, next := range segments {
		if len(joined) == 0 || next.Address-end > widestGap {
			joined, end = append(joined, wasmfile.Segment{Head: next.Head, Address: next.Address}), next.Address
		}
		s := &joined[len(joined)-1]
		s.Data = append(append(s.Data, make([]byte, next.Address-end)...), next.Data...)
		end = s.Address + uint64(len(s.Data))
	}
	return joined
}
