package sshconfig

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

const blanks = " \t\r\n"

// line is one setting, from a file or from -o.
type line struct {
	number  int
	keyword string   // as written
	key     string   // in lower case, and by its current name; empty for a blank line or a comment
	words   []string // in the form in which they are kept
	err     error
}

func parseFile(data []byte) (lines []line, _ error) {
	for i, text := range strings.Split(strings.TrimPrefix(string(data), "\ufeff"), "\n") {
		if l := parseLine(text); l.key != "" {
			l.number = i + 1
			lines = append(lines, l)
		}
	}
	return lines, nil
}

func parseLine(text string) line {
	text = strings.TrimLeft(strings.TrimRight(text, blanks+"\f"), blanks)
	if text == "" || text[0] == '#' {
		return line{}
	}
	end := strings.IndexAny(text[1:]+" ", blanks+"=") + 1
	l := line{keyword: strings.Trim(text[:end], `"`)}
	l.key = cmp.Or(aliases[strings.ToLower(l.keyword)], strings.ToLower(l.keyword))
	rest := strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(text[end:], blanks), "="), blanks)
	words, err := parseValue(keywords[l.key], rest)
	if err != nil {
		l.err = fmt.Errorf("the SSH option %s %w", l.keyword, err)
	}
	l.words = words
	return l
}

func parseValue(k keyword, text string) ([]string, error) {
	if text == "" {
		return nil, errNoValue
	}
	words, err := splitWords(text, true)
	if err != nil {
		return nil, err
	}
	if k.verbatim {
		words = []string{strings.TrimLeft(text, blanks+"=")}
	}
	if k.syntax == nil {
		return words, nil
	}
	return k.syntax(words)
}

// splitWords differs from a shell: a backslash escapes only a quote, itself and
// an unquoted space, and does so within single quotes too. A comment starts at a word's start.
func splitWords(text string, comments bool) (words []string, _ error) {
	for {
		text = strings.TrimLeft(text, " \t")
		if text == "" || comments && text[0] == '#' {
			return words, nil
		}
		var word []byte
		var quote byte
		for ; text != "" && (quote != 0 || text[0] != ' ' && text[0] != '\t'); text = text[1:] {
			switch c := text[0]; {
			case c == '\\' && len(text) > 1 && (strings.IndexByte(`'"\`, text[1]) >= 0 || quote == 0 && text[1] == ' '):
				text = text[1:]
				word = append(word, text[0])
			case quote == 0 && (c == '"' || c == '\''):
				quote = c
			case quote != 0 && c == quote:
				quote = 0
			default:
				word = append(word, c)
			}
		}
		if quote != 0 {
			return nil, errors.New("has a quote that is not closed")
		}
		words = append(words, string(word))
	}
}
