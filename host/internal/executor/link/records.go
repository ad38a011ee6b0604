// Package link is the protocol between the controller and an executor. Each task has a
// lane, on which a batch goes down and its results come up without a round trip between them.
//
//   - records.go, settings.go: what is said.
//   - server.go, content.go: the executor's side.
//   - client.go, answer.go: the controller's side. It trusts nothing that it reads.
//
// The controller runs only the executor that it has brought, so the protocol has no versions.
package link

import (
	"bufio"
	"encoding/binary"
	"io"
	"sync"

	"github.com/wasible/wasible/host/internal/executor/wire"
)

// A record is a kind, the length of its body in 4 bytes, and the body.
const (
	// Down.
	kindBegin    = 'B' // a task: whether to check the login, and the variables, each ended by a NUL
	kindFence    = 'F' // for the calls that follow it in the task, and are flagged so
	kindCall     = 'C' // flags, the confinement, the content's size in 8 bytes, and the operation
	kindContent  = 'D'
	kindComplete = 'E' // the content ends; a body says why it ends too soon
	kindLast     = 'L' // the batch ends

	// Up.
	kindStale  = 's' // a new login would differ, so the batch is not run
	kindOut    = 'o'
	kindErr    = 'e'
	kindEntry  = 'f'
	kindPath   = 'p'
	kindResult = 'r' // flags, and the result without its output, entries and paths
	kindEnded  = 'x' // after a stop: the task has been tidied up
)

// Flags of a call, and of a result.
const (
	flagLive = 1 << iota
	flagContent
	flagSubject
	flagFenced
	flagInDoubt
)

const (
	maxDown  = 64 << 20
	maxUp    = 1 << 20
	maxChunk = 60 << 10 // of content or output
)

func flagIf(on bool, flag byte) byte {
	if on {
		return flag
	}
	return 0
}

type reader struct {
	r     *bufio.Reader
	limit uint32
	body  []byte
}

func newReader(r io.Reader, limit uint32) *reader {
	return &reader{r: bufio.NewReader(r), limit: limit}
}

// next gives a body that lasts until the next call.
func (r *reader) next() (kind byte, body []byte, err error) {
	var head [5]byte
	if _, err := io.ReadFull(r.r, head[:]); err != nil {
		return 0, nil, err
	}
	size := binary.BigEndian.Uint32(head[1:])
	if size > r.limit {
		return 0, nil, wire.ErrGarbled
	}
	if int(size) > cap(r.body) {
		r.body = make([]byte, size)
	}
	body = r.body[:size]
	_, err = io.ReadFull(r.r, body)
	return head[0], body, err
}

// writer gathers records into frames. It is safe for concurrent use, and its first error stays.
type writer struct {
	mu      sync.Mutex
	w       io.Writer
	pending []byte
	err     error
}

func (w *writer) add(kind byte, body []byte) error {
	w.mu.Lock()
	w.pending = append(binary.BigEndian.AppendUint32(append(w.pending, kind), uint32(len(body))), body...)
	isFull, err := len(w.pending) >= maxChunk/2, w.err
	w.mu.Unlock()
	if isFull {
		return w.flush()
	}
	return err
}

func (w *writer) flush() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err == nil && len(w.pending) > 0 {
		_, w.err = w.w.Write(w.pending)
	}
	w.pending = w.pending[:0]
	return w.err
}

// chunks writes bytes as records of one kind.
type chunks struct {
	w      *writer
	kind   byte
	atOnce bool
}

func (c chunks) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		n := min(len(rest), maxChunk)
		if err := c.w.add(c.kind, rest[:n]); err != nil {
			return 0, err
		}
		rest = rest[n:]
	}
	if c.atOnce {
		return len(p), c.w.flush()
	}
	return len(p), nil
}
