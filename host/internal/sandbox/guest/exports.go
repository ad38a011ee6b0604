package guest

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/wasible/wasible/internal/wasmfile"
)

// A shape is what tells a module's ABI.
type shape struct {
	functions     []string // that it exports
	importsExtism bool
	err           error
}

func shapeOf(wasm []byte) (s shape) {
	_, s.err = wasmfile.Rewrite(wasm, func(id byte, section *wasmfile.Reader) []byte {
		switch id {
		case wasmfile.Import:
			s.importsExtism = bytes.Contains(section.Rest, []byte("extism:host/"))
		case wasmfile.Export:
			s.functions = exportedFunctions(section)
		}
		return nil
	})
	return s
}

func (s shape) isDirect() bool { return slices.Contains(s.functions, directExport) }

// Some toolchains export _start from an Extism plugin too.
func (s shape) isCommand() bool {
	return slices.Contains(s.functions, commandExport) && !s.isDirect() && !s.importsExtism
}

// IsCommand reports whether a module is a plain WASI program, which reads its standard input and prints its answer.
func IsCommand(wasm []byte) bool { return shapeOf(wasm).isCommand() }

// CheckExport reports why a module cannot serve an entry whose manifest names this export, or none.
func CheckExport(wasm []byte, export string) error {
	switch s := shapeOf(wasm); {
	case s.err != nil:
		return s.err
	case s.isDirect() && export != "":
		return fmt.Errorf("the module exports %s, so its entries take no \"export\"", directExport)
	case s.isCommand() && export != "":
		return errCommandExport
	case s.isDirect() || s.isCommand() || slices.Contains(s.functions, cmp.Or(export, extismExport)):
		return nil
	case export == "":
		return fmt.Errorf("the module does not speak wasible's protocol, so give \"export\", one of %q", s.functions)
	default:
		return fmt.Errorf("the module does not export %q; it exports %q", export, s.functions)
	}
}

func exportedFunctions(r *wasmfile.Reader) (names []string) {
	const function = 0
	for n := r.Count(); n > 0 && r.Err == nil; n-- {
		name := r.Sized()
		if r.Byte() == function {
			names = append(names, string(name))
		}
		r.Number()
	}
	return names
}
