package pyre

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// scanner reads a pattern or a replacement. It keeps the first error and then
// acts as if the text had ended, so callers need not check after each step.
type scanner struct {
	src   string
	at    int
	bytes bool
	err   error
}

const eof = -1

// decode returns the character at the start of text, with a byte that is not
// UTF-8 as the surrogate that Python would make of it.
func decode(text string, bytewise bool) (rune, int) {
	if text[0] < utf8.RuneSelf || bytewise {
		return rune(text[0]), 1
	}
	r, size := utf8.DecodeRuneInString(text)
	if size == 1 {
		r = 0xdc00 + rune(text[0])
	}
	return r, size
}

func encode(r rune, bytewise bool) string {
	if bytewise || (r >= 0xdc80 && r <= 0xdcff) {
		return string([]byte{byte(r & 0xff)})
	}
	return string(r)
}

func (s *scanner) more() bool { return s.at < len(s.src) && s.err == nil }

func (s *scanner) next() rune {
	if !s.more() {
		return eof
	}
	r, size := decode(s.src[s.at:], s.bytes)
	s.at += size
	return r
}

func (s *scanner) sees(anyOf string) bool {
	return s.more() && strings.IndexByte(anyOf, s.src[s.at]) >= 0
}

func (s *scanner) take(anyOf string) bool {
	found := s.sees(anyOf)
	if found {
		s.at++
	}
	return found
}

func (s *scanner) takeUpTo(n int, anyOf string) string {
	start := s.at
	for s.at-start < n && s.sees(anyOf) {
		s.at++
	}
	return s.src[start:s.at]
}

func (s *scanner) fail(message string, at int) {
	before := s.src[:at]
	message += " at position " + strconv.Itoa(utf8.RuneCountInString(before))
	if strings.Contains(s.src, "\n") {
		column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
		message += " (line " + strconv.Itoa(strings.Count(before, "\n")+1) + ", column " + strconv.Itoa(column+1) + ")"
	}
	s.refuse(message)
}

func (s *scanner) refuse(message string) {
	if s.err == nil {
		s.err = errors.New(message)
	}
}

// name reads a group's name or number and the character that ends it.
func (s *scanner) name(end string) string {
	name, _, found := strings.Cut(s.src[s.at:], end)
	switch {
	case name == "":
		s.fail("missing group name", s.at)
	case !found:
		s.fail("missing "+end+", unterminated name", s.at)
	default:
		s.at += len(name) + 1
	}
	return name
}

func (s *scanner) checkIdentifier(name string, at int) {
	for i, r := range name {
		if !isWord(r, false) || (i == 0 && unicode.IsNumber(r)) {
			s.fail("bad character in group name '"+name+"'", at)
		}
	}
}

func groupIndex(names []string, name string) int {
	if name == "" {
		return -1
	}
	return slices.Index(names, name)
}

const (
	decimal = "0123456789"
	octal   = "01234567"
)

// numbered reads the digits after the backslash at start: a character in octal
// or the number of a group.
func (s *scanner) numbered(start int) (n int, isGroup bool) {
	rest := s.src[s.at:]
	if rest[0] == '0' || (len(rest) >= 3 && strings.Trim(rest[:3], octal) == "") {
		return int(s.octal(start)), false
	}
	n, _ = strconv.Atoi(s.takeUpTo(2, decimal))
	return n, true
}

func (s *scanner) octal(start int) rune {
	n, err := strconv.ParseUint(s.takeUpTo(3, octal), 8, 8)
	if err != nil {
		s.fail("octal escape value "+s.src[start:s.at]+" outside of range 0-0o377", start)
	}
	return rune(n & 0xff)
}

// simpleEscape reads the character after the backslash at start.
func (s *scanner) simpleEscape(start int) (r rune, known bool) {
	r = s.next()
	switch i := strings.IndexRune(`abfnrtv\`, r); {
	case r == eof:
		s.fail("bad escape (end of pattern)", start)
	case i >= 0:
		return rune("\a\b\f\n\r\t\v\\"[i]), true
	case r != '_' && isWord(r, true):
		s.fail("bad escape "+s.src[start:s.at], start)
	}
	return r, false
}

// escapedChar reads an escape of a pattern that stands for one character.
func (s *scanner) escapedChar(start int) rune {
	var digits int
	switch {
	case s.take("x"):
		digits = 2
	case !s.bytes && s.take("u"):
		digits = 4
	case !s.bytes && s.take("U"):
		digits = 8
	case !s.bytes && s.take("N"):
		s.fail(`wasible does not support \N{NAME}; write the character or its \u code`, start)
		return 0
	case s.sees(octal):
		return s.octal(start)
	default:
		r, _ := s.simpleEscape(start)
		return r
	}
	hex := s.takeUpTo(digits, "0123456789abcdefABCDEF")
	n, _ := strconv.ParseUint(hex, 16, 32)
	if len(hex) < digits {
		s.fail("incomplete escape "+s.src[start:s.at], start)
	} else if n > unicode.MaxRune {
		s.fail("bad escape "+s.src[start:s.at], start)
	}
	return rune(min(n, unicode.MaxRune))
}
