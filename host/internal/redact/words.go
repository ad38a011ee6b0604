package redact

import (
	"net/netip"
	"regexp"
	"strings"
	"unicode/utf8"
)

var (
	// A plain word is too short to be a passphrase, and has no capital in its middle.
	plainWord = regexp.MustCompile(`^(?:\pL\p{Ll}{0,14}|\p{Lu}{1,10})$`)
	// A compound is plain words with hyphens or underscores: read-only, but also correct-horse-battery.
	compound = regexp.MustCompile(`^-{0,2}\pL\p{Ll}{0,14}(?:[-_']\pL\p{Ll}{0,14})*$`)
	// dotted is a host's or a file's name.
	dotted = regexp.MustCompile(`^(?:[a-z0-9][a-z0-9_-]{0,30}\.)+[a-z]{2,12}(?::\d+)?$`)
	// figures are a number, a version, an IPv4 address, a date or a time.
	figures  = regexp.MustCompile(`^[-v]?\d+(?:[-.:/T]\d+)*Z?$`)
	location = regexp.MustCompile(`^(?:[a-z]+://[a-z0-9.:-]+|~|\.{0,2})(?:/[a-z0-9._-]{0,24})+$|^[a-z]+://[a-z0-9.:-]+$`)
	digits   = regexp.MustCompile(`^\d+$`)
)

// isOrdinary reports whether a word is of a kind that fills every run's messages.
func isOrdinary(word string) bool {
	if len(word) < minLength || plainWord.MatchString(word) || dotted.MatchString(word) || figures.MatchString(word) || location.MatchString(word) {
		return true
	}
	_, err := netip.ParseAddr(word)
	return err == nil
}

// wordsOf splits text at spaces, quotes and the punctuation of sentences and settings.
func wordsOf(text string) []string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`"'=,;()[]{}<>`, r) })
	for i, word := range words {
		words[i] = strings.Trim(word, ".:!?`")
	}
	return words
}

func isWordByte(b byte) bool {
	return b >= utf8.RuneSelf || b == '_' || isDigit(b) || (b|0x20 >= 'a' && b|0x20 <= 'z')
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

// standsAlone reports whether a short secret is more than a chance part of a word. A PIN may touch letters, as in -p4821.
func standsAlone(text string, start, end int) bool {
	joins := isWordByte
	if end-start > minNamedLength && digits.MatchString(text[start:end]) {
		joins = isDigit
	}
	return (start == 0 || !joins(text[start-1])) && (end == len(text) || !joins(text[end]))
}
