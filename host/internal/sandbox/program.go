package sandbox

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/profile"
	"github.com/wasible/wasible/host/internal/sandbox/guest"
)

// A program is one .wasm file or interpreted plugin: compiled once, on first use, with its idle instances.
type program struct {
	digest   string       // of an outside .wasm file
	confined catalog.Code // the same file, to be run within limits
	command  bool         // it is a plain WASI program
	limits   Limits
	start    func()
	ready    chan struct{}
	compiled *guest.Program
	shared   atomic.Pointer[guest.Shared] // serves the modules of a pack that can park them
	err      error

	// Functions have their own instances: those of modules wait for hosts, and grow large.
	modules, functions pool
	// turns admits as many functions that never wait as can really run at once.
	turns chan struct{}
}

func newProgram(limits Limits, compile func() (*guest.Program, error)) *program {
	p := &program{limits: limits, ready: make(chan struct{}), turns: make(chan struct{}, runtime.GOMAXPROCS(0))}
	p.start = sync.OnceFunc(func() {
		go func() {
			defer close(p.ready)
			if p.compiled, p.err = compile(); p.err == nil {
				p.shared.Store(p.compiled.Share())
			}
		}()
	})
	return p
}

func (s *Sandbox) wasmProgram(code catalog.Code) *program {
	var limits *guest.Limits
	p := newProgram(s.options.Limits, func() (*guest.Program, error) {
		wasm, err := code.Read()
		if err != nil {
			return nil, err
		}
		return guest.Compile(wasm, limits, s.options.CacheDir)
	})
	p.digest, p.confined = code.Digest, code
	p.confined.Trust, p.confined.Digest = catalog.Confined, cmp.Or(code.Digest, "the pack "+code.Manifest.Name)
	if code.Trust.IsLimited() {
		wasm, _ := code.Read() // Load reports an error
		limits, p.functions.bounded, p.command = new(p.limits.forGuest()), true, guest.IsCommand(wasm)
	}
	return p
}

// How many hosts keep their instance of an outside plugin between calls. Hosts
// take turns, so with more hosts than that nearly every call makes a new one.
const (
	idleOutside      = 64
	idleSmallOutside = 1024
	smallInstance    = 2 << 20 // bytes, mostly a stack that is never touched
)

// Preload starts compiling in the background.
func (p *program) Preload() { p.start() }

// Load waits until the program is compiled, and says why it cannot be.
func (p *program) Load(ctx context.Context) error {
	select {
	case <-p.ready:
		return p.err
	default:
	}
	defer profile.Begin(ctx, profile.Loading).End()
	p.start()
	select {
	case <-p.ready:
		return p.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (p *program) drain() {
	p.modules.drain()
	p.functions.drain()
	if shared := p.shared.Load(); shared != nil {
		shared.Discard()
	}
}

// A pool holds idle instances, each for the use of one owner.
type pool struct {
	mu      sync.Mutex
	idle    []idleInstance
	bounded bool
}

type idleInstance struct {
	owner    string
	instance *guest.Instance
}

func (p *pool) take(owner string, compiled *guest.Program) *guest.Instance {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, idle := range slices.Backward(p.idle) {
		if idle.owner == owner {
			p.idle = slices.Delete(p.idle, i, i+1)
			return idle.instance
		}
	}
	return compiled.NewInstance()
}

func (p *pool) put(owner string, instance *guest.Instance) {
	p.mu.Lock()
	defer p.mu.Unlock()
	capacity := idleOutside
	if instance.Size() <= smallInstance {
		capacity = idleSmallOutside
	}
	for p.bounded && len(p.idle) >= capacity {
		p.idle[0].instance.Close()
		p.idle = slices.Delete(p.idle, 0, 1)
	}
	p.idle = append(p.idle, idleInstance{owner, instance})
}

func (p *pool) drain() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, idle := range p.idle {
		idle.instance.Close()
	}
	p.idle = nil
}
