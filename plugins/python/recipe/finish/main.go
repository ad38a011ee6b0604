// Finish makes a linked interpreter fit for memory images:
//
//	go run ./finish LINKED.wasm OUT
//
// It writes python.wasm, which has no data and can be interrupted, and data, the contents of its data section.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/wasible/wasible/internal/wasmfile"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: finish LINKED.wasm OUT")
	}
	if err := finish(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func finish(linked, out string) error {
	wasm, err := os.ReadFile(linked)
	if err != nil {
		return err
	}
	wasm, data, err := wasmfile.SplitData(wasm)
	if err == nil {
		wasm, err = wasmfile.AddCounter(wasm, "wasible", "tick")
	}
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(filepath.Join(out, "python.wasm"), wasm, 0o644), os.WriteFile(filepath.Join(out, "data"), data, 0o644))
}
