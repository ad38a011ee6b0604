// Package built holds the executors for Linux. "make executors" builds them, and they are committed.
package built

import (
	"bytes"
	"compress/gzip"
	_ "embed" // for the files below
	"fmt"
	"io"
	"strings"
	"sync"
)

var (
	//go:embed linux-amd64.gz
	amd64 string
	//go:embed linux-arm64.gz
	arm64 string
	//go:embed linux-arm.gz
	arm string
)

// Executor is one of them.
type Executor struct {
	Label
	// Arch is Go's name for the processor.
	Arch string
	// Machines matches what uname -m says of it, in a shell's case.
	Machines string
	Packed   string // with gzip
}

// Label is the comment in the gzip header.
type Label struct {
	SHA256, Cksum string // of the program, as sha256sum and cksum print them
	Size          int64
	Source        string // the digest of its source
}

func (l Label) String() string { return fmt.Sprintln(l.SHA256, l.Cksum, l.Size, l.Source) }

// ReadLabel reads a packed executor's.
func ReadLabel(packed io.Reader) (l Label, err error) {
	r, err := gzip.NewReader(packed)
	if err == nil {
		_, err = fmt.Sscanln(r.Comment, &l.SHA256, &l.Cksum, &l.Size, &l.Source)
	}
	return l, err
}

// All returns the executors. One whose file is damaged has no label, and so fails its check on the host.
var All = sync.OnceValue(func() []*Executor {
	all := []*Executor{
		{Arch: "amd64", Machines: "x86_64", Packed: amd64},
		{Arch: "arm64", Machines: "aarch64|arm64", Packed: arm64},
		{Arch: "arm", Machines: "armv[678]*l", Packed: arm},
	}
	for _, e := range all {
		e.Label, _ = ReadLabel(strings.NewReader(e.Packed))
	}
	return all
})

// Unpack returns the program.
func (e *Executor) Unpack() ([]byte, error) {
	r, err := gzip.NewReader(strings.NewReader(e.Packed))
	if err != nil {
		return nil, err
	}
	program := bytes.NewBuffer(make([]byte, 0, e.Size+bytes.MinRead))
	_, err = program.ReadFrom(r)
	return program.Bytes(), err
}
