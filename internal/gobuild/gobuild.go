// Package gobuild compiles Go reproducibly: plugins to WebAssembly, and the executor for Linux.
package gobuild

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Wasm builds the main package in dir, with these build tags. The result has no manifest yet.
func Wasm(ctx context.Context, dir string, tags ...string) ([]byte, error) {
	wasm, err := Guest.Build(ctx, dir, "-buildmode=c-shared", "-tags="+strings.Join(tags, ","))
	if err != nil {
		return nil, err
	}
	return joinData(wasm)
}

// Platform is what Go builds for.
type Platform struct{ OS, Arch string }

// Guest is the platform of plugins.
var Guest = Platform{"wasip1", "wasm"}

// Build returns the program of the main package in dir.
func (p Platform) Build(ctx context.Context, dir string, flags ...string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "wasible-build-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	out := filepath.Join(scratch, "program")
	if _, err := p.Go(ctx, dir, slices.Concat([]string{"build", "-ldflags=-s -w -buildid=", "-o", out}, flags, []string{"."})...); err != nil {
		return nil, err
	}
	return os.ReadFile(out)
}

// Go runs the go command and returns its output. It builds for the oldest processors of a kind that are still in use.
func (p Platform) Go(ctx context.Context, dir string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(os.Environ(), "GOOS="+p.OS, "GOARCH="+p.Arch, "GOAMD64=v1", "GOARM64=v8.0", "GOARM=6", "GOWASM=",
		"CGO_ENABLED=0", "GOEXPERIMENT=", "GOFIPS140=off", "GOFLAGS=-trimpath -buildvcs=false")
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s in %s: %w\n%s", args[0], dir, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}
