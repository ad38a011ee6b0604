package py

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// IsSpace is Python's idea of white space.
func IsSpace(c rune) bool { return unicode.IsSpace(c) || 0x1c <= c && c <= 0x1f }

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Upper is s.upper().
func Upper(s string) string {
	if isASCII(s) {
		return strings.ToUpper(s)
	}
	return cases.Upper(language.Und).String(s)
}

// Lower is s.lower().
func Lower(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	return cases.Lower(language.Und).String(s)
}

// Capitalize is s.capitalize().
func Capitalize(s string) string {
	n := Offset(s, 1)
	if n <= 1 {
		return Upper(s[:n]) + Lower(s[n:])
	}
	return cases.Title(language.Und).String(s[:n]) + Lower(s[n:])
}

func isUpper(c rune) bool { return unicode.IsUpper(c) || unicode.Is(unicode.Other_Uppercase, c) }
func isLower(c rune) bool { return unicode.IsLower(c) || unicode.Is(unicode.Other_Lowercase, c) }
func isCased(c rune) bool { return isUpper(c) || isLower(c) || unicode.IsTitle(c) }

// IsLower is s.islower().
func IsLower(s string) bool { return casedOnly(s, isLower) }

// IsUpper is s.isupper().
func IsUpper(s string) bool { return casedOnly(s, isUpper) }

func casedOnly(s string, want func(rune) bool) bool {
	return strings.ContainsFunc(s, want) && !strings.ContainsFunc(s, func(c rune) bool { return isCased(c) && !want(c) })
}

// MapWords rewrites each run of the characters for which inWord holds.
func MapWords(s string, inWord func(rune) bool, rewrite func(string) string) string {
	var out strings.Builder
	for s != "" {
		word := strings.TrimLeftFunc(s, func(c rune) bool { return !inWord(c) })
		rest := strings.TrimLeftFunc(word, inWord)
		out.WriteString(s[:len(s)-len(word)])
		out.WriteString(rewrite(word[:len(word)-len(rest)]))
		s = rest
	}
	return out.String()
}

func title(s string) string { return MapWords(s, isCased, Capitalize) }

func swapCase(s string) string {
	var out strings.Builder
	for char := range strings.SplitSeq(s, "") {
		if IsUpper(char) {
			out.WriteString(Lower(char))
		} else {
			out.WriteString(Upper(char))
		}
	}
	return out.String()
}

// SplitLines is s.splitlines(keepEnds).
func SplitLines(s string, keepEnds bool) (lines []string) {
	for s != "" {
		i := strings.IndexAny(s, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029")
		if i < 0 {
			return append(lines, s)
		}
		next := i + Offset(s[i:], 1)
		if strings.HasPrefix(s[i:], "\r\n") {
			next++
		}
		if keepEnds {
			i = next
		}
		lines, s = append(lines, s[:i]), s[next:]
	}
	return lines
}

// Join is sep.join(parts).
func Join(parts []string, sep string) (string, error) {
	size := 0
	for _, part := range parts {
		size += len(part) + len(sep)
		if size > MaxText {
			return "", ErrTextTooLong
		}
	}
	return strings.Join(parts, sep), nil
}

// Replace is s.replace(old, replacement, count).
func Replace(s, old, replacement string, count int) (string, error) {
	if growth := len(replacement) - len(old); growth > 0 && len(s)+strings.Count(s, old)*growth > MaxText {
		return "", ErrTextTooLong
	}
	return strings.Replace(s, old, replacement, count), nil
}

// pad widens s. align is <, > or ^, as in a format.
func pad(s string, width int, fill string, align byte) (string, error) {
	missing := width - utf8.RuneCountInString(s)
	if missing <= 0 {
		return s, nil
	}
	padding, err := Repeat(fill, missing)
	switch {
	case err != nil:
		return "", err
	case align == '<':
		return s + padding, nil
	case align == '^':
		half := missing / 2 * len(fill)
		return padding[:half] + s + padding[half:], nil
	}
	return padding + s, nil
}

// Center is s.center(width, fill), which leans left for an odd width.
func Center(s string, width int, fill string) (string, error) {
	if n := utf8.RuneCountInString(s); width > n && width%2 == 1 && n%2 == 0 {
		s = fill + s
	}
	return pad(s, width, fill, '^')
}
