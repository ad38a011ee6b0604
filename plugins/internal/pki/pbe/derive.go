package pbe

import (
	"bytes"
	"hash"
	"slices"

	"github.com/wasible/wasible/plugins/internal/pki/der"
)

// What Derive makes bytes for.
const (
	forKey = 1
	forIV  = 2
	ForMAC = 3
)

// Password is the form in which Derive takes one.
func Password(text string) []byte { return der.UTF16(text + "\x00") }

// Derive is the key derivation of RFC 7292, appendix B.
func Derive(newHash func() hash.Hash, purpose byte, password, salt []byte, rounds, size int) (out []byte) {
	h := newHash()
	width := h.BlockSize()
	fill := func(data []byte) []byte {
		return bytes.Repeat(data, width)[:(len(data)+width-1)/width*width]
	}
	input := slices.Concat(fill(salt), fill(password))
	for len(out) < size {
		sum := slices.Concat(bytes.Repeat([]byte{purpose}, width), input)
		for range max(rounds, 1) {
			h.Reset()
			h.Write(sum)
			sum = h.Sum(sum[:0])
		}
		out = append(out, sum...)
		addend := fill(sum)
		for chunk := range slices.Chunk(input, width) {
			carry := 1
			for i := width - 1; i >= 0; i-- {
				carry += int(chunk[i]) + int(addend[i])
				chunk[i], carry = byte(carry), carry>>8
			}
		}
	}
	return out[:size]
}
