// Package sandbox finds plugins and runs them. Everything that a plugin does
// outside its own memory passes the gate here: grant, check mode and audit log.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/plugins"
	"github.com/wasible/wasible/sdk/value"
)

// Options configure a Sandbox. All are optional.
type Options struct {
	// ProjectDir is the operator's own folder, which holds wasible.lock.
	ProjectDir string
	// Lock stands in for the project's lock.
	Lock *lock.File
	// Pool reaches the controller's own files and programs. Without it and Machine, a plugin cannot.
	Pool target.Pool
	// Audit takes one JSON line for each operation that a plugin asks for.
	Audit io.Writer
	// Redact removes the run's secrets from text that is bound for Audit.
	Redact func(text string) string
	// Warn takes warnings that belong to no task's result.
	Warn func(message string)
	// Log takes what plugins log and print.
	Log func(host, plugin, text string)
	// Native reports whether the host itself has a module, filter, test or lookup
	// of this name. Like a built-in, it can be shadowed only with approval, and a module not at all.
	Native func(kind, name string) bool

	// CacheDir holds compiled code. The default is $WASIBLE_CACHE_DIR, or else wasible in the user's cache folder.
	CacheDir string
	// Packs stands in for the embedded packs.
	Packs fs.FS
	// Machine stands in for the controller's own files and programs.
	Machine target.Target
	Limits  Limits
}

// Limits bound one task or call of an outside plugin. A zero field takes its default.
type Limits struct {
	Memory     int           // bytes
	GuestTime  time.Duration // not counting waits for the host
	Output     int           // bytes in a message either way, and in all that it logs
	Operations int
	Sleep      time.Duration // in all its sleep operations
}

func (l Limits) withDefaults() Limits {
	return Limits{
		Memory: cmp.Or(l.Memory, 256<<20), GuestTime: cmp.Or(l.GuestTime, 10*time.Second), Output: cmp.Or(l.Output, 16<<20),
		Operations: cmp.Or(l.Operations, 10000), Sleep: cmp.Or(l.Sleep, 10*time.Minute),
	}
}

// Controller is what the engine does for one task or template.
type Controller interface {
	// FindFile returns the path of the project's file or folder that a task calls name. Folder is "files" or "templates".
	FindFile(folder, name string) (string, error)
	// ReadFile returns a file decrypted. It is asked only for vaults.
	ReadFile(path string) ([]byte, error)
	// Render renders the template file at path, as the task's options say (trim_blocks, newline_sequence ...).
	Render(ctx context.Context, path string, options *value.Dict) ([]byte, error)
	// Var returns a variable, rendered. An empty host is the task's own.
	Var(host, name string) (v value.Value, found bool, err error)
}

// Sandbox holds the plugins of one run. It is safe for concurrent use.
type Sandbox struct {
	options Options
	lock    *lock.File
	memo    memo
	audit   sync.Mutex

	mu       sync.RWMutex
	programs []*program
	builtin  map[lock.Entry]*Definition // by every name
	outside  map[lock.Entry]*Definition
	folders  map[string]error
}

// New reads the lock and the manifests of the built-in packs. It compiles nothing.
func New(options Options) (*Sandbox, error) {
	options.Limits = options.Limits.withDefaults()
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	if options.Packs == nil {
		options.Packs = plugins.Packs()
	}
	if options.CacheDir = cmp.Or(options.CacheDir, os.Getenv("WASIBLE_CACHE_DIR")); options.CacheDir == "" {
		if dir, err := os.UserCacheDir(); err == nil {
			options.CacheDir = filepath.Join(dir, "wasible")
		}
	}
	s := &Sandbox{
		options: options, lock: options.Lock,
		builtin: map[lock.Entry]*Definition{}, outside: map[lock.Entry]*Definition{}, folders: map[string]error{},
	}
	if s.lock == nil {
		var err error
		if s.lock, err = lock.Load(options.ProjectDir); errors.Is(err, lock.ErrWorldWritable) {
			options.Warn(err.Error())
			s.lock = &lock.File{}
		} else if err != nil {
			return nil, err
		}
	}
	if err := s.addPacks(); err != nil {
		return nil, err
	}
	return s, nil
}

// Close frees the idle instances.
func (s *Sandbox) Close() {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, p := range s.programs {
		p.drain()
	}
}
