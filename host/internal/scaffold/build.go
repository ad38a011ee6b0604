package scaffold

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/sandbox/guest"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/internal/wasmfile"
	"github.com/wasible/wasible/sdk/protocol"
)

// Build compiles the plugin in dir and returns the file that it wrote: DIR/NAME.wasm, with the manifest inside.
func Build(ctx context.Context, dir string) (string, error) {
	m, err := loadManifest(dir)
	if err != nil {
		return "", err
	}
	l, err := languageOf(dir)
	if err != nil {
		return "", err
	}
	if err := l.findToolchain(ctx, dir); err != nil {
		return "", err
	}
	if l.lacksSDK(dir) {
		if err := l.copySDK(dir); err != nil {
			return "", err
		}
	}
	wasm, err := l.compile(ctx, dir)
	if err == nil {
		wasm, err = withoutDebugInfo(wasm)
	}
	if err == nil {
		wasm, err = manifest.Embed(wasm, m)
	}
	for _, d := range catalog.Describe(m, "") {
		if err == nil {
			err = guest.CheckExport(wasm, d.Export)
		}
	}
	if err != nil {
		return "", err
	}
	file := filepath.Join(dir, m.Name+".wasm")
	return file, os.WriteFile(file, wasm, 0o666)
}

// loadManifest also checks it, so that a mistake does not wait for the compiler.
func loadManifest(dir string) (*protocol.Manifest, error) {
	file := filepath.Join(dir, ManifestFile)
	m, err := manifest.Load(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not a plugin's folder: it has no %s; start one with: wasible plugin new", dir, ManifestFile)
	} else if err != nil {
		return nil, err
	}
	if m.Protocol == 0 {
		m.Protocol = protocol.Version
	}
	if err := manifest.Check(m); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return m, nil
}

// lacksSDK reports whether the plugin is built with a copy of the SDK that is not there.
// Go and Rust can also get theirs from elsewhere.
func (l language) lacksSDK(dir string) bool {
	if _, err := os.Lstat(filepath.Join(dir, sdkFolder)); err == nil {
		return false
	}
	mentions := func(file, text string) bool {
		content, err := os.ReadFile(filepath.Join(dir, file))
		return err == nil && bytes.Contains(content, []byte(text))
	}
	switch l.name {
	case scripted.name:
		return false
	case "go":
		return mentions("go.mod", "=> ./"+sdkFolder)
	case "rust":
		return mentions("Cargo.toml", `"`+sdkFolder+`"`)
	}
	return true
}

// withoutDebugInfo keeps only the names of functions, which is all that a stack shows.
func withoutDebugInfo(wasm []byte) ([]byte, error) {
	return wasmfile.Rewrite(wasm, func(id byte, section *wasmfile.Reader) []byte {
		contents := section.Rest
		if id == wasmfile.Custom && string(section.Sized()) != "name" {
			return nil
		}
		return contents
	})
}
