package guest

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

const (
	sectionCustom    = 0
	sectionTable     = 4
	sectionExport    = 7
	sectionStart     = 8
	sectionCode      = 10
	sectionDataCount = 12

	maxTables    = 8
	maxTableSize = 1 << 20
	maxLocals    = 50000 // as in browsers
)

var errCorrupt = errors.New("the WebAssembly module is cut short or corrupt")

// harden closes two gaps in wazero's limits. wazero looks at the clock only at
// the head of a loop, so every function gets an empty loop, or recursion alone
// could run for ever; and tables live in the host's heap, so each gets a maximum.
// It also reports whether the module uses the direct ABI.
func harden(wasm []byte) (hardened []byte, direct bool, err error) {
	in := &reader{data: wasm}
	hardened = slices.Clone(in.take(8))
	for len(in.data) > 0 && in.err == nil {
		id := in.byte()
		contents := in.sized()
		section := &reader{data: contents}
		switch id {
		case sectionCustom:
			if string(section.sized()) != "name" {
				continue
			}
		case sectionTable:
			contents = boundTables(section)
		case sectionExport:
			direct = exportsDirect(section)
		case sectionCode:
			contents = addLoops(section)
		case sectionStart, sectionDataCount:
		default:
			section.count() // wazero allocates for a count before it reads the items
		}
		in.fail(section.err)
		hardened = appendSized(append(hardened, id), contents)
	}
	return hardened, direct, in.err
}

func exportsDirect(r *reader) (found bool) {
	for n := r.count(); n > 0 && r.err == nil; n-- {
		found = string(r.sized()) == directExport || found
		r.byte()
		r.number()
	}
	return found
}

func boundTables(r *reader) []byte {
	n := r.count()
	out := binary.AppendUvarint(nil, n)
	for range min(n, maxTables) {
		kind, hasMaximum, size, maximum := r.byte(), r.byte(), r.number(), uint64(maxTableSize)
		if hasMaximum == 1 {
			maximum = min(maximum, r.number())
		}
		if n > maxTables || size > maxTableSize {
			r.fail(fmt.Errorf("a plugin may have %d tables of %d entries", maxTables, maxTableSize))
		}
		out = binary.AppendUvarint(binary.AppendUvarint(append(out, kind, 1), size), maximum)
	}
	return append(out, r.data...)
}

func addLoops(r *reader) []byte {
	emptyLoop := []byte{0x03, 0x40, 0x0b}
	n := r.count()
	out := binary.AppendUvarint(make([]byte, 0, len(r.data)+4*int(n)), n)
	for ; n > 0 && r.err == nil; n-- {
		function := r.sized()
		body := reader{data: function}
		var locals uint64
		for groups := body.count(); groups > 0 && body.err == nil; groups-- {
			if locals += body.number(); locals > maxLocals {
				body.fail(fmt.Errorf("a function has more than %d locals", maxLocals))
			}
			body.byte()
		}
		r.fail(body.err)
		out = appendSized(out, function[:len(function)-len(body.data)], emptyLoop, body.data)
	}
	return append(out, r.data...)
}

func appendSized(out []byte, parts ...[]byte) []byte {
	joined := slices.Concat(parts...)
	return append(binary.AppendUvarint(out, uint64(len(joined))), joined...)
}

// A reader keeps its first error.
type reader struct {
	data []byte
	err  error
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) take(size uint64) []byte {
	if size > uint64(len(r.data)) {
		r.fail(errCorrupt)
		return nil
	}
	taken := r.data[:size]
	r.data = r.data[size:]
	return taken
}

func (r *reader) byte() byte {
	if b := r.take(1); b != nil {
		return b[0]
	}
	return 0
}

func (r *reader) number() uint64 {
	n, width := binary.Uvarint(r.data)
	if width <= 0 || width > binary.MaxVarintLen32 {
		r.fail(errCorrupt)
		return 0
	}
	r.data = r.data[width:]
	return n
}

// count reads the length of a vector, whose items take at least a byte each.
func (r *reader) count() uint64 {
	n := r.number()
	if n > uint64(len(r.data)) {
		r.fail(errCorrupt)
		return 0
	}
	return n
}

func (r *reader) sized() []byte { return r.take(r.number()) }
