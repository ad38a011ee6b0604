// Package manifest reads, checks and writes the manifest that a plugin carries
// in a custom section of its .wasm file.
package manifest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/wasible/wasible/internal/wasmfile"
	"github.com/wasible/wasible/sdk/protocol"
)

const (
	header = "\x00asm\x01\x00\x00\x00"
	// MaxSize is the size of the largest manifest, in bytes.
	MaxSize     = 4 << 20
	maxSections = 1000
)

// ErrMissing says that a WebAssembly module has no manifest.
var ErrMissing = errors.New("the module has no " + protocol.ManifestSection + " section")

// sectionPrefix is how the contents of the manifest's section start.
var sectionPrefix = append([]byte{byte(len(protocol.ManifestSection))}, protocol.ManifestSection...)

// A span is where a section lies: its head from start, its JSON from body.
type span struct{ start, body, end int64 }

// Read returns the checked manifest of a .wasm file.
func Read(wasm []byte) (*protocol.Manifest, error) {
	text, err := Section(bytes.NewReader(wasm), int64(len(wasm)))
	if err != nil {
		return nil, err
	}
	return parse(text)
}

// Section returns a manifest's JSON, reading no more of the file than it must.
func Section(wasm io.ReaderAt, size int64) ([]byte, error) {
	found, err := locate(wasm, size)
	if err != nil {
		return nil, err
	}
	if found.end-found.body > MaxSize {
		return nil, fmt.Errorf("the manifest is larger than %d MiB", MaxSize>>20)
	}
	text := make([]byte, found.end-found.body)
	_, err = io.ReadFull(io.NewSectionReader(wasm, found.body, found.end-found.body), text)
	return text, err
}

// Embed returns a copy of a .wasm file with m in place of any manifest that it had.
func Embed(wasm []byte, m *protocol.Manifest) ([]byte, error) {
	old, err := locate(bytes.NewReader(wasm), int64(len(wasm)))
	if err != nil && !errors.Is(err, ErrMissing) {
		return nil, err
	}
	versioned := *m
	if versioned.Protocol == 0 {
		versioned.Protocol = protocol.Version
	}
	if err := Check(&versioned); err != nil {
		return nil, err
	}
	section, err := protocol.Append(slices.Clone(sectionPrefix), &versioned)
	if err != nil {
		return nil, err
	}
	head := binary.AppendUvarint([]byte{0}, uint64(len(section)))
	return slices.Concat(wasm[:old.start], wasm[old.end:], head, section), nil
}

func locate(wasm io.ReaderAt, size int64) (span, error) {
	if !bytes.Equal(peek(wasm, 0, len(header)), []byte(header)) {
		return span{}, errors.New("not a WebAssembly module")
	}
	var found span
	for at, count := int64(len(header)), 0; at < size; count++ {
		head := peek(wasm, at, 1+binary.MaxVarintLen32)
		length, width := binary.Uvarint(head[min(1, len(head)):])
		contents := at + 1 + int64(width)
		end := contents + int64(length)
		switch {
		case width <= 0 || end > size:
			return span{}, wasmfile.ErrCorrupt
		case count == maxSections:
			return span{}, fmt.Errorf("the WebAssembly module has more than %d sections", maxSections)
		case head[0] == 0 && bytes.Equal(peek(wasm, contents, min(int(length), len(sectionPrefix))), sectionPrefix):
			if found.end != 0 {
				return span{}, errors.New("the module has two manifests")
			}
			found = span{at, contents + int64(len(sectionPrefix)), end}
		}
		at = end
	}
	if found.end == 0 {
		return found, ErrMissing
	}
	return found, nil
}

// peek returns up to size bytes. The caller takes too few for a corrupt file.
func peek(r io.ReaderAt, at int64, size int) []byte {
	data := make([]byte, size)
	n, _ := r.ReadAt(data, at)
	return data[:n]
}
