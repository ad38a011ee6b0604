// Package guest runs WebAssembly plugins on wazero, through either ABI and
// within limits. It passes messages as bytes and knows nothing of their meaning.
//
//   - program.go, engine.go, harden.go: compiling a plugin. cache.go and outline.go keep the result.
//   - instance.go, memory.go, shared.go: an instance, and sharing one among tasks.
//   - call.go, direct.go, extism.go: one call, and the two ABIs.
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
	config := wazero.NewRuntimeConfigCompiler()
	if !runsNativeCode() {
		config, cacheDir = wazero.NewRuntimeConfigInterpreter(), ""
	}
	config = config.WithDebugInfoEnabled(false)
	compile := compileDirect
	if limits != nil {
		hardened, direct, err := harden(wasm)
		if err != nil {
			return nil, err
		}
		if !direct {
			compile = compileExtism
		}
		wasm, config = hardened, config.WithCloseOnContextDone(true)
	}
	ctx := experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0))
	compiled, err := throughCache(cacheDir, wasm, limits == nil, func(wasm []byte, dir string) (_ abi, err error) {
		defer contain(&err)
		if dir == "" {
			return compile(ctx, wasm, config)
		}
		cache, err := wazero.NewCompilationCacheWithDir(dir)
		if err != nil {
			return nil, err
		}
		return compile(ctx, wasm, config.WithCompilationCache(cache))
	})
	if err != nil {
		return nil, err
	}
	return &Program{limits, compiled}, nil
}

// contain turns a panic of the runtime over a strange module into an error.
func contain(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}
