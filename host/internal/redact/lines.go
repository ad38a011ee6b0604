package redact

import (
	"io"
	"strings"
	"unicode/utf8"

	"github.com/wasible/wasible/host/internal/event"
)

// maxLine is how much of a line waits for its end, beside what may be the start of a secret.
const maxLine = 16 << 10

type stream struct {
	host   string
	stderr bool
}

// output holds back an unfinished line, since a secret may go on in the next piece.
func (s *Sink) output(e event.Output) {
	from := stream{e.Host, e.Stderr}
	text := s.pending[from].Text + e.Text
	cut := s.Secrets.finished(text)
	e.Text = text[:cut]
	if cut > 0 {
		s.send(e)
	}
	e.Text = strings.Clone(text[cut:])
	if e.Text == "" {
		delete(s.pending, from)
		return
	}
	if s.pending == nil {
		s.pending = map[stream]event.Output{}
	}
	s.pending[from] = e
}

// finished returns how much of a stream's text can be masked without what follows.
func (s *Set) finished(text string) int {
	cut := strings.LastIndexAny(text, "\r\n") + 1 // a progress meter ends its lines with a carriage return
	return cut + s.safeCut(text[cut:])
}

// Writer masks a stream on its way to w, by whole lines. Close writes the rest, and leaves w open.
func (s *Set) Writer(w io.Writer) io.WriteCloser { return &lineWriter{set: s, out: w} }

type lineWriter struct {
	set     *Set
	out     io.Writer
	pending string
}

func (w *lineWriter) Write(p []byte) (int, error) {
	w.pending += string(p)
	return len(p), w.pass(w.set.finished(w.pending))
}

func (w *lineWriter) Close() error { return w.pass(len(w.pending)) }

func (w *lineWriter) pass(n int) error {
	if n == 0 {
		return nil
	}
	_, err := io.WriteString(w.out, w.set.Text(w.pending[:n]))
	w.pending = w.pending[n:]
	return err
}

// safeCut returns how much of an unfinished line must go out now. No secret lies across the cut.
func (s *Set) safeCut(line string) int {
	s.mu.RLock()
	cut := len(line) - max(s.longestLine, longestLogin)
	s.mu.RUnlock()
	if cut < maxLine {
		return 0
	}
	for back := 1; back < utf8.UTFMax && !utf8.RuneStart(line[cut]); back++ {
		cut--
	}
	for _, secret := range joined(s.find(line, vaulted)) {
		if secret.start < cut && cut < secret.end {
			return secret.end
		}
	}
	return cut
}

func (s *Sink) flush(host string) {
	for _, from := range []stream{{host, false}, {host, true}} {
		if rest, ok := s.pending[from]; ok {
			delete(s.pending, from)
			s.send(rest)
		}
	}
}

func (s *Sink) flushAll() {
	for from := range s.pending {
		s.flush(from.host)
	}
}
