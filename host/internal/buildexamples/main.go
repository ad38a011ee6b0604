// Buildexamples builds the plugins of examples/plugins into a project folder and
// approves them in its lock. Run it from the repository's root:
//
//	go run ./host/internal/buildexamples FOLDER
package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/internal/gobuild"
	"github.com/wasible/wasible/internal/manifest"
)

var examples = []struct {
	name, folder string
	tags         []string
}{
	{name: "motd", folder: "library"},
	{name: "slug", folder: "filter_plugins", tags: []string{"extism"}},
}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: buildexamples FOLDER")
		os.Exit(2)
	}
	if err := build(context.Background(), "examples/plugins", os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "buildexamples:", err)
		os.Exit(1)
	}
}

func build(ctx context.Context, sources, project string) error {
	approved, err := lock.Load(project)
	if err != nil {
		return err
	}
	for _, example := range examples {
		dir := filepath.Join(sources, example.name)
		m, err := manifest.Load(filepath.Join(dir, "plugin.yml"))
		if err != nil {
			return err
		}
		wasm, err := gobuild.Wasm(ctx, dir, example.tags...)
		if err != nil {
			return err
		}
		if wasm, err = manifest.Embed(wasm, m); err != nil {
			return err
		}
		file := filepath.Join(example.folder, example.name+".wasm")
		if err := os.MkdirAll(filepath.Join(project, example.folder), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(project, file), wasm, 0o644); err != nil {
			return err
		}
		if pinned := lock.Approve(wasm, m); len(pinned.Grants) > 0 {
			pinned.File, pinned.Local = file, true
			approved.Plugins[m.Name] = pinned
		}
	}
	return approved.Save(project)
}
