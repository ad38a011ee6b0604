// Package python embeds CPython for WASI, and the Python of our own that runs Ansible's plugins in it.
//
//   - recipe: how `make python` builds the interpreter.
//   - built: what it has built.
//   - lib: our Python. lib/README.md is its guide.
package python

import (
	"embed"
	"io/fs"
)

// The interpreter's code and data, its standard library as a zip file of compiled code, and the digests of these.
var (
	//go:embed built/python.wasm
	Code []byte
	//go:embed built/data
	Data []byte
	//go:embed built/stdlib.zip
	Stdlib []byte
	//go:embed built/digests
	Digests []byte
)

//go:embed all:lib
var lib embed.FS

// Lib returns the folder of our own Python.
func Lib() fs.FS {
	folder, _ := fs.Sub(lib, "lib") // fails only for a malformed path
	return folder
}
