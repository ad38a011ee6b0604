package redact

import (
	"sync"

	"github.com/wasible/wasible/sdk/value"
)

// AddLiterals notes the content of a file that is not encrypted. What the author wrote there
// is shown as it is, even if a value of a vaulted file occurs in it: a mask would only point that out.
func (s *Set) AddLiterals(content value.Value) {
	s.literals.mu.Lock()
	defer s.literals.mu.Unlock()
	s.literals.unread = append(s.literals.unread, content)
}

// literals are indexed only once a secret has been found in some text.
type literals struct {
	mu     sync.Mutex
	unread []value.Value
	texts  map[string]bool
}

func (l *literals) has(text string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.texts == nil {
		l.texts = map[string]bool{}
	}
	for _, content := range l.unread {
		eachText(content, func(written string) { l.texts[written] = true })
	}
	l.unread = nil
	return l.texts[text]
}
