package gobuild

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/wasible/wasible/internal/wasmfile"
)

const (
	opI32Const = 0x41
	opEnd      = 0x0b
	widestGap  = 4096
)

// joinData joins neighbouring data segments. Go's linker starts a new one after
// every few zeros, and placing those thousands is most of an instance's cost.
func joinData(wasm []byte) ([]byte, error) {
	return wasmfile.Rewrite(wasm, func(id byte, section *wasmfile.Reader) []byte {
		if id != wasmfile.Data {
			return section.Rest
		}
		segments := join(readSegments(section))
		out := binary.AppendUvarint(nil, uint64(len(segments)))
		for _, s := range segments {
			out = wasmfile.AppendSized(append(out, s.head...), s.data)
		}
		return out
	})
}

type segment struct {
	head    []byte // says where it goes
	address uint64
	data    []byte
}

func readSegments(r *wasmfile.Reader) []segment {
	segments := make([]segment, r.Count())
	for i := range segments {
		start := r.Rest
		kind, op, address, last := r.Byte(), r.Byte(), r.Number(), r.Byte()
		if kind != 0 || op != opI32Const || last != opEnd {
			r.Fail(errors.New("the data segments are not as Go's linker writes them"))
		}
		head := start[:len(start)-len(r.Rest)]
		segments[i] = segment{head, address, r.Sized()}
	}
	return segments
}

func join(segments []segment) []segment {
	slices.SortFunc(segments, func(a, b segment) int { return cmp.Compare(a.address, b.address) })
	var joined []segment
	var end uint64
	for _, next := range segments {
		if len(joined) == 0 || next.address-end > widestGap {
			joined, end = append(joined, segment{head: next.head, address: next.address}), next.address
		}
		s := &joined[len(joined)-1]
		s.data = append(append(s.data, make([]byte, next.address-end)...), next.data...)
		end = s.address + uint64(len(s.data))
	}
	return joined
}
