// Package gobuild compiles a Go plugin to WebAssembly, reproducibly.
package gobuild

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Wasm builds the main package in dir, with these build tags. The result has no manifest yet.
func Wasm(ctx context.Context, dir string, tags ...string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "wasible-build-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	out := filepath.Join(scratch, "plugin.wasm")
	_, err = Go(ctx, dir, "build", "-buildmode=c-shared", "-ldflags=-s -w -buildid=", "-tags="+strings.Join(tags, ","), "-o", out, ".")
	if err != nil {
		return nil, err
	}
	wasm, err := os.ReadFile(out)
	if err != nil {
		return nil, err
	}
	return joinData(wasm)
}

// Go runs the go command for the guest's platform and returns its output.
func Go(ctx context.Context, dir string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0", "GOWASM=", "GOEXPERIMENT=", "GOFLAGS=-trimpath -buildvcs=false")
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s in %s: %w\n%s", args[0], dir, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}
