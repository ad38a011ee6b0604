package park

import (
	"iter"
	"runtime"
	"unsafe"

	"github.com/wasible/wasible/sdk/go/plugin"
)

//go:wasmimport wasible read
//go:noescape
func hostRead(buffer unsafe.Pointer, size uint32)

// The last byte of what step returns.
const (
	isBatch = iota
	isResponse
)

// A slot serves one task after another, and so keeps the stack that it has grown.
type slot struct {
	input []byte
	next  func() ([]byte, bool)
}

var (
	slots [256]slot
	// output stays alive until the host has read it.
	output []byte
	steps  uint
)

// step takes a request or a reply, followed by the number of a slot, and runs that slot until it has something to say.
//
//go:wasmexport wasible_step
func step(size uint32) uint64 {
	// Nothing else lets the collector's own goroutines run.
	steps++
	if steps%16 == 0 || size > 1<<14 {
		runtime.Gosched()
	}
	message := make([]byte, size)
	hostRead(unsafe.Pointer(unsafe.SliceData(message)), size)
	s := &slots[message[size-1]]
	s.input = message[:size-1]
	if s.next == nil {
		s.next, _ = iter.Pull(s.serve) // it lasts as long as the instance
	}
	output, _ = s.next()
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(output))))<<32 | uint64(len(output))
}

func (s *slot) serve(yield func([]byte) bool) {
	exchange := func(batch []byte) []byte {
		yield(append(batch, isBatch))
		return s.take()
	}
	for yield(append(plugin.Handle(s.take(), exchange), isResponse)) {
	}
}

func (s *slot) take() (input []byte) {
	input, s.input = s.input, nil
	return input
}
