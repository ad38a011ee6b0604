// Package plugins embeds the built-in packs.
package plugins

import (
	"embed"
	"io/fs"
)

//go:embed packs/built
var built embed.FS

// Packs returns a folder with one NAME.wasm for each pack. Its files are read
// in place, and each is an io.ReaderAt.
func Packs() fs.FS {
	packs, _ := fs.Sub(built, "packs/built") // fails only for a malformed path
	return packs
}
