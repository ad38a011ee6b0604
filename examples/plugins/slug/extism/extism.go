//go:build wasip1

// Package extism is as much of an Extism PDK as a wasible plugin needs.
package extism

//go:wasmimport extism:host/env input_length
func inputLength() uint64

//go:wasmimport extism:host/env input_load_u8
func inputLoad(index uint64) uint32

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

//go:wasmimport extism:host/env output_set
func outputSet(block, size uint64)

//go:wasmimport extism:host/user wasible_host
func wasibleHost(batch uint64) (reply uint64)

// Input returns the request.
func Input() []byte {
	data := make([]byte, inputLength())
	for i := range data {
		data[i] = byte(inputLoad(uint64(i)))
	}
	return data
}

// Output sets the response.
func Output(data []byte) { outputSet(newBlock(data), uint64(len(data))) }

// Host sends a batch to wasible and returns the reply.
func Host(batch []byte) []byte {
	question := newBlock(batch)
	defer free(question)
	answer := wasibleHost(question)
	defer free(answer)
	reply := make([]byte, length(answer))
	for i := range reply {
		reply[i] = byte(load(answer + uint64(i)))
	}
	return reply
}

func newBlock(data []byte) uint64 {
	block := alloc(uint64(len(data)))
	for i, b := range data {
		store(block+uint64(i), uint32(b))
	}
	return block
}
