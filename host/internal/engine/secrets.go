package engine

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/wasible/wasible/sdk/value"
)

// secrets are the texts that must stay out of logs.
type secrets struct {
	mu    sync.RWMutex
	known map[string]bool
	texts []string // longest first, so that one inside another leaves nothing behind
}

func (s *secrets) add(texts ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, text := range texts {
		if text != "" && !s.known[text] {
			if s.known == nil {
				s.known = map[string]bool{}
			}
			at, _ := slices.BinarySearchFunc(s.texts, text, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
			s.texts, s.known[text] = slices.Insert(s.texts, at, text), true
		}
	}
}

func (s *secrets) addAll(v value.Value) {
	_, _ = value.Transform(v, func(leaf value.Value) (value.Value, error) {
		if text, ok := value.AsString(leaf); ok {
			s.add(text)
		}
		return leaf, nil
	})
}

func (s *secrets) redact(text string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, secret := range s.texts {
		text = strings.ReplaceAll(text, secret, "********")
	}
	return text
}
