package jinja

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/sdk/value"
)

const prettyWidth = 80

func prettyPrint(r *renderer, a *py.Args) (value.Value, error) {
	v, _, err := py.Printable(a.Values[0])
	if err != nil {
		return nil, err
	}
	if _, isText := value.AsString(v); r.env.Rules.LazyContainers && !isText { // pprint knows neither the lazy list nor the lazy dict
		return value.Repr(v), nil
	}
	return layOut(sortKeys(v), 0, 0), nil
}

// sortKeys copies v with every dict in order. Keys that do not compare go by type.
func sortKeys(v value.Value) value.Value {
	if d, ok := v.(*value.Dict); ok {
		keys, sorted := d.Keys(), value.NewDict()
		slices.SortStableFunc(keys, func(a, b value.Value) int {
			if order, err := value.Compare(a, b); err == nil {
				return order
			}
			return strings.Compare(value.TypeName(a), value.TypeName(b))
		})
		for _, key := range keys {
			sorted.Set(key, sortKeys(d.At(key)))
		}
		return sorted
	}
	items, ok := value.AsSlice(v)
	if !ok {
		return v
	}
	items = slices.Clone(items)
	for i, item := range items {
		items[i] = sortKeys(item)
	}
	if _, isTuple := v.(value.Tuple); isTuple {
		return value.Tuple(items)
	}
	return value.NewList(items...)
}

// layOut prints v from a column, leaving room for the characters that follow it.
func layOut(v value.Value, column, following int) string {
	flat := value.Repr(v)
	if utf8.RuneCountInString(flat) <= prettyWidth-column-following {
		return flat
	}
	var labels []string
	items, _ := value.AsSlice(v)
	closing := flat[len(flat)-1:]
	switch v := v.(type) {
	case string:
		return layOutString(v, column, following)
	case *value.Dict:
		for key, item := range v.All() {
			labels, items = append(labels, value.Repr(key)+": "), append(items, item)
		}
	case value.Tuple:
		if len(v) == 1 {
			closing = ",)"
		}
	}
	if len(items) == 0 {
		return flat
	}
	lines := make([]string, len(items))
	for i, item := range items {
		if labels != nil {
			lines[i] = labels[i]
		}
		after := len(",")
		if i == len(items)-1 {
			after = following + len(closing)
		}
		lines[i] += layOut(item, column+1+utf8.RuneCountInString(lines[i]), after)
	}
	return flat[:1] + strings.Join(lines, ",\n"+strings.Repeat(" ", column+1)) + closing
}

var wordAndSpace = regexp.MustCompile(`\S*\s*`)

// layOutString prints a long string as adjacent literals, cut at line ends and spaces.
func layOutString(s string, column, following int) string {
	opening, closing := "", ""
	if column == 0 {
		opening, closing, column, following = "(", ")", 1, following+1
	}
	var pieces []string
	lines := py.SplitLines(s, true)
	for i, line := range lines {
		words, current := wordAndSpace.FindAllString(line, -1), ""
		for j, word := range words {
			room := prettyWidth - column
			if i == len(lines)-1 && j == len(words)-1 {
				room -= following
			}
			if current != "" && utf8.RuneCountInString(value.Repr(current+word)) > room {
				pieces, current = append(pieces, value.Repr(current)), ""
			}
			current += word
		}
		pieces = append(pieces, value.Repr(current))
	}
	if len(pieces) <= 1 {
		return value.Repr(s)
	}
	return opening + strings.Join(pieces, "\n"+strings.Repeat(" ", column)) + closing
}
