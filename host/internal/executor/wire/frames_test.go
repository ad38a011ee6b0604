package wire

import (
	"bufio"
	"bytes"
	"crypto/ecdh"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"testing"
	"testing/iotest"
)

// controllerKey is fixed, so that a fuzzer's processes can open each other's seeds.
func controllerKey(t testing.TB) Key {
	private, err := ecdh.X25519().NewPrivateKey(bytes.Repeat([]byte{7}, keySize))
	if err != nil {
		t.Fatal(err)
	}
	return Key{private}
}

// record returns an executor's greeting, and a frame for each text that it then sends on lane 1.
func record(t testing.TB, texts ...string) (hello []byte, sealed [][]byte) {
	var up bytes.Buffer
	m, err := Accept(controllerKey(t).Public(), nil, &up)
	if err != nil {
		t.Fatal(err)
	}
	hello = bytes.Clone(up.Next(up.Len()))
	l := m.add(1)
	l.isOpen = true
	for _, text := range texts {
		if _, err := io.WriteString(l, text); err != nil {
			t.Fatal(err)
		}
		sealed = append(sealed, bytes.Clone(up.Next(up.Len())))
	}
	return hello, sealed
}

// hear returns what a controller reads on lane 1, and why its connection ends.
func hear(k Key, up io.Reader) (string, error) {
	m, err := k.Dial(up, io.Discard)
	if err != nil {
		return "", err
	}
	l := m.Open()
	m.Receive(nil)
	text, _ := io.ReadAll(l)
	return string(text), m.Err()
}

func stream(parts ...[]byte) io.Reader { return bytes.NewReader(slices.Concat(parts...)) }

func TestOnlyFramesInTheirOrderAreTaken(t *testing.T) {
	hello, f := record(t, "a", "b", "c")
	_, foreign := record(t, "a")
	noise := []byte("Broadcast message from root\r\n")
	var down bytes.Buffer
	m, err := controllerKey(t).Dial(stream(hello), &down)
	if err != nil {
		t.Fatal(err)
	}
	_ = m.send(kindData, 1, []byte("a"))
	for _, c := range []struct {
		name string
		up   io.Reader
		text string
		end  error
	}{
		{"in order", stream(hello, f[0], f[1], f[2]), "abc", io.EOF},
		{"among noise", stream(noise, hello, noise, f[0], noise, f[1]), "ab", io.EOF},
		{"replayed", stream(hello, f[0], f[0], f[1]), "a", ErrGarbled},
		{"reordered", stream(hello, f[1], f[0]), "", ErrGarbled},
		{"one left out", stream(hello, f[0], f[2]), "a", ErrGarbled},
		{"of another executor", stream(hello, foreign[0]), "", ErrGarbled},
		{"echoed", stream(hello, down.Bytes()), "", ErrGarbled},
		{"after endless noise", stream(hello, make([]byte, maxNoise), f[0]), "", ErrGarbled},
	} {
		if text, err := hear(controllerKey(t), c.up); text != c.text || !errors.Is(err, c.end) {
			t.Errorf("%s: read %q and ended with %v, want %q and %v", c.name, text, err, c.text, c.end)
		}
	}
}

func TestAChangedFrameIsRefused(t *testing.T) {
	hello, f := record(t, "first", "second")
	for i := range len(f[0]) - 1 { // the newline is no part of it
		changed := bytes.Clone(f[0])
		changed[i] ^= 1
		text, err := hear(controllerKey(t), stream(hello, changed, f[1], make([]byte, maxFrame)))
		if text != "" || !errors.Is(err, ErrGarbled) {
			t.Errorf("with byte %d changed: read %q and ended with %v", i, text, err)
		}
	}
}

func TestContentIsNotInTheSealedBytes(t *testing.T) {
	const secret = "correct horse battery staple"
	hello, up := record(t, secret, secret)
	var down bytes.Buffer
	m, err := controllerKey(t).Dial(stream(hello), &down)
	if err == nil {
		_, err = io.WriteString(m.Open(), secret)
	}
	if err != nil {
		t.Fatal(err)
	}
	seen := []byte(secret)
	for _, frame := range append(up, down.Bytes()) {
		content := frame[markerSize+4+headSize:][:len(secret)]
		if bytes.Contains(frame, []byte(secret[:8])) || bytes.Contains(seen, content) {
			t.Errorf("%q shows its content, or that it is the same as another's", frame)
		}
		seen = append(seen, content...)
	}
}

func TestAnOversizedFrameIsRefusedUnread(t *testing.T) {
	errRead := errors.New("the frame's content was read")
	for size, want := range map[uint32]error{maxFrame: errRead, maxFrame + 1: ErrGarbled, 1<<32 - 1: ErrGarbled} {
		f := newFrames(nil, nil, nil)
		f.r = bufio.NewReader(io.MultiReader(stream(f.marker, binary.BigEndian.AppendUint32(nil, size)), iotest.ErrReader(errRead)))
		if _, err := f.read(); !errors.Is(err, want) {
			t.Errorf("a frame of %d bytes: %v, want %v", size, err, want)
		}
	}
}
