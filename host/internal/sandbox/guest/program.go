// Package guest runs WebAssembly plugins on wazero, through any ABI and
// within limits. It passes messages as bytes and knows nothing of their meaning.
//
//   - program.go, engine.go, harden.go, trial.go: compiling a plugin. cache.go and outline.go keep the result.
//   - instance.go, memory.go, shared.go: an instance, and sharing one among tasks.
//   - call.go, direct.go, extism.go, command.go: one call, and the three ABIs. exports.go tells them apart.
//   - interpreter.go: a trusted guest that runs untrusted programs, from images of its memory. rewind.go uses a memory again.
package guest

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
)

// Limits bound one call of a plugin that is not trusted.
type Limits struct {
	Memory int           // bytes of linear memory
	Time   time.Duration // in the guest; waiting for the host does not count
	Output int           // bytes in one message, and in all that it logs and prints
}

// Program is a compiled plugin. It is safe for concurrent use.
type Program struct {
	limits *Limits
	abi    abi
	// These are of a program that an interpreter runs.
	image   *Image
	library Library
	spares  *spares
}

// An abi makes instances of a compiled module.
type abi interface {
	instantiate(ctx context.Context, config wazero.ModuleConfig, owner *Instance) (module, error)
}

type module interface {
	// call runs an export, or the ABI's own entry point if export is "".
	call(ctx context.Context, c *call, export string, request []byte) ([]byte, error)
	close()
}

// Compile prepares a plugin, through a disk cache unless cacheDir is "". With
// nil limits the plugin is trusted: it must use the direct ABI, and it runs
// several times faster because nothing can interrupt it.
func Compile(wasm []byte, limits *Limits, cacheDir string) (*Program, error) {
	if !runsNativeCode() {
		cacheDir = ""
	}
	compile := compileTrusted
	if limits != nil {
		var err error
		if wasm, err = harden(wasm); err != nil {
			return nil, err
		}
		compile = compileHardened
	}
	compiled, err := throughCache(cacheDir, wasm, limits == nil, compile)
	if err != nil {
		return nil, err
	}
	return &Program{limits: limits, abi: compiled}, nil
}

func compileTrusted(wasm []byte, dir string) (abi, error) {
	return compileWith(compileDirect, engineConfig(), runtime.GOMAXPROCS(0), wasm, dir)
}

func compileHardened(wasm []byte, dir string) (abi, error) {
	const workers = 4 // each has memory of its own, and a plugin must fit its limit on any machine
	compile := compileExtism
	switch shape := shapeOf(wasm); {
	case shape.isDirect():
		compile = compileDirect
	case shape.isCommand():
		compile = compileCommand
	}
	return compileWith(compile, engineConfig().WithCloseOnContextDone(true), min(workers, runtime.GOMAXPROCS(0)), wasm, dir)
}

func engineConfig() wazero.RuntimeConfig {
	if !runsNativeCode() {
		return wazero.NewRuntimeConfigInterpreter().WithDebugInfoEnabled(false)
	}
	return wazero.NewRuntimeConfigCompiler().WithDebugInfoEnabled(false)
}

func compileWith(
	compile func(context.Context, []byte, wazero.RuntimeConfig) (abi, error), config wazero.RuntimeConfig, workers int, wasm []byte, dir string,
) (_ abi, err error) {
	defer contain(&err)
	if dir != "" {
		cache, err := wazero.NewCompilationCacheWithDir(dir)
		if err != nil {
			return nil, err
		}
		config = config.WithCompilationCache(cache)
	}
	return compile(experimental.WithCompilationWorkers(context.Background(), workers), wasm, config)
}

// contain turns a panic of the runtime over a strange module into an error.
func contain(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}
