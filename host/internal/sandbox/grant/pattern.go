package grant

import (
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

// In a bound pattern a wildcard is a NUL, which no path or word can hold. So a
// * in an option's value stays literal.
const (
	wild     = "\x00"
	deepWild = wild + wild
)

// bind fills a pattern's {option} parts with what the task gave. An option that
// is missing or empty yields no pattern, and a list yields one for each item.
func bind(pattern string, given *value.Dict) []string {
	before, rest, found := strings.Cut(pattern, "{")
	name, after, closed := strings.Cut(rest, "}")
	before = strings.ReplaceAll(before, "*", wild)
	if !found {
		return []string{before}
	}
	fillings := []string{"{"}
	if closed && isOptionName(name) {
		fillings = words(given.At(name))
	} else {
		after = rest
	}
	var bound []string
	tails := bind(after, given)
	for _, filling := range fillings {
		if filling == "" || strings.Contains(filling, wild) {
			continue
		}
		for _, tail := range tails[:min(len(tails), maxBindings-len(bound))] {
			bound = append(bound, before+filling+tail)
		}
	}
	return bound
}

// words is Texts without the dicts, which name no path, word or address.
func words(v value.Value) []string {
	items, isList := value.AsSlice(v)
	if !isList {
		items = []value.Value{v}
	}
	var texts []string
	for _, item := range items {
		if _, isDict := item.(*value.Dict); !isDict && item != nil {
			texts = append(texts, value.Str(item))
		}
	}
	return texts
}

// OptionsIn returns the options that a pattern names.
func OptionsIn(pattern string) (names []string) {
	for _, part := range strings.Split(pattern, "{")[1:] {
		if name, _, closed := strings.Cut(part, "}"); closed && isOptionName(name) {
			names = append(names, name)
		}
	}
	return names
}

// maxBindings keeps a pattern that names several lists from multiplying without end.
const maxBindings = 10000

func isOptionName(s string) bool {
	return s != "" && strings.Trim(s, letters+digits+"_") == ""
}

const (
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits  = "0123456789"
)

// Texts returns an option's value as text: one for each item of a list.
func Texts(v value.Value) []string {
	items, isList := value.AsSlice(v)
	if !isList && v != nil {
		return []string{value.Str(v)}
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = value.Str(item)
	}
	return texts
}

// matchGlob matches a bound pattern whose wildcards stand for any text.
func matchGlob(pattern, text string) bool {
	head, pattern, isGlob := strings.Cut(pattern, wild)
	text, ok := strings.CutPrefix(text, head)
	if !isGlob {
		return ok && text == ""
	}
	for ok {
		head, pattern, isGlob = strings.Cut(pattern, wild)
		if !isGlob {
			return strings.HasSuffix(text, head)
		}
		_, text, ok = strings.Cut(text, head)
	}
	return false
}

// matchName reports whether a variable's or module's name fits any of the patterns.
func (p *Policy) matchName(patterns []string, name string) bool {
	for _, pattern := range patterns {
		if pattern == "*" || slices.ContainsFunc(bind(pattern, p.Given), func(bound string) bool { return matchGlob(bound, name) }) {
			return true
		}
	}
	return false
}

// steps splits a path into names, the first of which is "/" if it is absolute.
// ".." stays, since only the target knows where it leads.
func steps(path string) []string {
	var names []string
	if strings.HasPrefix(path, "/") {
		names = append(names, "/")
	}
	for name := range strings.SplitSeq(path, "/") {
		if name != "" && name != "." {
			names = append(names, name)
		}
	}
	return names
}

func joinSteps(names []string) string {
	switch {
	case len(names) == 0:
		return "."
	case names[0] == "/":
		return "/" + strings.Join(names[1:], "/")
	}
	return strings.Join(names, "/")
}

func hasPrefix(names, prefix []string) bool {
	return len(names) >= len(prefix) && slices.Equal(names[:len(prefix)], prefix)
}

// A scope is a bound path pattern: a fixed root, then names with wildcards.
type scope struct{ root, rest []string }

func newScope(bound string) scope {
	names := steps(bound)
	fixed := slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, wild) })
	if fixed < 0 {
		fixed = len(names)
	}
	return scope{names[:fixed], names[fixed:]}
}

// covers reports whether a path is in the scope, and with tree all below it too.
func (s scope) covers(names []string, tree bool) bool {
	if !hasPrefix(names, s.root) || tree && (len(s.rest) == 0 || s.rest[len(s.rest)-1] != deepWild) {
		return false
	}
	below := names[len(s.root):]
	return !slices.Contains(below, "..") && !slices.Contains(below, "/") && matchSteps(s.rest, below)
}

func matchSteps(pattern, names []string) bool {
	at, deepAt, deepEnd := 0, -1, 0
	for i := 0; i < len(names); {
		switch {
		case at < len(pattern) && pattern[at] == deepWild:
			deepAt, deepEnd = at, i
			at++
		case at < len(pattern) && matchGlob(pattern[at], names[i]):
			at++
			i++
		case deepAt >= 0:
			deepEnd++
			at, i = deepAt+1, deepEnd
		default:
			return false
		}
	}
	return !slices.ContainsFunc(pattern[at:], func(name string) bool { return name != deepWild })
}
