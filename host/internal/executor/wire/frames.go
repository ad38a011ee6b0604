// Package wire carries many byte streams, the lanes, over one process's input and output.
//
//   - frames.go: the key exchange, and encrypted frames.
//   - mux.go, lane.go: lanes, each with its own flow control, so that none holds up another.
//
// The frames are encrypted because sudo may log a command's streams. That keeps out
// whoever reads the log; the transport is what tells who the other side is.
package wire

import (
	"bufio"
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"slices"
)

// A frame is a marker, the length of the rest in 4 bytes, and the sealed content. Whatever
// comes between frames, such as a message to all terminals, is skipped.
const (
	markerSize = 8
	keySize    = 32
	maxPayload = 64 << 10
	maxFrame   = maxPayload + 64
	maxNoise   = 1 << 20
)

// ErrGarbled is anything that the protocol does not allow.
var ErrGarbled = errors.New("the executor has sent something that makes no sense")

// Key is one side's secret, for one connection.
type Key struct{ private *ecdh.PrivateKey }

// NewKey makes one.
func NewKey() Key {
	private, err := ecdh.X25519().GenerateKey(rand.Reader)
	if err != nil {
		panic(err) // crypto/rand does not fail
	}
	return Key{private}
}

// Public is what the executor is told on its command line.
func (k Key) Public() string { return hex.EncodeToString(k.public()) }

func (k Key) public() []byte { return k.private.PublicKey().Bytes() }

// Dial is the controller's side. It waits for the executor's key.
func (k Key) Dial(r io.Reader, w io.Writer) (*Mux, error) {
	f := newFrames(r, w, k.public())
	theirs := make([]byte, keySize)
	if err := f.skipToMarker(); err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(f.r, theirs); err != nil {
		return nil, err
	}
	if err := f.agree(k, theirs, "down", "up"); err != nil {
		return nil, ErrGarbled
	}
	return newMux(f), nil
}

// Accept is the executor's side.
func Accept(public string, r io.Reader, w io.Writer) (*Mux, error) {
	theirs, err := hex.DecodeString(public)
	if err != nil {
		return nil, err
	}
	k, f := NewKey(), newFrames(r, w, theirs)
	if err := f.agree(k, theirs, "up", "down"); err != nil {
		return nil, err
	}
	_, err = w.Write(slices.Concat(f.marker, k.public(), []byte{'\n'}))
	return newMux(f), err
}

// frames may have one reader and one writer at a time.
type frames struct {
	r       *bufio.Reader
	w       io.Writer
	marker  []byte
	in, out direction
}

type direction struct {
	cipher.AEAD
	count uint64
}

func (d *direction) nonce() []byte {
	d.count++
	return binary.BigEndian.AppendUint64(make([]byte, 4, 12), d.count)
}

func newFrames(r io.Reader, w io.Writer, controllersKey []byte) *frames {
	sum := sha256.Sum256(controllersKey)
	return &frames{r: bufio.NewReader(r), w: w, marker: sum[:markerSize]}
}

func (f *frames) agree(k Key, theirs []byte, sending, receiving string) error {
	public, err := ecdh.X25519().NewPublicKey(theirs)
	if err != nil {
		return err
	}
	secret, err := k.private.ECDH(public)
	if err == nil {
		f.out.AEAD, err = derive(secret, sending)
	}
	if err == nil {
		f.in.AEAD, err = derive(secret, receiving)
	}
	return err
}

func derive(secret []byte, direction string) (cipher.AEAD, error) {
	key, err := hkdf.Key(sha256.New, secret, nil, "wasible executor "+direction, 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCM(block)
}

func (f *frames) skipToMarker() error {
	for range maxNoise {
		next, err := f.r.Peek(markerSize)
		if err != nil {
			return err
		}
		if bytes.Equal(next, f.marker) {
			_, err = f.r.Discard(markerSize)
			return err
		}
		_, _ = f.r.Discard(1)
	}
	return ErrGarbled
}

func (f *frames) read() ([]byte, error) {
	var length [4]byte
	if err := f.skipToMarker(); err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(f.r, length[:]); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(length[:])
	if size > maxFrame {
		return nil, ErrGarbled
	}
	sealed := make([]byte, size)
	if _, err := io.ReadFull(f.r, sealed); err != nil {
		return nil, err
	}
	content, err := f.in.Open(sealed[:0], f.in.nonce(), sealed, nil)
	if err != nil {
		return nil, ErrGarbled
	}
	return content, nil
}

func (f *frames) write(head, payload []byte) error {
	size := len(head) + len(payload) + f.out.Overhead()
	frame := binary.BigEndian.AppendUint32(append(make([]byte, 0, markerSize+5+size), f.marker...), uint32(size))
	content := append(append(frame[len(frame):], head...), payload...)
	// The newline moves along whatever waits for a line's end, or holds back a byte that may start an escape.
	_, err := f.w.Write(append(f.out.Seal(frame, f.out.nonce(), content, nil), '\n'))
	return err
}
