package grant

import (
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/sdk/value"
)

// bind fills a pattern's {option} parts with what the task gave. An option that
// is missing or empty yields no pattern, and a list yields one for each item.
func bind(pattern string, given *value.Dict) []string {
	before, rest, found := strings.Cut(pattern, "{")
	name, after, closed := strings.Cut(rest, "}")
	before = strings.ReplaceAll(before, "*", fence.Wild)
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
		if filling == "" || strings.Contains(filling, fence.Wild) {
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

// matchName reports whether a variable's or module's name fits any of the patterns.
func (p *Policy) matchName(patterns []string, name string) bool {
	for _, pattern := range patterns {
		if pattern == "*" || slices.ContainsFunc(bind(pattern, p.Given), func(bound string) bool { return fence.Match(bound, name) }) {
			return true
		}
	}
	return false
}
