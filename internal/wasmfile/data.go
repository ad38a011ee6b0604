package wasmfile

import "errors"

// A Segment is data for a fixed place in the first memory.
type Segment struct {
	Head    []byte // says where it goes, as in the file
	Address uint64
	Data    []byte
}

// Segments reads a data section.
func Segments(r *Reader) []Segment {
	segments := make([]Segment, r.Count())
	for i := range segments {
		start := r.Rest
		kind, op, address, last := r.Byte(), r.Byte(), r.Number(), r.Byte()
		if kind != 0 || op != opI32Const || last != opEnd {
			r.Fail(errors.New("a data segment has no fixed address"))
		}
		head := start[:len(start)-len(r.Rest)]
		segments[i] = Segment{head, address, r.Sized()}
	}
	return segments
}

// SplitData returns a module without its data section, and the contents of that.
func SplitData(wasm []byte) (module, data []byte, err error) {
	module, err = Rewrite(wasm, func(id byte, section *Reader) []byte {
		if id == Data {
			data = section.Rest
		}
		if id == Data || id == DataCount {
			return nil
		}
		return section.Rest
	})
	return module, data, err
}
