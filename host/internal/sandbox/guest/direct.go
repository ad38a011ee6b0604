package guest

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

const directExport = "wasible_call"

var errBadPointer = errors.New("gave the host a pointer outside its memory")

type directABI struct {
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
}

func compileDirect(ctx context.Context, wasm []byte, config wazero.RuntimeConfig) (abi, error) {
	compiled, err := compileImporting(ctx, wasm, config, func(wazero.HostModuleBuilder) {})
	if err != nil {
		return nil, err
	}
	return compiled, nil
}

// compileImporting lets more add to the functions of the direct ABI.
func compileImporting(ctx context.Context, wasm []byte, config wazero.RuntimeConfig, more func(wazero.HostModuleBuilder)) (*directABI, error) {
	runtime := wazero.NewRuntimeWithConfig(ctx, config)
	compiled, err := runtime.CompileModule(ctx, wasm)
	if err != nil {
		return nil, err
	}
	const i32, i64 = api.ValueTypeI32, api.ValueTypeI64
	entry := compiled.ExportedFunctions()[directExport]
	if entry == nil || !slices.Equal(entry.ParamTypes(), []api.ValueType{i32}) || !slices.Equal(entry.ResultTypes(), []api.ValueType{i64}) {
		return nil, errors.New(directExport + " must be a function that takes an i32 and returns an i64")
	}
	if compiled.ExportedMemories()["memory"] == nil {
		return nil, errors.New("the module must export its memory as \"memory\"")
	}
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, runtime); err != nil {
		return nil, err
	}
	imports := runtime.NewHostModuleBuilder("wasible")
	more(imports)
	_, err = imports.
		NewFunctionBuilder().WithGoModuleFunction(api.GoModuleFunc(directRead), []api.ValueType{i32, i32}, nil).Export("read").
		NewFunctionBuilder().WithGoModuleFunction(api.GoModuleFunc(directCall), []api.ValueType{i32, i32}, []api.ValueType{i32}).Export("call").
		Instantiate(ctx)
	return &directABI{runtime, compiled}, err
}

func directRead(ctx context.Context, m api.Module, stack []uint64) {
	c := callIn(ctx)
	size := min(uint64(api.DecodeU32(stack[1])), uint64(len(c.pending)))
	if !m.Memory().Write(api.DecodeU32(stack[0]), c.pending[:size]) {
		c.abort(errBadPointer)
	}
	c.pending = c.pending[size:]
}

func directCall(ctx context.Context, m api.Module, stack []uint64) {
	c := callIn(ctx)
	c.pending = c.exchange(view(c, m, api.DecodeU32(stack[0]), api.DecodeU32(stack[1])))
	stack[0] = uint64(len(c.pending))
}

// view returns part of the guest's memory without copying it.
func view(c *call, m api.Module, pointer, size uint32) []byte {
	data, ok := m.Memory().Read(pointer, size)
	if !ok {
		c.abort(errBadPointer)
	}
	c.admit(uint64(size))
	return data
}

type directModule struct {
	api.Module
	entry, step api.Function
	stack       [1]uint64
}

func (d *directABI) instantiate(ctx context.Context, config wazero.ModuleConfig, _ *Instance) (module, error) {
	return d.start(ctx, config.WithStartFunctions("_initialize"))
}

func (d *directABI) start(ctx context.Context, config wazero.ModuleConfig) (module, error) {
	m, err := d.runtime.InstantiateModule(ctx, d.compiled, config)
	if err != nil {
		return nil, err
	}
	return &directModule{Module: m, entry: m.ExportedFunction(directExport), step: m.ExportedFunction(stepExport)}, nil
}

func (m *directModule) call(ctx context.Context, c *call, export string, request []byte) ([]byte, error) {
	entry := m.entry
	if export == stepExport && c.limits == nil {
		entry = m.step
	} else if export != "" {
		return nil, Failure("export is for Extism plugins, and this one uses the direct ABI")
	}
	c.pending, m.stack[0] = request, uint64(len(request))
	if err := entry.CallWithStack(ctx, m.stack[:]); err != nil {
		return nil, err
	}
	return bytes.Clone(view(c, m.Module, uint32(m.stack[0]>>32), uint32(m.stack[0]))), nil
}

func (m *directModule) close() { _ = m.Close(context.Background()) } // it holds no files
