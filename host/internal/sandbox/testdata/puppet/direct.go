//go:build !extism

package main

import "unsafe"

//go:wasmimport wasible read
func read(buffer, size uint32)

//go:wasmimport wasible call
func call(batch, size uint32) uint32

// held keeps what the host is to read or write in place.
var held []byte

func hold(data []byte) (pointer, size uint32) {
	held = data
	return uint32(uintptr(unsafe.Pointer(unsafe.SliceData(data)))), uint32(len(data))
}

func fetch(size uint32) []byte {
	read(hold(make([]byte, size)))
	return held
}

func host(batch []byte) []byte { return fetch(call(hold(batch))) }

func badPointer() { call(0xfffffff0, 100) }

func shout(size int) { host(make([]byte, size)) }

//go:wasmexport wasible_call
func entry(requestSize uint32) uint64 {
	pointer, size := hold(serve(fetch(requestSize)))
	return uint64(pointer)<<32 | uint64(size)
}
