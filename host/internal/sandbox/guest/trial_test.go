package guest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/wasible/wasible/internal/wasmfile"
)

// withLocals returns a module whose entry reads each of its locals after so many branches.
func withLocals(locals, branches int) []byte {
	body := append(binary.AppendUvarint([]byte{1}, uint64(locals)), 0x7f)
	body = append(body, bytes.Repeat([]byte("\x20\x00\x04\x40\x0b"), branches)...) // if (local 0) {}
	for i := range locals {
		body = append(binary.AppendUvarint(append(body, 0x20), uint64(i)), 0x1a)
	}
	head := []byte("\x00asm\x01\x00\x00\x00\x01\x06\x01\x60\x01\x7f\x01\x7e\x03\x02\x01\x00\x05\x03\x01\x00\x01" +
		"\x07\x19\x02\x06memory\x02\x00\x0cwasible_call\x00\x00\x0a")
	return wasmfile.AppendSized(head, wasmfile.AppendSized([]byte{1}, slices.Concat(body, []byte("\x42\x00\x0b"))))
}

func TestCompilingIsBounded(t *testing.T) {
	if !runsNativeCode() {
		t.Skip("the interpreter does not track locals")
	}
	for _, cache := range []string{"", t.TempDir()} {
		if _, err := Compile(withLocals(10, 10), &Limits{}, cache); err != nil {
			t.Error(err)
		}
		if _, err := Compile(withLocals(2000, 2000), &Limits{}, cache); !errors.Is(err, errTooCostly) {
			t.Errorf("with the cache %q, got %v", cache, err)
		}
	}
}
