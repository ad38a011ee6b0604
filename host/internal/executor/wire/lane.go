package wire

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"sync"
)

// window is how much may be on its way on one lane. It is more than SSH's own.
const window = 4 << 20

// ErrStopped is what the controller's writes give after Stop, and the executor's reads.
var ErrStopped = errors.New("the task has been stopped")

// Lane is a byte stream in both directions, for one reader and one writer at a time.
type Lane struct {
	mux    *Mux
	id     uint32
	life   context.Context
	end    context.CancelCauseFunc
	wanted context.Context // ends with a stop
	halt   context.CancelFunc

	isOpen    bool // these two are guarded by the lock for writing
	isStopper bool

	mu                 sync.Mutex
	chunks             [][]byte
	unpaid, consumed   int // bytes that have come since the last credit, and how many of them have been read
	credit             int
	readable, writable chan struct{}
}

func nudge(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (l *Lane) push(data []byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.unpaid += len(data); l.unpaid > window || len(data) == 0 {
		return ErrGarbled
	}
	// Small ones are joined, so that memory follows the bytes and not the frames.
	if last := len(l.chunks) - 1; last >= 0 && len(l.chunks[last]) < 1024 {
		l.chunks[last] = append(l.chunks[last], data...)
	} else {
		l.chunks = append(l.chunks, data)
	}
	nudge(l.readable)
	return nil
}

func (l *Lane) grant(more uint32) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if int64(l.credit)+int64(more) > window {
		return ErrGarbled
	}
	l.credit += int(more)
	nudge(l.writable)
	return nil
}

// Stopped ends when the executor's side of the lane gets a stop.
func (l *Lane) Stopped() context.Context { return l.wanted }

func (l *Lane) Read(p []byte) (int, error) {
	for l.wanted.Err() == nil {
		ended := context.Cause(l.life)
		if n := l.take(p); n > 0 || len(p) == 0 {
			return n, nil
		} else if errors.Is(ended, io.EOF) {
			return 0, io.ErrUnexpectedEOF // a lane has no end of its own
		} else if ended != nil {
			return 0, ended
		}
		select {
		case <-l.readable:
		case <-l.life.Done():
		case <-l.wanted.Done():
		}
	}
	return 0, ErrStopped
}

func (l *Lane) take(p []byte) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.chunks) == 0 {
		return 0
	}
	n := copy(p, l.chunks[0])
	if l.chunks[0] = l.chunks[0][n:]; len(l.chunks[0]) == 0 {
		l.chunks[0], l.chunks = nil, l.chunks[1:]
	}
	if l.consumed += n; l.consumed >= window/4 {
		go l.pay(l.consumed) // a link that has stalled must not hold up the reader
		l.unpaid, l.consumed = l.unpaid-l.consumed, 0
	}
	return n
}

func (l *Lane) pay(bytes int) {
	l.mux.writing.Lock()
	defer l.mux.writing.Unlock()
	_ = l.mux.send(kindCredit, l.id, binary.BigEndian.AppendUint32(nil, uint32(bytes)))
}

func (l *Lane) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		l.mu.Lock()
		n := min(len(p)-written, l.credit, maxPayload)
		l.credit -= n
		l.mu.Unlock()
		if n > 0 {
			err = l.sendData(p[written : written+n])
			written += n
			continue
		}
		select {
		case <-l.writable:
		case <-l.life.Done():
			err = context.Cause(l.life)
		}
	}
	return written, err
}

func (l *Lane) sendData(data []byte) error {
	l.mux.writing.Lock()
	defer l.mux.writing.Unlock()
	kind := byte(kindData)
	switch {
	case l.isStopper:
		return ErrStopped
	case l.life.Err() != nil:
		return context.Cause(l.life)
	case !l.isOpen:
		kind, l.isOpen = kindOpen, true
	}
	return l.mux.send(kind, l.id, data)
}

// Stop tells the executor to read no more and to give up the lane's work. Its answer can still be read.
// A lane that it has not heard of is closed, with ErrStopped.
func (l *Lane) Stop() {
	l.mux.writing.Lock()
	defer l.mux.writing.Unlock()
	if !l.isOpen {
		l.end(ErrStopped)
	} else if !l.isStopper {
		_ = l.mux.send(kindStop, l.id, nil)
	}
	l.isStopper = true
}

// Close forgets the lane, and ends this side's reads and writes.
func (l *Lane) Close() {
	l.end(io.ErrClosedPipe)
	l.mux.mu.Lock()
	defer l.mux.mu.Unlock()
	delete(l.mux.lanes, l.id)
}
