package jinja

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/sdk/value"
)

// wrapper breaks lines where Python's textwrap does.
type wrapper struct {
	width               int
	longWords, atHyphen bool
}

func wordWrap(r *renderer, a *py.Args) (value.Value, error) {
	w, separator := wrapper{a.Int(1), a.Bool(2), a.Bool(4)}, r.current.config.Newline
	if a.Values[3] != nil {
		separator = a.String(3)
	}
	var lines []string
	for _, paragraph := range py.SplitLines(a.String(0), false) {
		if w.width <= 0 {
			return nil, fmt.Errorf("invalid width %d (must be > 0)", w.width)
		}
		wrapped := w.wrap(w.chunks([]rune(paragraph)))
		if wrapped == nil {
			wrapped = []string{""}
		}
		lines = append(lines, wrapped...)
	}
	return py.Join(lines, separator)
}

// chunks cuts text into runs of space and the pieces that stay together.
func (w wrapper) chunks(text []rune) (chunks [][]rune) {
	isSpace := func(c rune) bool { return c == ' ' || c == '\t' }
	start := 0
	for i := 1; i <= len(text); i++ {
		if i == len(text) || isSpace(text[i]) != isSpace(text[i-1]) || w.atHyphen && breaksAtHyphen(text, start, i) {
			chunks, start = append(chunks, text[start:i]), i
		}
	}
	return chunks
}

// breaksAtHyphen reports whether the chunk from start may end before i: after
// the hyphen of a compound word, or on either side of a dash between words.
func breaksAtHyphen(text []rune, start, i int) bool {
	at := func(i int) rune {
		if i < 0 || i >= len(text) {
			return 0
		}
		return text[i]
	}
	letter := func(i int) bool { return at(i) == '_' || unicode.IsLetter(at(i)) }
	word := func(i int) bool { return letter(i) || unicode.IsDigit(at(i)) }
	dashEnd := func(from int) int {
		if !word(from-1) && !strings.ContainsRune(`!"'&.,?`, at(from-1)) {
			return -1
		}
		end := from
		for at(end) == '-' {
			end++
		}
		if end-from < 2 || !word(end) {
			return -1
		}
		return end
	}
	if at(i-1) != '-' {
		return dashEnd(i) > 0
	}
	before := letter(i-2) && (letter(i-3) || at(i-3) == '-' && letter(i-4))
	after := letter(i) && (letter(i+1) || at(i+1) == '-' && letter(i+2))
	return before && after && i-start > 1 || word(i) && dashEnd(start) == i
}

func isBlank(chunk []rune) bool {
	return !slices.ContainsFunc(chunk, func(c rune) bool { return !py.IsSpace(c) })
}

func (w wrapper) wrap(chunks [][]rune) (lines []string) {
	for len(chunks) > 0 {
		if lines != nil && isBlank(chunks[0]) {
			chunks = chunks[1:]
		}
		var line [][]rune
		room := w.width
		for len(chunks) > 0 && len(chunks[0]) <= room {
			room -= len(chunks[0])
			line, chunks = append(line, chunks[0]), chunks[1:]
		}
		if len(chunks) > 0 && len(chunks[0]) > w.width {
			if long := chunks[0]; w.longWords {
				cut := w.cut(long[:room])
				line, chunks[0] = append(line, long[:cut]), long[cut:]
			} else if line == nil {
				line, chunks = append(line, long), chunks[1:]
			}
		}
		if n := len(line); n > 0 && isBlank(line[n-1]) {
			line = line[:n-1]
		}
		if len(line) > 0 {
			lines = append(lines, string(slices.Concat(line...)))
		}
	}
	return lines
}

// cut says how much to take of the part of a long word that fits.
func (w wrapper) cut(fits []rune) int {
	text := string(fits)
	if i := strings.LastIndexByte(text, '-'); w.atHyphen && i > 0 && strings.Trim(text[:i], "-") != "" {
		return len([]rune(text[:i+1]))
	}
	return len(fits)
}
