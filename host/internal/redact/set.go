// Package redact keeps secrets out of what wasible prints.
//
// A Set learns secrets where they come in (learn.go, nolog.go, derive.go) and finds them in text (set.go).
// names.go says which names are secret, words.go which texts are ordinary, and settings.go finds passwords
// within a text, as keys.go does private keys. A Sink masks events in front of every format (sink.go, lines.go, value.go, diff.go).
// news.go tells a resumed run what this one has learned.
package redact

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Mask stands in for a secret.
const Mask = "********"

// minLength is the size in bytes below which text occurs too often by chance to be masked within a word.
const minLength = 6

// minNamedLength keeps a password of one or two characters from hiding every 8 or "a".
const minNamedLength = 3

// kind says why a text is secret. A higher kind is masked in more places. Journals store these numbers.
type kind uint8

const (
	// plain text was in a vault, but is an ordinary word or number and is never masked.
	plain kind = iota + 1
	// vaulted text was in a vault. It is shown in output that programs read.
	vaulted
	// unlogged text was in the result of a no_log task.
	unlogged
	// password is one, or a value with a secret name.
	password
)

// Set holds a run's secrets. It is safe for concurrent use, and its zero value works.
type Set struct {
	inUse atomic.Bool

	mu          sync.RWMutex
	known       map[string]kind
	learned     []secret                  // in order, for a Follower
	lengths     map[[minLength]byte][]int // of the secrets that begin so
	firstPairs  [256][256]bool            // spares most places in a text the look into lengths
	shortFirsts [256]bool                 // the same for short secrets
	longestLine int
	hosts       map[string]bool
	results     map[fingerprint]bool // of no_log tasks

	literals literals
}

type secret struct {
	text string
	kind kind
}

func (s *Set) kindOf(text string) kind {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.known[text]
}

// add learns a text, and each of its lines in all their forms.
func (s *Set) add(text string, how kind) {
	text = strings.TrimSpace(text)
	if text == "" || s.kindOf(text) >= how {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(text) >= minLength || slices.ContainsFunc([]byte(text), isWordByte) {
		s.insert(text, how)
	}
	for line := range strings.Lines(strings.ReplaceAll(text, "\r", "\n")) {
		s.longestLine = max(s.longestLine, len(line))
		for _, form := range forms(strings.TrimSpace(line), len(line) == len(text)) {
			form = strings.TrimSpace(form)
			if len(form) >= minLength && (how == password || !plainWord.MatchString(form)) {
				s.insert(form, how)
			}
		}
	}
}

// insert learns exactly this text. The caller holds s.mu.
func (s *Set) insert(text string, how kind) {
	if s.known == nil {
		s.known, s.lengths = map[string]kind{}, map[[minLength]byte][]int{}
	}
	if s.known[text] >= how {
		return
	}
	s.known[text], s.learned = how, append(s.learned, secret{text, how})
	if how == plain {
		return
	}
	if len(text) < minLength {
		s.shortFirsts[text[0]] = true
	} else if head := headOf(text); !slices.Contains(s.lengths[head], len(text)) {
		s.lengths[head] = append(s.lengths[head], len(text))
		s.firstPairs[text[0]][text[1]] = true
	}
	if !strings.Contains(text, "\n") {
		s.longestLine = max(s.longestLine, len(text))
	}
	s.inUse.Store(true)
}

func headOf(text string) (head [minLength]byte) {
	copy(head[:], text)
	return head
}

// span is where a secret stands in a text. Of secrets that overlap, the longest gives the kind.
type span struct {
	start, end int
	kind       kind
}

// find returns where secrets of at least some kind stand in text, in order. They may overlap.
func (s *Set) find(text string, least kind) []span {
	spans := append(urlPasswords(text), privateKeys(text)...)
	if !s.inUse.Load() {
		return inOrder(spans)
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	try := func(start, end int) {
		how := s.known[text[start:end]]
		if how < least || (how == unlogged && s.hosts[text[start:end]]) {
			return
		}
		if end-start >= minLength || standsAlone(text, start, end) {
			spans = append(spans, span{start, end, how})
		}
	}
	for i := range len(text) {
		if i+minLength <= len(text) && s.firstPairs[text[i]][text[i+1]] {
			for _, n := range s.lengths[headOf(text[i:])] {
				if i+n <= len(text) {
					try(i, i+n)
				}
			}
		}
		for end := i + 1; s.shortFirsts[text[i]] && end < i+minLength && end <= len(text); end++ {
			try(i, end)
		}
	}
	return inOrder(spans)
}

func inOrder(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return spans
}

// joined makes one span of those that overlap.
func joined(spans []span) (out []span) {
	for _, next := range spans {
		if len(out) == 0 || next.start >= out[len(out)-1].end {
			out = append(out, next)
			continue
		}
		last := &out[len(out)-1]
		if next.end-next.start > last.end-last.start {
			last.kind = next.kind
		}
		last.end = max(last.end, next.end)
	}
	return out
}

// toMask returns the secrets in text that are to be masked. In a longer text that the author wrote in
// the clear, a mask would only point a secret out, so it is kept for passwords that no one would write by chance.
func (s *Set) toMask(text string, least kind) []span {
	spans := s.find(text, least)
	if spans == nil || !s.literals.has(text) {
		return spans
	}
	whole := len(strings.TrimSpace(text))
	return slices.DeleteFunc(spans, func(at span) bool {
		return at.end-at.start < whole && (at.kind < password || plainWord.MatchString(text[at.start:at.end]))
	})
}

// Text masks the secrets in text. It keeps the line breaks.
func (s *Set) Text(text string) string { return s.forPeople().Text(text) }

func withMasks(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, secret := range joined(spans) {
		out.WriteString(text[done:secret.start])
		out.WriteString(Mask + strings.Repeat("\n"+Mask, strings.Count(text[secret.start:secret.end], "\n")))
		done = secret.end
	}
	out.WriteString(text[done:])
	return out.String()
}
