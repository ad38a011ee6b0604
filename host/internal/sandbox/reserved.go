package sandbox

import (
	"os"
	"slices"
	"sync"

	"github.com/wasible/wasible/internal/searchpath"
)

// places are files and folders on the controller. Links are followed when asking, since they may change.
type places struct {
	mu    sync.Mutex
	paths []string
}

func (p *places) add(paths []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, path := range paths {
		if path != "" && !slices.Contains(p.paths, path) {
			p.paths = append(p.paths, path)
		}
	}
}

// holding returns the place that a file is at or below, or "".
func (p *places) holding(file string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	file = searchpath.Real(file)
	for _, path := range p.paths {
		if _, holds := below(searchpath.Real(path), file); holds || isSameFile(path, file) {
			return path
		}
	}
	return ""
}

func isSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// Reserve keeps outside plugins from saving at or below what the run was given to read or write.
func (s *Sandbox) Reserve(paths ...string) { s.reserved.add(paths) }

// Withhold is Reserve for files of keys and passwords, which they may not read either.
func (s *Sandbox) Withhold(paths ...string) {
	s.reserved.add(paths)
	s.withheld.add(paths)
}
