package scaffold

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

const (
	rustTarget = "wasm32-unknown-unknown"
	stackSize  = "1048576" // bytes; the deepest message needs more than asc's default
)

// run returns a compiler's output, or an error with its complaints.
func run(ctx context.Context, dir, program string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s in %s: %w\n%s", program, dir, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}

// runToFile runs a compiler with the path of a file as its last argument, and returns what it wrote there.
func runToFile(ctx context.Context, dir, program string, args ...string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "wasible-build-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	out := filepath.Join(scratch, "plugin.wasm")
	if _, err := run(ctx, dir, program, append(args, out)...); err != nil {
		return nil, err
	}
	wasm, err := os.ReadFile(out)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s %s in %s did not write the file that its last argument names", program, args[0], dir)
	}
	return wasm, err
}

func compileByScript(ctx context.Context, dir string) ([]byte, error) {
	return runToFile(ctx, dir, "sh", "./"+scriptFile)
}

func findRustTarget(ctx context.Context, dir string) error {
	folder, err := run(ctx, dir, "rustc", "--print", "target-libdir", "--target", rustTarget)
	if err != nil {
		return err
	}
	if _, err := os.Stat(string(bytes.TrimSpace(folder))); err != nil {
		return fmt.Errorf("a plugin in rust needs the target %s, which is not installed; run: rustup target add %[1]s", rustTarget)
	}
	return nil
}

func compileRust(ctx context.Context, dir string) ([]byte, error) {
	events, err := run(ctx, dir, "cargo", "rustc", "--lib", "--release", "--quiet", "--target", rustTarget,
		"--message-format=json-render-diagnostics", "--", "-Clink-arg=--demangle")
	if err != nil {
		return nil, err
	}
	// The author's settings can put the file anywhere. The plugin's own is the last.
	for _, line := range slices.Backward(slices.Collect(bytes.Lines(events))) {
		var event struct{ Filenames []string }
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, fmt.Errorf("cannot read cargo's output: %w", err)
		}
		for _, file := range event.Filenames {
			if filepath.Ext(file) == ".wasm" {
				return os.ReadFile(file)
			}
		}
	}
	return nil, fmt.Errorf(`cargo built no .wasm file; %s needs crate-type = ["cdylib"] under [lib]`, filepath.Join(dir, "Cargo.toml"))
}

func compileC(ctx context.Context, dir string) ([]byte, error) {
	args := []string{
		"cc", "-target", "wasm32-wasi", "-mexec-model=reactor", "-O2", "-fno-inline-functions", "-Wall",
		"-Wl,-z,stack-size=" + stackSize, "-I", sdkFolder,
	}
	for _, folder := range []string{".", sdkFolder} {
		names, err := filesEnding(filepath.Join(dir, folder), ".c")
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			args = append(args, folder+"/"+name) // never read as a flag
		}
	}
	return runToFile(ctx, dir, "zig", append(args, "-o")...)
}

func compileAssemblyScript(ctx context.Context, dir string) ([]byte, error) {
	// --debug keeps the names of functions.
	return runToFile(ctx, dir, "asc", "plugin.ts", "--debug", "--optimizeLevel", "2", "--shrinkLevel", "1", "--exportStart", "_initialize", "--stackSize", stackSize,
		"--use", "abort=sdk/abi/reportAbort", "--use", "seed=sdk/abi/randomSeed", "-o")
}
