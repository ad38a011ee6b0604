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
	program     *Program
	isMapped    bool // the program's image is in place
	reserved    []*space
}

// A space is the address range of one memory.
type space struct {
	all    []byte
	usable uint64 // the rest is protected
}

func (a *arena) Allocate(_, maximum uint64) experimental.LinearMemory {
	s := a.program.spares.take(a.program)
	if a.isMapped = s != nil; s == nil {
		all, err := unix.Mmap(-1, 0, int(min(maximum, a.limit, math.MaxInt)), unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
		if err != nil {
			return &memory{arena: a} // as under ulimit -v
		}
		s = &space{all: all}
		if image := a.program.image; image != nil && image.bytes <= uint64(len(all)) {
			_, err := unix.MmapPtr(int(image.file.Fd()), 0, unsafe.Pointer(&all[0]), uintptr(image.bytes), unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_FIXED)
			a.isMapped = err == nil
		}
	}
	a.reserved = append(a.reserved, s)
	return &memory{arena: a, space: s}
}

func (a *arena) release() {
	for _, s := range a.reserved {
		if a.isMapped && s.rewind(a.program.image) {
			a.program.spares.put(a.program, s)
		} else {
			s.unmap()
		}
	}
	a.reserved = nil
}

func (s *space) unmap() { _ = unix.Munmap(s.all) } // fails only for what was never mapped

// open makes the first size bytes usable.
func (s *space) open(size uint64) bool {
	if size > s.usable {
		if size > uint64(len(s.all)) || unix.Mprotect(s.all[s.usable:size], unix.PROT_READ|unix.PROT_WRITE) != nil {
			return false
		}
		s.usable = size
	}
	return true
}

type memory struct {
	arena *arena
	space *space // nil if the memory lives in Go's heap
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
	case m.space.open(size):
		m.bytes = m.space.all[:size:size]
	default:
		return nil
	}
	m.arena.used += growth
	return m.bytes
}

// Free leaves the work to release: wazero calls it on a timeout, while the host may still be reading.
func (m *memory) Free() {}
