//go:build extism

package main

import "github.com/wasible/wasible/examples/plugins/slug/extism"

//go:wasmimport extism:host/user wasible_host
func call(block uint64) uint64

func host(batch []byte) []byte { return extism.Host(batch) }

func badPointer() { call(0xfffffff0) }

//go:wasmimport extism:host/env alloc
func alloc(size uint64) uint64

func shout(size uint64) { call(alloc(size)) }

//go:wasmexport wasible_run
func entry() int32 {
	extism.Output(serve(extism.Input()))
	return 0
}

// echo is an export that knows nothing of the protocol.
//
//go:wasmexport echo
func echo() int32 {
	extism.Output(extism.Input())
	return 0
}
