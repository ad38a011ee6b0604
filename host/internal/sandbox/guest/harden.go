package guest

import (
	"encoding/binary"
	"fmt"

	"github.com/wasible/wasible/internal/wasmfile"
)

const (
	maxTables    = 8
	maxTableSize = 1 << 20
	maxLocals    = 50000 // as in browsers
)

// harden closes two gaps in wazero's limits. wazero looks at the clock only at
// the head of a loop, so every function gets an empty loop, or recursion alone
// could run for ever; and tables live in the host's heap, so each gets a maximum.
func harden(wasm []byte) ([]byte, error) {
	return wasmfile.Rewrite(wasm, func(id byte, section *wasmfile.Reader) []byte {
		contents := section.Rest
		switch id {
		case wasmfile.Custom:
			if string(section.Sized()) != "name" {
				return nil
			}
		case wasmfile.Table:
			return boundTables(section)
		case wasmfile.Code:
			return addLoops(section)
		case wasmfile.Start, wasmfile.DataCount:
		default:
			section.Count() // wazero allocates for a count before it reads the items
		}
		return contents
	})
}

func boundTables(r *wasmfile.Reader) []byte {
	n := r.Count()
	out := binary.AppendUvarint(nil, n)
	for range min(n, maxTables) {
		kind, hasMaximum, size, maximum := r.Byte(), r.Byte(), r.Number(), uint64(maxTableSize)
		if hasMaximum == 1 {
			maximum = min(maximum, r.Number())
		}
		if n > maxTables || size > maxTableSize {
			r.Fail(fmt.Errorf("a plugin may have %d tables of %d entries", maxTables, maxTableSize))
		}
		out = binary.AppendUvarint(binary.AppendUvarint(append(out, kind, 1), size), maximum)
	}
	return append(out, r.Rest...)
}

func addLoops(r *wasmfile.Reader) []byte {
	emptyLoop := []byte{0x03, 0x40, 0x0b}
	n := r.Count()
	out := binary.AppendUvarint(make([]byte, 0, len(r.Rest)+4*int(n)), n)
	for ; n > 0 && r.Err == nil; n-- {
		function := r.Sized()
		body := wasmfile.Reader{Rest: function}
		var locals uint64
		for groups := body.Count(); groups > 0 && body.Err == nil; groups-- {
			locals += body.Number()
			if locals > maxLocals {
				body.Fail(fmt.Errorf("a function has more than %d locals", maxLocals))
			}
			body.Byte()
		}
		r.Fail(body.Err)
		out = wasmfile.AppendSized(out, function[:len(function)-len(body.Rest)], emptyLoop, body.Rest)
	}
	return append(out, r.Rest...)
}
