package guest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"
)

const commandExport = "_start"

const errCommandExport = Failure(`the module is a plain WASI program, so its entries take no "export"`)

// A commandABI runs a plain WASI program. Only WASI is linked, so it has no way to call the host.
type commandABI struct {
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
}

func compileCommand(ctx context.Context, wasm []byte, config wazero.RuntimeConfig) (abi, error) {
	runtime := wazero.NewRuntimeWithConfig(ctx, config)
	compiled, err := runtime.CompileModule(ctx, wasm)
	if err != nil {
		return nil, err
	}
	for _, function := range compiled.ImportedFunctions() {
		if from, name, _ := function.Import(); from != wasi_snapshot_preview1.ModuleName {
			return nil, fmt.Errorf("a plain WASI program can import only WASI preview 1, and this one imports %q from %q", name, from)
		}
	}
	_, err = wasi_snapshot_preview1.Instantiate(ctx, runtime)
	return &commandABI{runtime, compiled}, err
}

// A commandModule serves one call.
type commandModule struct {
	api.Module
	owner  *Instance
	output []byte
}

func (a *commandABI) instantiate(ctx context.Context, config wazero.ModuleConfig, owner *Instance) (_ module, err error) {
	m := &commandModule{owner: owner}
	// Many runtimes expect a name for the program.
	if m.Module, err = a.runtime.InstantiateModule(ctx, a.compiled, config.WithArgs("plugin").WithStdin(m).WithStdout(m)); err != nil {
		return nil, err
	}
	return m, nil
}

// Read is the program's standard input.
func (m *commandModule) Read(buffer []byte) (int, error) {
	c := m.owner.current
	if len(c.pending) == 0 {
		return 0, io.EOF
	}
	n := copy(buffer, c.pending)
	c.pending = c.pending[n:]
	return n, nil
}

// Write is its standard output.
func (m *commandModule) Write(text []byte) (int, error) {
	m.owner.current.admit(uint64(len(m.output) + len(text)))
	m.output = append(m.output, text...)
	return len(text), nil
}

func (m *commandModule) call(ctx context.Context, c *call, export string, request []byte) ([]byte, error) {
	if export != "" {
		return nil, errCommandExport
	}
	c.pending = request
	_, err := m.ExportedFunction(commandExport).Call(ctx)
	exit, exited := errors.AsType[*sys.ExitError](err)
	switch {
	case !exited || ctx.Err() != nil: // wazero also ends a guest that is out of time by an exit
		return m.output, err
	case exit.ExitCode() == 0:
		return m.output, nil
	}
	said := cmp.Or(string(bytes.TrimSpace(c.printed)), string(bytes.TrimSpace(m.output[:min(len(m.output), printedKept)])), "it printed nothing")
	return nil, Failure(fmt.Sprintf("status %d: %s", exit.ExitCode(), said))
}

func (m *commandModule) close() { _ = m.Close(context.Background()) } // it holds no files
