//go:build wasip1

// Package extism is as much of an Extism PDK as a wasible plugin needs.
package extism

import "encoding/binary"

//go:wasmimport extism:host/env input_length
func inputLength() uint64

//go:wasmimport extism:host/env input_load_u8
func inputLoad(index uint64) uint32

//go:wasmimport extism:host/env input_load_u64
func inputLoadWord(index uint64) uint64

//go:wasmimport extism:host/env alloc
func alloc(size uint64) (block uint64)

//go:wasmimport extism:host/env free
func free(block uint64)

//go:wasmimport extism:host/env length
func length(block uint64) uint64

//go:wasmimport extism:host/env load_u8
func load(offset uint64) uint32

//go:wasmimport extism:host/env store_u8
func store(offset uint64, b uint32)

//go:wasmimport extism:host/env load_u64
func loadWord(offset uint64) uint64

//go:wasmimport extism:host/env store_u64
func storeWord(offset, word uint64)

//go:wasmimport extism:host/env output_set
func outputSet(block, size uint64)

//go:wasmimport extism:host/user wasible_host
func wasibleHost(batch uint64) (reply uint64)

// Input returns the request.
func Input() []byte { return fetch(0, inputLength(), inputLoadWord, inputLoad) }

// Output sets the response.
func Output(data []byte) { outputSet(newBlock(data), uint64(len(data))) }

// Host sends a batch to wasible and returns the reply.
func Host(batch []byte) []byte {
	question := newBlock(batch)
	defer free(question)
	answer := wasibleHost(question)
	defer free(answer)
	return fetch(answer, length(answer), loadWord, load)
}

// Each load or store is a call to the host, so they move eight bytes where they can.
func fetch(start, size uint64, word func(uint64) uint64, single func(uint64) uint32) []byte {
	data, at := make([]byte, 0, size), start
	for ; at+8 <= start+size; at += 8 {
		data = binary.LittleEndian.AppendUint64(data, word(at))
	}
	for ; at < start+size; at++ {
		data = append(data, byte(single(at)))
	}
	return data
}

func newBlock(data []byte) uint64 {
	block := alloc(uint64(len(data)))
	at := block
	for ; len(data) >= 8; at, data = at+8, data[8:] {
		storeWord(at, binary.LittleEndian.Uint64(data))
	}
	for i, b := range data {
		store(at+uint64(i), uint32(b))
	}
	return block
}
