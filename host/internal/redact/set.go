// Package redact keeps secrets out of what wasible prints. A Set learns them
// where they come in, and a Sink masks them in front of every format.
package redact

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/wasible/wasible/sdk/value"
)

// Mask stands in for a secret.
const Mask = "********"

// minLength is the size in bytes below which text occurs too often by chance to be masked wherever it does.
const minLength = 6

// minNamedLength keeps a setting such as "min_password: 8" from hiding every 8.
const minNamedLength = 3

type certainty uint8

const (
	// likely secrets were kept among others, as in a vaulted file. They may be as common as "production".
	likely certainty = iota + 1
	// certain secrets were named one by one, as a password or an inline vault is.
	certain
)

// Set holds a run's secrets. It is safe for concurrent use, and its zero value works.
type Set struct {
	inUse atomic.Bool

	mu          sync.RWMutex
	known       map[string]certainty
	lengths     map[[minLength]byte][]int // of the secrets that begin so
	firstPairs  [256][256]bool            // spares most places in a text the look into lengths
	hasShort    bool
	longestLine int

	literals literals
}

// Add learns passwords, and whatever else is a secret however short it is.
func (s *Set) Add(texts ...string) {
	for _, text := range texts {
		s.add(text, certain)
	}
}

// AddValue learns the values within v, which may hold ordinary settings beside its secrets.
func (s *Set) AddValue(v value.Value) {
	eachNamedText("", v, func(name, text string) {
		if n := len(strings.TrimSpace(text)); n >= minNamedLength && n < minLength && isNamedSecret(name, text) {
			s.add(text, certain)
		} else {
			s.add(text, likely)
		}
	})
}

// eachText visits the strings and numbers within v.
func eachText(v value.Value, visit func(string)) {
	eachNamedText("", v, func(_, text string) { visit(text) })
}

// eachNamedText gives each with the nearest key above it.
func eachNamedText(name string, v value.Value, visit func(name, text string)) {
	switch v := v.(type) {
	case *value.Dict:
		for key, item := range v.All() {
			name, _ := value.AsString(key)
			eachNamedText(name, item, visit)
		}
	case *value.List, value.Tuple:
		items, _ := value.AsSlice(v)
		for _, item := range items {
			eachNamedText(name, item, visit)
		}
	default:
		if text, ok := asText(v); ok {
			visit(name, text)
		} else if isNumber(v) {
			visit(name, value.Str(v))
		}
	}
}

func (s *Set) add(text string, how certainty) {
	if text = strings.TrimSpace(text); text == "" || (how == likely && len(text) < minLength) {
		return
	}
	s.mu.RLock()
	old := s.known[text]
	s.mu.RUnlock()
	// A binary file reaches no output as it is.
	if old >= how || (how == likely && !utf8.ValidString(text)) {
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
			if form = strings.TrimSpace(form); len(form) >= minLength {
				s.insert(form, how)
				s.longestLine = max(s.longestLine, len(form))
			}
		}
	}
}

func (s *Set) insert(text string, how certainty) {
	if s.known == nil {
		s.known, s.lengths = map[string]certainty{}, map[[minLength]byte][]int{}
	}
	s.known[text] = max(s.known[text], how)
	if len(text) < minLength {
		s.hasShort = true
	} else if head := headOf(text); !slices.Contains(s.lengths[head], len(text)) {
		s.lengths[head] = append(s.lengths[head], len(text))
		s.firstPairs[text[0]][text[1]] = true
	}
	s.inUse.Store(true)
}

func headOf(text string) (head [minLength]byte) {
	copy(head[:], text)
	return head
}

func isWordByte(b byte) bool {
	return b >= utf8.RuneSelf || b == '_' || (b >= '0' && b <= '9') || (b|0x20 >= 'a' && b|0x20 <= 'z')
}

// beginsLongerWord tells "postgres" in "postgresql", where a mask would only give the value away.
func beginsLongerWord(text string, start, end int) bool {
	const longestWord = 12
	return end < len(text) && end-start <= longestWord && strings.Trim(text[start:end+1], "abcdefghijklmnopqrstuvwxyz") == ""
}

type span struct{ start, end int }

// find returns where secrets stand in text, with those that overlap joined, and the highest certainty among them.
func (s *Set) find(text string) (spans []span, highest certainty) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	try := func(start, end int) {
		how := s.known[text[start:end]]
		if how == 0 || (how == likely && beginsLongerWord(text, start, end)) {
			return
		}
		highest = max(highest, how)
		if last := len(spans) - 1; last >= 0 && start < spans[last].end {
			spans[last].end = max(spans[last].end, end)
		} else {
			spans = append(spans, span{start, end})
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
		if !s.hasShort || (i > 0 && isWordByte(text[i-1])) {
			continue
		}
		for end := i + 1; end < i+minLength && end <= len(text); end++ {
			if end == len(text) || !isWordByte(text[end]) {
				try(i, end)
			}
		}
	}
	return spans, highest
}

// hidden returns what is masked in text: its secrets, unless the author wrote all of it in the clear.
func (s *Set) hidden(text string) []span {
	spans, how := s.find(text)
	if how == likely && spans[0].end-spans[0].start < len(strings.TrimSpace(text)) && s.literals.has(text) {
		return nil
	}
	return spans
}

// Text masks the secrets in text. It keeps the line breaks.
func (s *Set) Text(text string) string {
	if !s.inUse.Load() {
		return text
	}
	return withMasks(text, s.hidden(text))
}

func withMasks(text string, spans []span) string {
	if spans == nil {
		return text
	}
	var out strings.Builder
	done := 0
	for _, secret := range spans {
		out.WriteString(text[done:secret.start])
		out.WriteString(Mask + strings.Repeat("\n"+Mask, strings.Count(text[secret.start:secret.end], "\n")))
		done = secret.end
	}
	out.WriteString(text[done:])
	return out.String()
}
