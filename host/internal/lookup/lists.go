package lookup

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

// maxItems bounds the lists that a short term can make: sequences and products.
const maxItems = 1_000_000

func tooMany(lookup string) error {
	return fmt.Errorf("the %s lookup would give more than %d items", lookup, maxItems)
}

func flattenOnce(terms []value.Value) []value.Value {
	var out []value.Value
	for _, term := range terms {
		if inner, ok := value.AsSlice(term); ok {
			out = append(out, inner...)
		} else {
			out = append(out, term)
		}
	}
	return out
}

func list(_ Context, terms []value.Value, _ *value.Dict) ([]value.Value, error) { return terms, nil }

func items(_ Context, terms []value.Value, _ *value.Dict) ([]value.Value, error) {
	return flattenOnce(terms), nil
}

func indexedItems(_ Context, terms []value.Value, _ *value.Dict) ([]value.Value, error) {
	out := flattenOnce(terms)
	for i, item := range out {
		out[i] = value.NewList(int64(i), item)
	}
	return out, nil
}

func dict(_ Context, terms []value.Value, _ *value.Dict) ([]value.Value, error) {
	var out []value.Value
	for _, term := range terms {
		d, ok, err := asDict(term)
		if err != nil {
			return nil, err
		} else if !ok {
			return nil, errors.New("with_dict expects a dict")
		}
		for key, v := range d.All() {
			out = append(out, value.NewDict("key", key, "value", v))
		}
	}
	return out, nil
}

func randomChoice(_ Context, terms []value.Value, _ *value.Dict) ([]value.Value, error) {
	if len(terms) == 0 {
		return nil, nil
	}
	return []value.Value{terms[rand.IntN(len(terms))]}, nil
}

// product gives every way to pick one item from each term, as grow joins them.
func product(lookup string, terms []value.Value, grow func(row []value.Value, item value.Value) []value.Value) ([]value.Value, error) {
	var rows [][]value.Value
	for _, item := range iterate(terms[0]) {
		rows = append(rows, []value.Value{item})
	}
	for _, term := range terms[1:] {
		column := iterate(term)
		if len(rows)*len(column) > maxItems {
			return nil, tooMany(lookup)
		}
		next := make([][]value.Value, 0, len(rows)*len(column))
		for _, row := range rows {
			for _, item := range column {
				next = append(next, grow(row, item))
			}
		}
		rows = next
	}
	out := make([]value.Value, len(rows))
	for i, row := range rows {
		out[i] = value.NewList(flattenOnce(row)...)
	}
	return out, nil
}

func nested(c Context, terms []value.Value, _ *value.Dict) ([]value.Value, error) {
	terms = spelt(c, terms)
	if len(terms) == 0 {
		return nil, errors.New("with_nested requires at least one element in the nested list")
	}
	// Items lose one level of nesting as they join a row, and another at the end.
	first := iterate(terms[0])
	if len(terms) == 1 {
		out := make([]value.Value, len(first))
		for i, item := range first {
			out[i] = value.NewList(flattenOnce(characters(item))...)
		}
		return out, nil
	}
	return product("nested", terms, func(row []value.Value, item value.Value) []value.Value {
		if len(row) == 1 {
			row = flattenOnce(row)
		}
		return append(row[:len(row):len(row)], flattenOnce([]value.Value{item})...)
	})
}

// spelt makes a list of letters of each term that is text, where the rules have it so.
func spelt(c Context, terms []value.Value) []value.Value {
	if !c.Rules().PlainTerms {
		return terms
	}
	lists := make([]value.Value, len(terms))
	for i, term := range terms {
		lists[i] = value.NewList(characters(term)...)
	}
	return lists
}

// characters iterates as Python does, text included.
func characters(v value.Value) []value.Value {
	if text, ok := v.(string); ok {
		return value.Strings(strings.Split(text, "")).Items
	}
	return iterate(v)
}

func cartesian(_ Context, terms []value.Value, _ *value.Dict) ([]value.Value, error) {
	if len(terms) == 0 {
		return nil, errors.New("with_cartesian requires at least one element in each list")
	}
	return product("cartesian", terms, func(row []value.Value, item value.Value) []value.Value {
		return append(row[:len(row):len(row)], item)
	})
}

func together(c Context, terms []value.Value, _ *value.Dict) ([]value.Value, error) {
	terms = spelt(c, terms)
	if len(terms) == 0 {
		return nil, errors.New("with_together requires at least one element in each list")
	}
	var rows [][]value.Value
	for column, term := range terms {
		for i, item := range iterate(term) {
			if i == len(rows) {
				rows = append(rows, make([]value.Value, len(terms)))
			}
			rows[i][column] = item
		}
	}
	out := make([]value.Value, len(rows))
	for i, row := range rows {
		out[i] = value.NewList(flattenOnce(row)...)
	}
	return out, nil
}

func flattened(_ Context, terms []value.Value, _ *value.Dict) ([]value.Value, error) {
	return flattenAll(nil, terms), nil
}

func flattenAll(out, terms []value.Value) []value.Value {
	for _, term := range terms {
		if value.Equal(term, "None") || value.Equal(term, "null") {
			break // Ansible drops the rest of this list too
		}
		if inner, ok := term.(*value.List); ok {
			out = flattenAll(out, inner.Items)
		} else {
			out = append(out, term)
		}
	}
	return out
}
