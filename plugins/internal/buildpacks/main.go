// Buildpacks builds the built-in packs. Run it from the repository's root:
//
//	go run ./plugins/internal/buildpacks [-check] [PACK...]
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

func main() {
	check := flag.Bool("check", false, "write nothing, and fail if a built pack does not match its source")
	flag.Parse()
	if err := run(context.Background(), flag.Args(), *check); err != nil {
		fmt.Fprintln(os.Stderr, "buildpacks:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, packs []string, check bool) error {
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
		if err := update(ctx, pack, check); err != nil {
			failures = append(failures, fmt.Errorf("pack %s: %w", pack, err))
		}
	}
	return errors.Join(failures...)
}

func update(ctx context.Context, pack string, check bool) error {
	dir := filepath.Join(packsDir, pack)
	merged, err := mergeManifests(ctx, pack, dir)
	if err != nil {
		return err
	}
	wasm, err := gobuild.Wasm(ctx, dir)
	if err != nil {
		return err
	}
	if wasm, err = manifest.Embed(wasm, merged); err != nil {
		return err
	}
	file := filepath.Join(packsDir, "built", pack+".wasm")
	if old, err := os.ReadFile(file); err == nil && bytes.Equal(old, wasm) {
		return nil
	}
	if check {
		return fmt.Errorf("%s does not match its source; run make packs", file)
	}
	return os.WriteFile(file, wasm, 0o644)
}
