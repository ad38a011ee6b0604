package shell

import (
	"bytes"
	"io"
	"strings"
)

// stream is a reader for which waiting can be given up.
type stream struct {
	r       io.Reader
	buf     []byte
	pending chan chunk // the read that is under way
	size    int
	ended   bool
}

type chunk struct {
	data []byte
	last bool
}

// next is nil once the stream has ended.
func (s *stream) next() <-chan chunk {
	if s.pending == nil && !s.ended {
		pending, data := make(chan chunk, 1), make([]byte, max(s.size, 2<<10))
		s.pending = pending
		go func() {
			n, err := s.r.Read(data)
			pending <- chunk{data[:n], err != nil}
		}()
	}
	return s.pending
}

func (s *stream) take(c chunk) {
	s.buf, s.pending, s.ended = append(s.buf, c.data...), nil, c.last
	s.size = min(2*len(c.data), 64<<10)
}

// Read goes straight to the source once nothing is left over.
func (s *stream) Read(p []byte) (int, error) {
	if len(s.buf) == 0 && s.pending != nil {
		s.take(<-s.pending)
	}
	switch {
	case len(s.buf) > 0:
		n := copy(p, s.buf)
		s.buf = s.buf[n:]
		return n, nil
	case s.ended:
		return 0, io.EOF
	}
	return s.r.Read(p)
}

// pass writes what comes before a mark, or before what may be the start of one.
func (s *stream) pass(w io.Writer, nonce []byte) error {
	plain := bytes.Index(s.buf, nonce)
	if plain < 0 {
		for plain = max(0, len(s.buf)-len(nonce)); !bytes.HasPrefix(nonce, s.buf[plain:]); {
			plain++
		}
	}
	if plain == 0 {
		return nil
	}
	_, err := w.Write(s.buf[:plain])
	s.buf = append(s.buf[:0], s.buf[plain:]...)
	return err
}

// mark takes the mark at the start, if all of it has come.
func (s *stream) mark(nonce []byte) (words []string, found bool) {
	rest, found := bytes.CutPrefix(s.buf, nonce)
	line, rest, isWhole := bytes.Cut(rest, []byte{'\n'})
	if !found || !isWhole {
		return nil, false
	}
	s.buf = rest
	return strings.Fields(string(line)), true
}
