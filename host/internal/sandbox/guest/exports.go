package guest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wasible/wasible/internal/wasmfile"
)

// CheckExport reports why a module cannot serve an entry whose manifest names this export, or none.
func CheckExport(wasm []byte, export string) error {
	var functions []string
	_, err := wasmfile.Rewrite(wasm, func(id byte, section *wasmfile.Reader) []byte {
		if id == wasmfile.Export {
			functions = exportedFunctions(section)
		}
		return nil
	})
	switch direct := slices.Contains(functions, directExport); {
	case err != nil:
		return err
	case direct && export != "":
		return fmt.Errorf("the module exports %s, so its entries take no \"export\"", directExport)
	case direct || slices.Contains(functions, cmp.Or(export, extismExport)):
		return nil
	case export == "":
		return fmt.Errorf("the module does not speak wasible's protocol, so give \"export\", one of %q", functions)
	}
	return fmt.Errorf("the module does not export %q; it exports %q", export, functions)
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
