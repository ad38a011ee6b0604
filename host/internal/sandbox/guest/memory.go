package guest

import (
	"math"
	"unsafe"

	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sys/unix"
)

// An arena holds the linear memories of one instance outside Go's heap, where
// growing copies nothing and a page costs nothing until it is touched.
type arena struct {
	limit, used uint64
	exceeded    bool
	image       *Image // what the memory starts as, if anything
	isMapped    bool   // the image is in place
	reserved    [][]byte
}

func (a *arena) Allocate(_, maximum uint64) experimental.LinearMemory {
	space, err := unix.Mmap(-1, 0, int(min(maximum, a.limit, math.MaxInt)), unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return &memory{arena: a} // as under ulimit -v
	}
	a.reserved = append(a.reserved, space)
	if size := a.image.size(); size > 0 && size <= uint64(len(space)) {
		_, err := unix.MmapPtr(int(a.image.file.Fd()), 0, unsafe.Pointer(&space[0]), uintptr(size), unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_FIXED)
		a.isMapped = err == nil
	}
	return &memory{arena: a, space: space}
}

func (a *arena) release() {
	for _, space := range a.reserved {
		_ = unix.Munmap(space) // fails only for what was never mapped
	}
	a.reserved = nil
}

type memory struct {
	arena *arena
	space []byte // nil if the memory lives in Go's heap
	bytes []byte
}

func (m *memory) Reallocate(size uint64) []byte {
	growth := size - uint64(len(m.bytes))
	if m.arena.used+growth > m.arena.limit {
		m.arena.exceeded = true
		return nil
	}
	switch {
	case m.space == nil:
		m.bytes = append(m.bytes, make([]byte, growth)...)
	case size <= uint64(len(m.space)) && (growth == 0 || unix.Mprotect(m.space[len(m.bytes):size], unix.PROT_READ|unix.PROT_WRITE) == nil):
		m.bytes = m.space[:size:size]
	default:
		return nil
	}
	m.arena.used += growth
	return m.bytes
}

// Free leaves the work to release: wazero calls it on a timeout, while the host may still be reading.
func (m *memory) Free() {}
