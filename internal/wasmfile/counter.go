package wasmfile

import (
	"encoding/binary"
	"fmt"
	"slices"
)

const (
	opLoop, opIf, opEnd      = 0x03, 0x04, 0x0b
	opCall, opCallIndirect   = 0x10, 0x11
	opGlobalGet, opGlobalSet = 0x23, 0x24
	opI32Const               = 0x41
	opI32Eqz, opI32Sub       = 0x45, 0x6b
	typeI32, noResult        = 0x7f, 0x40
)

// stepsBetweenTicks is 2^17 as a signed number, which is a fraction of a millisecond.
var stepsBetweenTicks = []byte{0x80, 0x80, 0x08}

// AddCounter makes a module call one of its imports, a function without arguments, at short intervals whatever it does.
// Each loop, and each function that calls another, counts a step. The module may import nothing but functions.
func AddCounter(wasm []byte, module, function string) ([]byte, error) {
	tick, counter := -1, -1
	return Rewrite(wasm, func(id byte, section *Reader) []byte {
		contents := section.Rest
		switch id {
		case Import:
			tick = importIndex(section, module, function)
		case Global:
			counter = int(section.Count())
			return slices.Concat(number(counter+1), section.Rest, []byte{typeI32, 1, opI32Const, 1, opEnd})
		case Code:
			if tick < 0 || counter < 0 {
				section.Fail(fmt.Errorf("the module must import %s.%s and have a global", module, function))
			}
			return countSteps(section, step(counter, tick))
		}
		return contents
	})
}

func number(n int) []byte { return binary.AppendUvarint(nil, uint64(n)) }

func importIndex(r *Reader, module, function string) int {
	found := -1
	for i := range int(r.Count()) {
		if from, name := r.Sized(), r.Sized(); string(from) == module && string(name) == function {
			found = i
		}
		if r.Byte() != 0 {
			r.Fail(fmt.Errorf("import %d is no function", i))
		}
		r.Number()
	}
	return found
}

// step is: if --counter == 0 { counter = stepsBetweenTicks; tick() }
func step(counter, tick int) []byte {
	get, set := append([]byte{opGlobalGet}, number(counter)...), append([]byte{opGlobalSet}, number(counter)...)
	return slices.Concat(get, []byte{opI32Const, 1, opI32Sub}, set, get, []byte{opI32Eqz, opIf, noResult, opI32Const},
		stepsBetweenTicks, set, []byte{opCall}, number(tick), []byte{opEnd})
}

func countSteps(r *Reader, step []byte) []byte {
	n := r.Count()
	out := binary.AppendUvarint(nil, n)
	for ; n > 0 && r.Err == nil; n-- {
		function := r.Sized()
		body := &Reader{Rest: function}
		for groups := body.Count(); groups > 0; groups-- {
			body.Number()
			body.Byte()
		}
		locals := function[:len(function)-len(body.Rest)]
		var entry, code []byte
		for len(body.Rest) > 0 && body.Err == nil {
			from := body.Rest
			op := body.instruction()
			code = append(code, from[:len(from)-len(body.Rest)]...)
			switch op {
			case opLoop:
				code = append(code, step...)
			case opCall, opCallIndirect:
				entry = step
			}
		}
		r.Fail(body.Err)
		out = AppendSized(out, locals, entry, code)
	}
	return out
}

// instruction reads one of WebAssembly 2.0, less the vector ones, and returns its first byte.
func (r *Reader) instruction() byte {
	op := r.Byte()
	switch {
	case op >= 0x02 && op <= 0x04, op == 0x0c, op == 0x0d, op == opCall, op >= 0x20 && op <= 0x26, op >= 0x3f && op <= 0x42, op == 0xd0, op == 0xd2:
		r.skipNumbers(1)
	case op == opCallIndirect, op >= 0x28 && op <= 0x3e:
		r.skipNumbers(2)
	case op == 0x0e: // br_table
		r.skipNumbers(r.Count() + 1)
	case op == 0x1c: // select, with types
		r.Sized()
	case op == 0x43 || op == 0x44: // a float
		r.take(4 << (op - 0x43))
	case op == 0xfc:
		r.skipNumbers(map[uint64]uint64{8: 2, 9: 1, 10: 2, 11: 1, 12: 2, 13: 1, 14: 2, 15: 1, 16: 1, 17: 1}[r.Number()])
	case op <= 0x01, op == 0x05, op == opEnd, op == 0x0f, op == 0x1a, op == 0x1b, op >= opI32Eqz && op <= 0xc4, op == 0xd1:
	default:
		r.Fail(fmt.Errorf("the instruction %#x is not known", op))
	}
	return op
}

// skipNumbers takes signed ones too, of any width.
func (r *Reader) skipNumbers(n uint64) {
	for n > 0 && r.Err == nil {
		if r.Byte()&0x80 == 0 {
			n--
		}
	}
}
