package redact

import (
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
	cut := strings.LastIndexAny(text, "\r\n") + 1 // a progress meter ends its lines with a carriage return
	cut += s.Secrets.safeCut(text[cut:])
	if e.Text = text[:cut]; cut > 0 {
		s.send(e)
	}
	if e.Text = strings.Clone(text[cut:]); e.Text == "" {
		delete(s.pending, from)
		return
	}
	if s.pending == nil {
		s.pending = map[stream]event.Output{}
	}
	s.pending[from] = e
}

// safeCut returns how much of an unfinished line must go out now. No secret lies across the cut.
func (s *Set) safeCut(line string) int {
	s.mu.RLock()
	cut := len(line) - max(s.longestLine, utf8.UTFMax)
	s.mu.RUnlock()
	if cut < maxLine {
		return 0
	}
	for back := 1; back < utf8.UTFMax && !utf8.RuneStart(line[cut]); back++ {
		cut--
	}
	if s.inUse.Load() {
		spans, _ := s.find(line)
		for _, secret := range spans {
			if secret.start < cut && cut < secret.end {
				return secret.end
			}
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
