package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wasible/wasible/sdk/value"
)

// The search for pieces that are not in a text as they stand may read so many bytes in vain. After that it only looks nearby.
const searchBudget, nearby = 256 << 20, 1 << 10

// Derive learns what a filter, a method or a slice has made of a value that holds a secret.
func (s *Set) Derive(input, output value.Value) {
	if !s.inUse.Load() {
		return
	}
	text, fromText := asText(input)
	made, toText := asText(output)
	switch {
	case !fromText:
		s.deriveFolded(input, made)
	case output == nil || output == true || output == false:
	case !toText:
		s.derivePieces(text, output)
	case len(made) < minLength || made == text:
	default:
		at := strings.Index(text, made)
		if at < 0 {
			s.deriveRewritten(text, made)
			return
		}
		s.mu.RLock()
		reach := s.longestLine
		s.mu.RUnlock()
		s.derivePieces(text[max(at-reach, 0):min(at+len(made)+reach, len(text))], made)
	}
}

// derivePieces learns the parts of secrets that text was split or parsed into.
func (s *Set) derivePieces(text string, pieces value.Value) {
	spans := joined(s.toMask(text, vaulted))
	if spans == nil {
		return
	}
	s.AddNamed("", pieces)
	allSecret := strings.TrimSpace(strings.ReplaceAll(withMasks(text, spans), Mask, "")) == ""
	from, budget := 0, searchBudget
	eachText(pieces, func(piece string) {
		if len(piece) < minLength {
			return
		}
		if allSecret {
			s.addDerived(piece, slices.MinFunc(spans, byKind).kind)
			return
		}
		start := from + strings.Index(text[from:min(from+len(piece)+nearby, len(text))], piece) // they mostly come in order
		if start < from {
			budget -= len(text)
			if budget < 0 {
				return
			}
			start = strings.Index(text, piece)
			if start < 0 {
				return
			}
		}
		from = start + len(piece)
		first, _ := slices.BinarySearchFunc(spans, start+1, func(secret span, at int) int { return secret.end - at })
		for i := first; i < len(spans) && spans[i].start < from; i++ {
			if secret := spans[i]; secret.start < start || secret.end > from {
				s.addDerived(text[max(secret.start, start):min(secret.end, from)], secret.kind)
			}
		}
	})
}

// deriveRewritten learns the new lines of made, unless the secrets of text are still there to be masked.
func (s *Set) deriveRewritten(text, made string) {
	spans := s.toMask(text, vaulted)
	if len(spans) == 0 || len(s.toMask(made, vaulted)) >= len(spans) {
		return
	}
	public := map[string]bool{}
	for line := range strings.Lines(withMasks(text, spans)) {
		public[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(made) {
		if !public[strings.TrimSpace(line)] {
			s.addDerived(line, slices.MaxFunc(spans, byKind).kind)
		}
	}
}

// deriveFolded learns the secrets within a list or dict that a YAML writer has broken at their spaces.
func (s *Set) deriveFolded(input value.Value, document string) {
	if !strings.Contains(document, "\n ") {
		return
	}
	eachText(input, func(text string) {
		for _, at := range joined(s.find(text, vaulted)) {
			for line := range strings.Lines(text[at.start:at.end]) {
				line = strings.TrimSpace(line)
				if !strings.Contains(line, " ") || strings.Contains(document, line) {
					continue
				}
				if folded, err := regexp.Compile(foldable.Replace(regexp.QuoteMeta(line))); err == nil {
					for _, form := range folded.FindAllString(document, -1) {
						s.addDerived(form, at.kind)
					}
				}
			}
		}
	})
}

// addDerived learns a new form of a secret of this kind.
func (s *Set) addDerived(text string, how kind) {
	text = strings.TrimSpace(text)
	switch {
	case len(text) < minLength || !utf8.ValidString(text):
	case how == password:
		s.add(text, password)
	case how == unlogged:
		s.addUnlogged(text, true)
	default:
		s.addVaulted(text)
	}
}

func byKind(a, b span) int { return cmp.Compare(a.kind, b.kind) }

var foldable = strings.NewReplacer(" ", `(?: |\n +)`, "'", "''?")
