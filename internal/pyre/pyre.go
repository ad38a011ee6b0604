// Package pyre is Python's re module.
//
// It matches on the bytes of a string, so offsets are byte offsets and bytes that
// are not UTF-8 pass through, each counting as one character. It has its own
// matcher because the time limit must hold inside Wasm, where no timer goroutine
// can interrupt a match.
package pyre

import (
	"errors"
	"strings"
	"sync"
	"time"
)

// Flags change how a pattern is read.
type Flags int

// The flags have the values that they have in Python.
const (
	IgnoreCase Flags = 2
	Multiline  Flags = 8
	DotAll     Flags = 16
	Verbose    Flags = 64
	ASCII      Flags = 256
	// Bytes reads pattern and text as Python reads bytes: a byte is a character.
	Bytes Flags = 1 << 16
)

// TimeLimit bounds one call, such as a Search or a whole Sub.
const TimeLimit = 10 * time.Second

// ErrLimit is returned by a call that backtracks too long or too deeply.
var ErrLimit = errors.New("the regular expression backtracks too much on this text (the limits are 10 seconds and 8 million pending steps)")

// Regexp is a compiled pattern. Many goroutines may use one.
type Regexp struct {
	program
	names []string // by group number; "" for a group without a name
	flags Flags
	limit time.Duration
}

type cacheKey struct {
	pattern string
	flags   Flags
}

const cacheSize = 512

var cache struct {
	sync.Mutex
	compiled map[cacheKey]*Regexp
}

// Compile is re.compile, with Python's words for errors. It remembers recent patterns.
func Compile(pattern string, flags Flags) (*Regexp, error) {
	cache.Lock()
	defer cache.Unlock()
	if re, ok := cache.compiled[cacheKey{pattern, flags}]; ok {
		return re, nil
	}
	tree, names, all, err := parse(pattern, flags)
	if err != nil {
		return nil, err
	}
	re := &Regexp{compile(tree, len(names)), names, all, TimeLimit}
	if cache.compiled == nil || len(cache.compiled) >= cacheSize {
		cache.compiled = map[cacheKey]*Regexp{}
	}
	cache.compiled[cacheKey{pattern, flags}] = re
	return re, nil
}

// Flags are those that the pattern was compiled with, and those that it sets for all of itself.
func (re *Regexp) Flags() Flags { return re.flags }

// NumGroups is the number of capturing groups.
func (re *Regexp) NumGroups() int { return len(re.names) - 1 }

// GroupName is the name of a group, or "".
func (re *Regexp) GroupName(group int) string { return re.names[group] }

// GroupIndex is the number of a named group, or -1.
func (re *Regexp) GroupIndex(name string) int { return groupIndex(re.names, name) }

// Search returns the first match anywhere in text, or nil.
func (re *Regexp) Search(text string) (*Match, error) {
	m := re.matcher(text)
	found := m.search(0)
	return found, m.err
}

// Match returns the match at the start of text, or nil.
func (re *Regexp) Match(text string) (*Match, error) {
	m := re.matcher(text)
	found := m.try(0)
	return found, m.err
}

// FullMatch returns the match of the whole of text, or nil.
func (re *Regexp) FullMatch(text string) (*Match, error) {
	m := re.matcher(text)
	m.minEnd = len(text)
	found := m.try(0)
	return found, m.err
}

// FindAll is finditer: the matches that do not overlap, at most count if that is not 0.
func (re *Regexp) FindAll(text string, count int) (matches []*Match, err error) {
	err = re.each(text, count, func(m *Match) { matches = append(matches, m) })
	return matches, err
}

func (re *Regexp) each(text string, count int, visit func(*Match)) error {
	m := re.matcher(text)
	for at, n := 0, 0; count == 0 || n < count; n++ {
		found := m.search(at)
		if found == nil {
			break
		}
		visit(found)
		at = found.End()
		if found.Start() == at {
			m.minEnd = at + 1
		}
	}
	return m.err
}

// Sub is subn: it replaces at most count matches, or all if count is 0, and says
// how many. The replacement may refer to groups, as \1 or \g<name>.
func (re *Regexp) Sub(replacement, text string, count int) (result string, n int, err error) {
	parts, err := re.parseTemplate(replacement)
	if err != nil {
		return "", 0, err
	}
	var out strings.Builder
	done := 0
	err = re.each(text, count, func(m *Match) {
		out.WriteString(text[done:m.Start()])
		m.expand(&out, parts)
		done, n = m.End(), n+1
	})
	if err != nil {
		return "", 0, err
	}
	return out.String() + text[done:], n, nil
}

// Split is re.split. A group that took no part gives "".
func (re *Regexp) Split(text string, maxSplit int) (parts []string, err error) {
	done := 0
	err = re.each(text, maxSplit, func(m *Match) {
		parts = append(parts, text[done:m.Start()])
		for group := range re.NumGroups() {
			parts = append(parts, m.Group(group+1))
		}
		done = m.End()
	})
	return append(parts, text[done:]), err
}

// Escape is re.escape.
func Escape(text string) string {
	out := make([]byte, 0, len(text))
	for _, c := range []byte(text) {
		if strings.IndexByte("()[]{}?*+-|^$\\.&~# \t\n\r\v\f", c) >= 0 {
			out = append(out, '\\')
		}
		out = append(out, c)
	}
	return string(out)
}

// Match is one place where a pattern matched.
type Match struct {
	re    *Regexp
	text  string
	spans []int
}

// Start is the byte offset at which the match begins.
func (m *Match) Start() int { return m.spans[0] }

// End is the byte offset after the match.
func (m *Match) End() int { return m.spans[1] }

// Span is where a group starts and ends, or -1 and -1 if it took no part.
func (m *Match) Span(group int) (start, end int) {
	if !m.Matched(group) {
		return -1, -1
	}
	return m.spans[2*group], m.spans[2*group+1]
}

// Matched reports whether a group took part in the match.
func (m *Match) Matched(group int) bool { return m.spans[2*group+1] >= 0 }

// Group is the text of a group, or "" if it took no part. Group 0 is the whole match.
func (m *Match) Group(group int) string {
	if !m.Matched(group) {
		return ""
	}
	return m.text[m.spans[2*group]:m.spans[2*group+1]]
}

// Expand fills in a replacement template, as Sub does.
func (m *Match) Expand(template string) (string, error) {
	parts, err := m.re.parseTemplate(template)
	var out strings.Builder
	m.expand(&out, parts)
	return out.String(), err
}
