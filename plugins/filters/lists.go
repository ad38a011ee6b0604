package filters

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

// maxItems bounds the lists that a filter makes out of much smaller input.
const maxItems = 2_000_000

var errTooMany = errors.New("the result would hold more than " + strconv.Itoa(maxItems) + " items")

func registerLists() {
	define.Filter("flatten", "mylist, levels=None, skip_nulls=True", func(a *define.Args) (value.Value, error) {
		levels := math.MaxInt
		if a.Value("levels") != nil {
			levels = a.Int("levels")
		}
		return value.NewList(flatten(a, nil, a.Items("mylist"), levels, a.Bool("skip_nulls"))...), nil
	})
	define.Filter("zip", "*, strict=False", zip)
	define.Filter("zip_longest", "*, fillvalue=None", func(a *define.Args) (value.Value, error) {
		lists := iterables(a)
		return rows(lists, len(slices.MaxFunc(lists, byLength)), a.Value("fillvalue")), nil
	})
	define.Filter("product", "*, repeat=1", product)
	define.Filter("permutations", "iterable, r=None", func(a *define.Args) (value.Value, error) { return selections(a, true) })
	define.Filter("combinations", "iterable, r", func(a *define.Args) (value.Value, error) { return selections(a, false) })
}

func mapItems[T any](items []T, convert func(T) value.Value) *value.List {
	out := make([]value.Value, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return value.NewList(out...)
}

func flatten(a *define.Args, out, items []value.Value, levels int, skipNulls bool) []value.Value {
	for _, item := range items {
		if undefined, ok := item.(value.Undefined); ok && skipNulls {
			a.Fail(undefined)
		}
		if inner, ok := value.AsSlice(item); ok && levels > 0 {
			out = flatten(a, out, inner, levels-1, skipNulls)
		} else if !skipNulls || (item != nil && item != "None" && item != "null") {
			out = append(out, item)
		}
	}
	return out
}

func iterables(a *define.Args) [][]value.Value {
	lists := make([][]value.Value, len(a.Rest))
	for i, v := range a.Rest {
		items, err := define.Items(v)
		a.Fail(err)
		lists[i] = items
	}
	return lists
}

func byLength(a, b []value.Value) int { return len(a) - len(b) }

func zip(a *define.Args) (value.Value, error) {
	lists := iterables(a)
	shortest := len(slices.MinFunc(lists, byLength))
	if a.Bool("strict") && shortest != len(slices.MaxFunc(lists, byLength)) {
		return nil, errors.New("zip() arguments are not of the same length")
	}
	return rows(lists, shortest, nil), nil
}

func rows(columns [][]value.Value, count int, fill value.Value) *value.List {
	out := make([]value.Value, count)
	for i := range out {
		row := make(value.Tuple, len(columns))
		for j, column := range columns {
			row[j] = fill
			if i < len(column) {
				row[j] = column[i]
			}
		}
		out[i] = row
	}
	return value.NewList(out...)
}

func product(a *define.Args) (value.Value, error) {
	if repeat := a.Int("repeat"); repeat < 0 {
		return nil, errors.New("repeat argument cannot be negative")
	} else if repeat > maxItems/len(a.Rest) {
		return nil, errTooMany
	}
	lists := slices.Repeat(iterables(a), a.Int("repeat"))
	count := 1
	for _, list := range lists {
		count = min(count*len(list), maxItems+1)
	}
	if count*len(lists) > maxItems {
		return nil, errTooMany
	}
	out := make([]value.Value, count)
	for i := range out {
		row, rest := make(value.Tuple, len(lists)), i
		for j, list := range slices.Backward(lists) {
			row[j], rest = list[rest%len(list)], rest/len(list)
		}
		out[i] = row
	}
	return value.NewList(out...), nil
}

// selections lists the ways to take r items: in every order, or in their own.
func selections(a *define.Args, everyOrder bool) (value.Value, error) {
	items := a.Items("iterable")
	size := len(items)
	if a.Value("r") != nil || !everyOrder {
		size = a.Int("r")
	}
	if size < 0 {
		return nil, errors.New("r must be non-negative")
	} else if size > len(items) {
		return value.NewList(), nil
	}
	var out []value.Value
	taken := make([]bool, len(items))
	var extend func(row value.Tuple, from int)
	extend = func(row value.Tuple, from int) {
		if len(row) == size {
			out = append(out, slices.Clone(row))
			return
		}
		end := len(items) - (size - len(row) - 1)
		if everyOrder {
			from, end = 0, len(items)
		}
		for i := from; i < end && len(out)*size <= maxItems; i++ {
			if !taken[i] {
				taken[i] = true
				extend(append(row, items[i]), i+1)
				taken[i] = false
			}
		}
	}
	extend(value.Tuple{}, 0)
	if len(out)*size > maxItems {
		return nil, errTooMany
	}
	return value.NewList(out...), nil
}
