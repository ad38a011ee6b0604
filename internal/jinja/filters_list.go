package jinja

import (
	"errors"
	"slices"

	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/sdk/value"
)

func length(a *py.Args) (value.Value, error) {
	n, err := py.Len(a.Values[0])
	return int64(n), err
}

func toList(a *py.Args) (value.Value, error) { return value.NewList(slices.Clone(a.Items(0))...), nil }

func items(a *py.Args) (value.Value, error) {
	switch {
	case !isDefined(a.Values[0]):
		return value.NewList(), nil
	case !py.IsMapping(a.Values[0]):
		return nil, py.TypeError("Can only get item pairs from a mapping.")
	}
	pairs, err := py.Pairs(a.Values[0])
	return value.NewList(pairs...), err
}

// edge returns the item at index 0 or -1.
func edge(a *py.Args, index int64, which string) (value.Value, error) {
	sequence := a.Values[0]
	switch sequence.(type) {
	case string, *value.List, py.Range:
	default:
		sequence = value.Tuple(a.Items(0))
	}
	if v, found, err := py.Subscript(sequence, index); found {
		return v, err
	}
	return value.Undefined{Message: "No " + which + " item, sequence was empty."}, nil
}

func reverse(a *py.Args) (value.Value, error) {
	if _, isText := value.AsString(a.Values[0]); isText {
		return py.Slice(a.Values[0], [3]value.Value{2: int64(-1)})
	}
	if isDefined(a.Values[0]) && !py.Iterable(a.Values[0]) {
		return nil, errors.New("argument must be iterable")
	}
	items := slices.Clone(a.Items(0))
	slices.Reverse(items)
	return value.NewList(items...), nil
}

func join(a *py.Args) (value.Value, error) {
	items, get := a.Items(0), newGetter(a.Values[2], nil)
	parts := make([]string, len(items))
	for i, item := range items {
		v, err := get.from(item)
		if err == nil {
			parts[i], err = py.Str(v)
		}
		if err != nil {
			return nil, err
		}
	}
	return py.Join(parts, a.Str(1))
}

func sum(a *py.Args) (value.Value, error) {
	total, get := a.Values[2], newGetter(a.Values[1], nil)
	if _, isText := value.AsString(total); isText {
		return nil, py.TypeError("sum() can't sum strings [use ''.join(seq) instead]")
	}
	// Lists are added in place, in a copy, so that flattening takes linear time.
	joined, addsLists := total.(*value.List)
	if addsLists {
		joined = value.NewList(slices.Clone(joined.Items)...)
		total = joined
	}
	for _, item := range a.Items(0) {
		v, err := get.from(item)
		if list, ok := v.(*value.List); ok && addsLists && len(joined.Items)+len(list.Items) <= py.MaxItems {
			joined.Items = append(joined.Items, list.Items...)
		} else if err == nil {
			total, err = py.Binary("+", total, v)
		}
		if err != nil {
			return nil, err
		}
	}
	return total, nil
}

func batch(a *py.Args) (value.Value, error) {
	rows, row := value.NewList(), value.NewList()
	for _, item := range a.Items(0) {
		full, err := py.Equal(int64(len(row.Items)), a.Values[1])
		a.Fail(err)
		if full {
			rows.Items, row = append(rows.Items, row), value.NewList()
		}
		row.Items = append(row.Items, item)
	}
	if row.Items == nil {
		return rows, nil
	}
	if fill := a.Values[2]; fill != nil {
		if a.Int(1) > py.MaxItems {
			return nil, py.ErrTooManyItems
		}
		row.Items = append(row.Items, slices.Repeat([]value.Value{fill}, max(0, a.Int(1)-len(row.Items)))...)
	}
	rows.Items = append(rows.Items, row)
	return rows, nil
}

func sliceInto(a *py.Args) (value.Value, error) {
	items, count := a.Items(0), a.Int(1)
	switch {
	case count == 0:
		return nil, errors.New("integer division or modulo by zero")
	case count > py.MaxItems:
		return nil, py.ErrTooManyItems
	}
	size, longer := len(items)/count, len(items)%count
	columns := value.NewList()
	for i := range count {
		n := size
		if i < longer {
			n++
		}
		column := slices.Clone(items[:n])
		if fill := a.Values[2]; fill != nil && i >= longer {
			column = append(column, fill)
		}
		columns.Items, items = append(columns.Items, value.NewList(column...)), items[n:]
	}
	return columns, nil
}
