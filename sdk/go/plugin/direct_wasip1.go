//go:build !extism

package plugin

import (
	"runtime"
	"unsafe"
)

//go:wasmimport wasible read
//go:noescape
func hostRead(buffer unsafe.Pointer, size uint32)

//go:wasmimport wasible call
//go:noescape
func hostCall(batch unsafe.Pointer, size uint32) (replySize uint32)

// lastResponse stays alive until the host has read it.
var lastResponse []byte

// sinceYield grows with the work done, so that small calls share the cost of yielding.
var sinceYield int

//go:wasmexport wasible_call
func call(requestSize uint32) uint64 {
	// Nothing else lets the collector's own goroutines run in a reused instance.
	sinceYield += 1<<10 + int(requestSize)
	if sinceYield > 1<<14 {
		sinceYield = 0
		runtime.Gosched()
	}
	lastResponse = Handle(read(requestSize), exchange)
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(lastResponse))))<<32 | uint64(len(lastResponse))
}

func exchange(batch []byte) []byte {
	return read(hostCall(unsafe.Pointer(unsafe.SliceData(batch)), uint32(len(batch))))
}

func read(size uint32) []byte {
	message := make([]byte, size)
	hostRead(unsafe.Pointer(unsafe.SliceData(message)), size)
	return message
}
