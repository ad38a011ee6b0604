// Package shlex splits and quotes shell words as Python's shlex module does.
package shlex

import (
	"errors"
	"strings"
)

// The errors of Split, in Python's words.
var (
	ErrOpenQuote  = errors.New("No closing quotation")
	ErrOpenEscape = errors.New("No escaped character")
)

// Split is shlex.split(text). Nothing is expanded, and # is an ordinary character.
func Split(text string) ([]string, error) { return split(text, false) }

// SplitComments is shlex.split(text, comments=True): an unquoted # ends the line.
func SplitComments(text string) ([]string, error) { return split(text, true) }

func split(text string, comments bool) ([]string, error) {
	var (
		words  []string
		word   []byte
		inWord bool
		quote  byte
	)
	endWord := func() {
		if inWord {
			words = append(words, string(word))
		}
		word, inWord = word[:0], false
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'':
			i++
			if i == len(text) {
				return nil, ErrOpenEscape
			}
			if quote != 0 && text[i] != quote && text[i] != '\\' {
				word = append(word, '\\')
			}
			word, inWord = append(word, text[i]), true
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			word = append(word, c)
		case c == '\'' || c == '"':
			quote, inWord = c, true
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
			endWord()
		case c == '#' && comments:
			endWord()
			for i < len(text) && text[i] != '\n' {
				i++
			}
		default:
			word, inWord = append(word, c), true
		}
	}
	if quote != 0 {
		return nil, ErrOpenQuote
	}
	endWord()
	return words, nil
}

// Quote is shlex.quote(word): text that a POSIX shell reads as that one word.
func Quote(word string) string {
	if word != "" && !strings.ContainsFunc(word, needsQuotes) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
}

func needsQuotes(r rune) bool {
	alphanumeric := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9'
	return !alphanumeric && !strings.ContainsRune("_@%+=:,./-", r)
}

// Join is shlex.join(words).
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}
