// Package sandbox runs WebAssembly plugins for package catalog. Everything that a plugin
// does outside its own memory passes the gate here: grant, check mode and audit log.
//
//   - sandbox.go, program.go: one program for each .wasm file, compiled once, with its idle instances.
//   - module.go, options.go, handover.go, result.go: a task's way through a module.
//   - bind.go: which of the operator's words fill a grant.
//   - function.go, memo.go: calls of filters, tests and lookups.
//   - invoke.go, forms.go: one request to a guest, and its response.
//   - gate.go, batch.go, stream.go, audit.go: the operations that a guest asks for, and their way to a target.
//   - serve.go, play.go, source.go, save.go, template.go: the operations that the controller answers itself.
//   - calls.go: those with which one plugin calls another.
//   - limits.go, passwords.go, project.go, trusted.go, reserved.go: what an outside plugin may not spend, learn or plant, whatever its grant.
//
// Package grant decides what is allowed, and package guest wraps wazero.
package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/wasible/wasible/host/internal/audit"
	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/sandbox/guest"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/value"
)

// Options configure a Sandbox. All are optional.
type Options struct {
	// Pool reaches the controller's own files and programs. Without it and Machine, a plugin cannot.
	Pool target.Pool
	// Audit takes a line for each operation that a plugin asks for.
	Audit *audit.Log
	// Redact removes the run's secrets from text that is bound for Audit.
	Redact func(text string) string
	// Warn takes warnings that belong to no task's result.
	Warn func(message string)
	// Log takes what plugins log and print.
	Log func(host, plugin, text string)
	// Show takes the lines that a plugin may put in the output, each from a level of verbosity on.
	Show func(text string, verbosity int)
	// Setting returns a setting by the name in a setting operation, unless it is a password, and the file that it is from.
	Setting func(name string) (v value.Value, file string, found bool)
	// Watch sees each operation, and each fact that is set, once its outcome is known.
	Watch func(Seen)
	// Distrust learns of each file or folder on the controller whose content an outside plugin has chosen.
	Distrust func(path string)

	// CacheDir holds compiled code. The default is $WASIBLE_CACHE_DIR, or else wasible in the user's cache folder.
	CacheDir string
	// Machine stands in for the controller's own files, programs and environment.
	Machine target.Target
	Limits  Limits
}

// Sandbox is the catalog.Runtime of one run. It is safe for concurrent use.
type Sandbox struct {
	options Options
	memo    memo

	reserved, withheld, project places
	keys                        sync.Map // the text of each withheld file that is one

	mu       sync.Mutex
	programs []*program
}

// New returns a sandbox with no code in it yet.
func New(options Options) *Sandbox {
	options.Limits = options.Limits.withDefaults()
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	if options.Distrust == nil {
		options.Distrust = func(string) {}
	}
	options.CacheDir = cmp.Or(options.CacheDir, os.Getenv("WASIBLE_CACHE_DIR"))
	if dir, err := os.UserCacheDir(); err == nil && options.CacheDir == "" {
		options.CacheDir = filepath.Join(dir, "wasible")
	}
	return &Sandbox{options: options}
}

// CacheDir is where compiled code is kept, or "".
func (s *Sandbox) CacheDir() string { return s.options.CacheDir }

// A runner runs the modules and functions of one program.
type runner struct {
	sandbox *Sandbox
	catalog *catalog.Catalog
	program *program
}

// Open returns the runner of a .wasm file. It compiles nothing.
func (s *Sandbox) Open(code catalog.Code, c *catalog.Catalog) catalog.Runner {
	return s.runnerOf(s.programOf(code), c)
}

// OpenInterpreted is Open for an outside plugin that an interpreter runs. prepare is called once, when the plugin is first needed.
func (s *Sandbox) OpenInterpreted(limits Limits, prepare func(guest.Limits) (*guest.Program, error), c *catalog.Catalog) catalog.Runner {
	limits = limits.withDefaults()
	p := newProgram(limits, func() (*guest.Program, error) { return prepare(limits.forGuest()) })
	p.functions.bounded = true
	s.mu.Lock()
	defer s.mu.Unlock()
	s.programs = append(s.programs, p)
	return s.runnerOf(p, c)
}

func (s *Sandbox) runnerOf(p *program, c *catalog.Catalog) catalog.Runner {
	r := &runner{sandbox: s, catalog: c, program: p}
	return catalog.Runner{Module: r, Function: r, Lookup: r, Loader: p}
}

// programOf has a file compiled once, though the lock and a folder may both lead to it.
func (s *Sandbox) programOf(code catalog.Code) *program {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.programs, func(p *program) bool { return p.digest == code.Digest }); i >= 0 && code.Digest != "" {
		return s.programs[i]
	}
	p := s.wasmProgram(code)
	s.programs = append(s.programs, p)
	return p
}

// Close frees the idle instances.
func (s *Sandbox) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.programs {
		p.drain()
	}
}
