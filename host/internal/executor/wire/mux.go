package wire

import (
	"context"
	"encoding/binary"
	"io"
	"sync"
)

// A frame's content is a kind, a lane's number in 4 bytes, and a payload.
const (
	kindOpen   = iota // a lane's first data; only the controller sends it
	kindData          // more of it
	kindCredit        // the other side may send this many more bytes
	kindStop          // only the controller sends it
	kindQuit          // the same
	headSize   = 5
)

// Mux is one side of a connection. It is safe for concurrent use.
type Mux struct {
	frames  *frames
	writing sync.Mutex
	life    context.Context
	end     context.CancelCauseFunc

	mu    sync.Mutex
	lanes map[uint32]*Lane
	last  uint32
}

func newMux(f *frames) *Mux {
	m := &Mux{frames: f, lanes: map[uint32]*Lane{}}
	m.life, m.end = context.WithCancelCause(context.Background())
	return m
}

// Err is why the connection has ended, or nil.
func (m *Mux) Err() error { return context.Cause(m.life) }

// Done is closed when it ends.
func (m *Mux) Done() <-chan struct{} { return m.life.Done() }

// Fail ends the connection. What has come can still be read. It does not close the streams.
func (m *Mux) Fail(cause error) { m.end(cause) }

// Quit ends the executor. On a terminal, its input cannot be closed alone.
func (m *Mux) Quit() {
	m.writing.Lock()
	defer m.writing.Unlock()
	_ = m.send(kindQuit, 0, nil)
}

// Open returns a lane of which the executor hears with its first bytes.
func (m *Mux) Open() *Lane {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.last++
	return m.add(m.last)
}

func (m *Mux) add(id uint32) *Lane {
	l := &Lane{mux: m, id: id, credit: window, readable: make(chan struct{}, 1), writable: make(chan struct{}, 1)}
	l.life, l.end = context.WithCancelCause(m.life)
	l.wanted, l.halt = context.WithCancel(context.Background())
	m.lanes[id] = l
	return l
}

// Receive hands frames to their lanes until the connection ends. It never waits for a lane's reader.
// accept, which is nil on the controller, is told of each new lane and must not block.
func (m *Mux) Receive(accept func(*Lane)) {
	for m.Err() == nil {
		content, err := m.frames.read()
		if err == nil {
			err = m.deliver(content, accept)
		}
		if err != nil {
			m.Fail(err)
		}
	}
}

func (m *Mux) deliver(content []byte, accept func(*Lane)) error {
	if len(content) < headSize {
		return ErrGarbled
	}
	kind, id, payload := content[0], binary.BigEndian.Uint32(content[1:]), content[headSize:]
	m.mu.Lock()
	l := m.lanes[id]
	if l == nil && kind == kindOpen && accept != nil {
		l, kind = m.add(id), kindData
		l.isOpen = true
		defer accept(l)
	}
	m.mu.Unlock()
	switch {
	case kind == kindQuit && accept != nil:
		return io.EOF
	case l == nil: // it has been closed
		return nil
	case kind == kindData:
		return l.push(payload)
	case kind == kindCredit && len(payload) == 4:
		return l.grant(binary.BigEndian.Uint32(payload))
	case kind == kindStop && accept != nil:
		l.halt()
		return nil
	}
	return ErrGarbled
}

// send is called with the lock for writing.
func (m *Mux) send(kind byte, id uint32, payload []byte) error {
	if err := m.Err(); err != nil {
		return err
	}
	err := m.frames.write(binary.BigEndian.AppendUint32([]byte{kind}, id), payload)
	if err != nil {
		m.Fail(err)
	}
	return err
}
