// Buildpacks builds the built-in packs. Run it from the repository's root:
//
//	go run ./plugins/internal/buildpacks [-check | -stale] [PACK...]
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/wasible/wasible/internal/gobuild"
	"github.com/wasible/wasible/internal/manifest"
)

const packsDir = "plugins/packs"

type options struct{ check, stale bool }

func main() {
	var how options
	flag.BoolVar(&how.check, "check", false, "write nothing, and fail if a built pack does not match its source")
	flag.BoolVar(&how.stale, "stale", false, "build only the packs whose source has changed")
	flag.Parse()
	if err := run(context.Background(), flag.Args(), how); err != nil {
		fmt.Fprintln(os.Stderr, "buildpacks:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, packs []string, how options) error {
	if _, err := os.Stat(packsDir); err != nil {
		return err
	}
	if len(packs) == 0 {
		mains, _ := filepath.Glob(packsDir + "/*/main.go") // the pattern is well formed
		for _, file := range mains {
			packs = append(packs, filepath.Base(filepath.Dir(file)))
		}
	}
	var failures []error
	for _, pack := range packs {
		if err := update(ctx, pack, how); err != nil {
			failures = append(failures, fmt.Errorf("pack %s: %w", pack, err))
		}
	}
	return errors.Join(failures...)
}

func update(ctx context.Context, pack string, how options) error {
	dir, file := filepath.Join(packsDir, pack), filepath.Join(packsDir, "built", pack+".wasm")
	stamp, err := stampOf(ctx, dir)
	if err != nil {
		return err
	}
	old, _ := os.ReadFile(file) // a new pack has none
	if how.stale && bytes.HasSuffix(old, stamp) {
		return nil
	}
	wasm, err := build(ctx, pack, dir)
	if err != nil {
		return err
	}
	wasm = append(wasm, stamp...)
	switch {
	case bytes.Equal(old, wasm):
		return nil
	case how.check:
		return fmt.Errorf("%s does not match its source; run make packs", file)
	}
	fmt.Println("built", file)
	return os.WriteFile(file, wasm, 0o644)
}

func build(ctx context.Context, pack, dir string) ([]byte, error) {
	merged, err := mergeManifests(ctx, pack, dir)
	if err != nil {
		return nil, err
	}
	wasm, err := gobuild.Wasm(ctx, dir)
	if err != nil {
		return nil, err
	}
	return manifest.Embed(wasm, merged)
}
