package der

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/pem"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
)

// Text reads a string of any type.
func (n Node) Text() string {
	switch n.Tag {
	case BMPString:
		units := make([]uint16, len(n.Body)/2)
		for i := range units {
			units[i] = binary.BigEndian.Uint16(n.Body[2*i:])
		}
		return string(utf16.Decode(units))
	case UniversalString:
		letters := make([]rune, len(n.Body)/4)
		for i := range letters {
			letters[i] = rune(binary.BigEndian.Uint32(n.Body[4*i:]))
		}
		return string(letters)
	}
	return string(n.Body)
}

// UTF16 is the body of a BMP string.
func UTF16(text string) (body []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		body = binary.BigEndian.AppendUint16(body, unit)
	}
	return body
}

// Hex writes bytes as in 0a:1b.
func Hex(data []byte) string {
	pairs := make([]string, len(data))
	for i := range data {
		pairs[i] = hex.EncodeToString(data[i : i+1])
	}
	return strings.Join(pairs, ":")
}

// ParseHex is the reverse of Hex. The colons may be left out.
func ParseHex(text string) ([]byte, error) {
	return hex.DecodeString(strings.ReplaceAll(text, ":", ""))
}

// IsPEM reports whether data has the start of a block.
func IsPEM(data []byte) bool { return bytes.Contains(data, []byte("-----BEGIN ")) }

// PEM writes one block.
func PEM(label string, data []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: label, Bytes: data})
}

var armour = regexp.MustCompile(`\s*(-----(?:BEGIN|END) [A-Z0-9 ]+-----)\s*`)

// Blocks returns the PEM blocks that have one of the labels. They may have been indented or folded, as YAML does.
func Blocks(text []byte, labels ...string) (blocks []*pem.Block) {
	rest := armour.ReplaceAll(text, []byte("\n$1\n"))
	for {
		var block *pem.Block
		if block, rest = pem.Decode(rest); block == nil {
			return blocks
		}
		if slices.Contains(labels, block.Type) {
			blocks = append(blocks, block)
		}
	}
}
