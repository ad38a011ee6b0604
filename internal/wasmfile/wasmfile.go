// Package wasmfile rewrites the sections of a WebAssembly module.
package wasmfile

import (
	"encoding/binary"
	"errors"
	"slices"
)

// The ids of sections.
const (
	Custom    = 0
	Import    = 2
	Table     = 4
	Global    = 6
	Export    = 7
	Start     = 8
	Code      = 10
	Data      = 11
	DataCount = 12
)

// ErrCorrupt says that a module is not well formed.
var ErrCorrupt = errors.New("the WebAssembly module is cut short or corrupt")

// Rewrite returns a module in which each section has the contents that edit
// returns for it. Nil leaves a section out.
func Rewrite(wasm []byte, edit func(id byte, section *Reader) []byte) ([]byte, error) {
	in := &Reader{Rest: wasm}
	out := slices.Clone(in.take(8))
	for len(in.Rest) > 0 && in.Err == nil {
		id, section := in.Byte(), &Reader{Rest: in.Sized()}
		if contents := edit(id, section); contents != nil {
			out = AppendSized(append(out, id), contents)
		}
		in.Fail(section.Err)
	}
	return out, in.Err
}

// AppendSized appends the parts after their total size.
func AppendSized(out []byte, parts ...[]byte) []byte {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	out = binary.AppendUvarint(out, uint64(size))
	for _, part := range parts {
		out = append(out, part...)
	}
	return out
}

// Reader reads a section. It keeps its first error.
type Reader struct {
	Rest []byte
	Err  error
}

// Fail records err, unless there already is an error.
func (r *Reader) Fail(err error) {
	if r.Err == nil {
		r.Err = err
	}
}

func (r *Reader) take(size uint64) []byte {
	if size > uint64(len(r.Rest)) {
		r.Fail(ErrCorrupt)
		return nil
	}
	taken := r.Rest[:size]
	r.Rest = r.Rest[size:]
	return taken
}

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if b := r.take(1); b != nil {
		return b[0]
	}
	return 0
}

// Number reads a number that is not negative.
func (r *Reader) Number() uint64 {
	n, width := binary.Uvarint(r.Rest)
	if width <= 0 || width > binary.MaxVarintLen32 {
		r.Fail(ErrCorrupt)
		return 0
	}
	r.Rest = r.Rest[width:]
	return n
}

// Count reads the length of a vector, whose items take at least a byte each.
func (r *Reader) Count() uint64 {
	n := r.Number()
	if n > uint64(len(r.Rest)) {
		r.Fail(ErrCorrupt)
		return 0
	}
	return n
}

// Sized reads a size and then that many bytes.
func (r *Reader) Sized() []byte { return r.take(r.Number()) }
