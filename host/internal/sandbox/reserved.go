package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/internal/shlex"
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

func (p *places) absolute() (paths []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, path := range p.paths {
		if path, err := filepath.Abs(path); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

func isSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// Reserve keeps outside plugins from saving at or below what the run was given to read or write.
func (s *Sandbox) Reserve(paths ...string) { s.reserved.add(paths) }

// Withhold is Reserve for files of keys and passwords, and the audit log, which they may not read or change in any way.
func (s *Sandbox) Withhold(paths ...string) {
	s.reserved.add(paths)
	s.withheld.add(paths)
}

// WithholdSSHFiles withholds each file that some options of ssh name. A configuration can run a command.
func (s *Sandbox) WithholdSSHFiles(options string) {
	words, _ := shlex.Split(options) // malformed ones open nothing
	for _, word := range words {
		word = strings.TrimPrefix(strings.TrimPrefix(word[strings.LastIndexAny(word, "= ")+1:], "-F"), "-i")
		if info, err := os.Stat(config.AbsPath(word)); word != "" && err == nil && info.Mode().IsRegular() {
			s.Withhold(config.AbsPath(word))
		}
	}
}
