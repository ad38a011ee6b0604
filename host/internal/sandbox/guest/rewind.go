package guest

import (
	"encoding/binary"
	"os"
	"runtime"
	"slices"
	"sync"
	"unsafe"
)

// Faulting in the pages that a small task writes costs a third of its time. So a memory is
// set back to its image, which copies only those pages, and serves the program's next instance.
const (
	sparesKept    = 32
	mostRewound   = 8 << 20 // bytes; a memory that has changed more is given back to the system
	pagemapEntry  = 8
	pagePresent   = 1 << 63
	pageSwapped   = 1 << 62
	pageOfTheFile = 1 << 61
)

// pagemap says of each page whether it is still the file's. Only Linux has it.
var pagemap = sync.OnceValues(func() (*os.File, error) { return os.Open("/proc/self/pagemap") })

// rewind makes the space hold the image and then zeros, or reports that it has not.
func (s *space) rewind(image *Image) bool {
	pages, err := pagemap()
	original := image.view()
	defer runtime.KeepAlive(image)
	if err != nil || original == nil || s.usable < image.bytes || s.usable-image.bytes > mostRewound {
		return false
	}
	size := os.Getpagesize()
	entries := make([]byte, int(s.usable)/size*pagemapEntry)
	if _, err := pages.ReadAt(entries, int64(uintptr(unsafe.Pointer(&s.all[0])))/int64(size)*pagemapEntry); err != nil {
		return false
	}
	rewound := 0
	for at := 0; len(entries) > 0 && rewound <= mostRewound; at, entries = at+size, entries[pagemapEntry:] {
		if entry := binary.NativeEndian.Uint64(entries); entry&(pagePresent|pageSwapped) == 0 || entry&pageOfTheFile != 0 {
			continue
		}
		if rewound += size; at < len(original) {
			copy(s.all[at:at+size], original[at:])
		} else {
			clear(s.all[at : at+size])
		}
	}
	// Every instance writes something. A kernel that says otherwise does not tell.
	return rewound > 0 && rewound <= mostRewound
}

// spares are the rewound memories of an interpreter's programs, oldest first. Nil has none.
type spares struct {
	mu   sync.Mutex
	kept []spare
}

type spare struct {
	program *Program
	space   *space
}

func (s *spares) take(program *Program) *space {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, spare := range slices.Backward(s.kept) {
		if spare.program == program {
			s.kept = slices.Delete(s.kept, i, i+1)
			return spare.space
		}
	}
	return nil
}

func (s *spares) put(program *Program, space *space) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.kept) == sparesKept {
		s.kept[0].space.unmap()
		s.kept = slices.Delete(s.kept, 0, 1)
	}
	s.kept = append(s.kept, spare{program, space})
}

func (s *spares) drain() {
	for _, spare := range s.kept {
		spare.space.unmap()
	}
}
