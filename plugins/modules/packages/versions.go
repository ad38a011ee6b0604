package packages

import (
	"cmp"
	"path"
	"strings"
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func span(s string, in func(byte) bool) (head, rest string) {
	i := 0
	for i < len(s) && in(s[i]) {
		i++
	}
	return s[:i], s[i:]
}

// compareDigits compares numbers of any length.
func compareDigits(a, b string) int {
	a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// splitVersion takes [epoch:]version[-release] apart, for dpkg and rpm alike.
func splitVersion(full string) (epoch, version, release string) {
	if before, after, ok := strings.Cut(full, ":"); ok {
		epoch, full = before, after
	}
	if dash := strings.LastIndexByte(full, '-'); dash >= 0 {
		return epoch, full[:dash], full[dash+1:]
	}
	return epoch, full, ""
}

// compareDebian orders versions by deb-version(7).
func compareDebian(a, b string) int {
	epochA, versionA, releaseA := splitVersion(a)
	epochB, versionB, releaseB := splitVersion(b)
	return cmp.Or(compareDigits(epochA, epochB), compareDebianPart(versionA, versionB), compareDebianPart(releaseA, releaseB))
}

func compareDebianPart(a, b string) int {
	// A tilde sorts before the end, and letters before other signs.
	weight := func(s string, i int) int {
		switch {
		case i >= len(s):
			return 0
		case s[i] == '~':
			return -1
		case isLetter(s[i]):
			return int(s[i])
		}
		return int(s[i]) + 256
	}
	notDigit := func(c byte) bool { return !isDigit(c) }
	for a != "" || b != "" {
		var x, y string
		x, a = span(a, notDigit)
		y, b = span(b, notDigit)
		for i := range max(len(x), len(y)) {
			if order := cmp.Compare(weight(x, i), weight(y, i)); order != 0 {
				return order
			}
		}
		x, a = span(a, isDigit)
		y, b = span(b, isDigit)
		if order := compareDigits(x, y); order != 0 {
			return order
		}
	}
	return 0
}

func isGlob(s string) bool { return strings.ContainsAny(s, "*?[") }

// globMatch matches a name or version, neither of which holds a slash.
func globMatch(pattern, s string) bool {
	if !isGlob(pattern) {
		return pattern == s
	}
	matched, _ := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), s) // a broken pattern matches only itself
	return matched || pattern == s
}
