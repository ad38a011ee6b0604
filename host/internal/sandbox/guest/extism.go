package guest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"sync/atomic"

	extism "github.com/extism/go-sdk"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
)

const extismExport = "wasible_run"

type extismABI struct{ compiled *extism.CompiledPlugin }

func compileExtism(ctx context.Context, wasm []byte, config wazero.RuntimeConfig) (abi, error) {
	// With this set, Extism would send a guest's output past all redaction.
	if err := os.Unsetenv("EXTISM_ENABLE_WASI_OUTPUT"); err != nil {
		return nil, err
	}
	extism.SetLogLevel(extism.LogLevelInfo)
	block := []extism.ValueType{extism.ValueTypePTR}
	// No allowed hosts and no allowed paths: Extism's own HTTP and files stay shut.
	compiled, err := extism.NewCompiledPlugin(ctx,
		extism.Manifest{Wasm: []extism.Wasm{extism.WasmData{Data: wasm}}},
		extism.PluginConfig{RuntimeConfig: config, EnableWasi: true},
		[]extism.HostFunction{extism.NewHostFunctionWithStack("wasible_host", extismCall, block, block)})
	return &extismABI{compiled}, err
}

func extismCall(ctx context.Context, p *extism.CurrentPlugin, stack []uint64) {
	c := callIn(ctx)
	batch, err := p.ReadBytes(stack[0])
	if err != nil || len(batch) == 0 {
		c.abort(errBadPointer)
	}
	c.admit(uint64(len(batch)))
	if stack[0], err = p.WriteBytes(c.exchange(batch)); err != nil {
		c.abort(fmt.Errorf("has no room for the host's reply: %w", err))
	}
}

type extismModule struct {
	plugin *extism.Plugin
	closed *atomic.Bool
}

func (e *extismABI) instantiate(ctx context.Context, config wazero.ModuleConfig, owner *Instance) (module, error) {
	closed := &atomic.Bool{}
	ctx = experimental.WithCloseNotifier(ctx, experimental.CloseNotifyFunc(func(context.Context, uint32) { closed.Store(true) }))
	plugin, err := e.compiled.Instance(ctx, extism.PluginInstanceConfig{ModuleConfig: config})
	if err != nil {
		return nil, err
	}
	plugin.SetLogger(func(level extism.LogLevel, text string) {
		if level >= extism.LogLevelInfo {
			owner.current.log(text)
		}
	})
	return extismModule{plugin, closed}, nil
}

func (m extismModule) call(ctx context.Context, c *call, export string, request []byte) ([]byte, error) {
	export = cmp.Or(export, extismExport)
	if !m.plugin.FunctionExists(export) {
		return nil, Failure("the plugin has no export named " + export)
	}
	clear(m.plugin.Var) // or a value would depend on how often a template had been rendered
	status, output, err := m.plugin.CallWithContext(ctx, export, request)
	if err != nil {
		// A trap and an error that the guest set come back alike.
		if text := m.plugin.GetErrorWithContext(ctx); text == err.Error() {
			c.admit(uint64(len(text)))
			return nil, Failure(text)
		}
		return nil, err
	}
	if status != 0 {
		return nil, fmt.Errorf("%s ended with status %d", export, int32(status))
	}
	// Extism reports a guest that left through exit(0) as a success.
	if m.closed.Load() {
		return nil, fmt.Errorf("%s called exit", export)
	}
	c.admit(uint64(len(output)))
	return output, nil
}

func (m extismModule) close() { _ = m.plugin.Close(context.Background()) } // it holds no files
