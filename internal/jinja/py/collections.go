package py

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wasible/wasible/sdk/value"
)

// Len is Python's len(v).
func Len(v Value) (int, error) {
	if s, ok := value.AsString(v); ok {
		return utf8.RuneCountInString(s), nil
	}
	switch v := v.(type) {
	case *value.List:
		return len(v.Items), nil
	case value.Tuple:
		return len(v), nil
	case *value.Dict:
		return v.Len(), nil
	case value.Bytes:
		return len(v), nil
	case *View:
		return len(v.Items), nil
	case Absent:
		return 0, nil
	case value.Mapping:
		return len(v.Keys()), nil
	case interface{ Len() int }:
		return v.Len(), nil
	}
	return 0, blame(TypeErrorf("object of type '%s' has no len()", value.TypeName(v)), v)
}

// Iterable reports whether a loop can walk v.
func Iterable(v Value) bool {
	switch v.(type) {
	case string, value.Text, *value.List, value.Tuple, *value.Dict, value.Bytes, *View, Absent, value.Mapping, Range:
		return true
	}
	return false
}

// Items returns what a loop over v would see. The caller must not change the slice.
func Items(v Value) ([]Value, error) {
	if s, ok := value.AsString(v); ok {
		if len(s) > MaxItems {
			return nil, ErrTooManyItems
		}
		return value.Strings(strings.Split(s, "")).Items, nil
	}
	switch v := v.(type) {
	case *value.List:
		return v.Items, nil
	case value.Tuple:
		return v, nil
	case *value.Dict:
		return v.Keys(), nil
	case *View:
		return v.Items, nil
	case Absent:
		return nil, nil
	case value.Mapping:
		return value.Strings(v.Keys()).Items, nil
	case value.Bytes:
		return generate(len(v), func(i int) Value { return int64(v[i]) })
	case Range:
		return generate(v.Len(), func(i int) Value { return v.At(i) })
	}
	return nil, blame(TypeErrorf("'%s' object is not iterable", value.TypeName(v)), v)
}

func generate(n int, item func(i int) Value) ([]Value, error) {
	if n > MaxItems {
		return nil, ErrTooManyItems
	}
	items := make([]Value, n)
	for i := range items {
		items[i] = item(i)
	}
	return items, nil
}

// IsMapping reports whether v is a dict or a lazy view of one.
func IsMapping(v Value) bool {
	switch v.(type) {
	case *value.Dict, value.Mapping:
		return true
	}
	return false
}

// AsDict returns a dict itself, or the top level of a lazy view as a dict.
func AsDict(v Value) (*value.Dict, error) {
	switch v := v.(type) {
	case *value.Dict:
		return v, nil
	case value.Mapping:
		d := value.NewDict()
		for _, key := range v.Keys() {
			item, _, err := v.Lookup(key)
			if err != nil {
				return nil, err
			}
			d.Set(key, item)
		}
		return d, nil
	}
	return nil, blame(errors.New("'"+value.TypeName(v)+"' object has no attribute 'items'"), v)
}

// Pairs returns the items of a mapping as tuples of key and value.
func Pairs(v Value) ([]Value, error) {
	d, err := AsDict(v)
	pairs := make([]Value, 0, d.Len())
	for key, item := range d.All() {
		pairs = append(pairs, value.Tuple{key, item})
	}
	return pairs, err
}

// Subscript is Python's v[key], for which anything missing or unsuitable is not found.
func Subscript(v, key Value) (item Value, found bool, err error) {
	switch v := v.(type) {
	case *value.Dict:
		if err := CheckKey(key); err != nil {
			return nil, false, blame(nil, key)
		}
		item, found = v.Get(key)
		return item, found, nil
	case value.Mapping:
		if name, ok := value.AsString(key); ok {
			return v.Lookup(name)
		}
		return nil, false, blame(nil, key)
	}
	i, isIndex := AsInt(key)
	n, err := Len(v)
	if i < 0 {
		i += n
	}
	if !isIndex || err != nil || i < 0 || i >= n {
		return nil, false, nil // what has no length has no items
	}
	if s, ok := value.AsString(v); ok {
		s = s[Offset(s, i):]
		return s[:Offset(s, 1)], true, nil
	}
	switch v := v.(type) {
	case value.Bytes:
		return int64(v[i]), true, nil
	case Range:
		return v.At(i), true, nil
	}
	items, ok := value.AsSlice(v)
	if !ok {
		return nil, false, nil
	}
	return items[i], true, nil
}

// Offset is where character i of s starts, or len(s) if there are fewer.
func Offset(s string, i int) int {
	for offset := range s {
		i--
		if i < 0 {
			return offset
		}
	}
	return len(s)
}

// sliceRange gives the indexes that start:stop:step picks from n items.
func sliceRange(n int, bounds [3]Value) (Range, error) {
	var given [3]int
	for i, bound := range bounds {
		var ok bool
		if given[i], ok = AsInt(bound); !ok && bound != nil {
			return Range{}, blame(TypeError("slice indices must be integers or None or have an __index__ method"), bound)
		}
	}
	step := given[2]
	if bounds[2] == nil {
		step = 1
	} else if step == 0 {
		return Range{}, errors.New("slice step cannot be zero")
	}
	low, high := 0, n
	ends := [2]int{low, high}
	if step < 0 {
		low, high = -1, n-1
		ends = [2]int{high, low}
	}
	for i := range ends {
		if given[i] < 0 {
			given[i] += n
		}
		if bounds[i] != nil {
			ends[i] = max(low, min(given[i], high))
		}
	}
	return Range{int64(ends[0]), int64(ends[1]), int64(max(-n-1, min(step, n+1)))}, nil
}

func pick[T any](items []T, r Range) []T {
	out := make([]T, r.Len())
	for i := range out {
		out[i] = items[r.At(i)]
	}
	return out
}

// Slice is Python's v[start:stop:step].
func Slice(v Value, bounds [3]Value) (Value, error) {
	n, _ := Len(v)
	r, err := sliceRange(n, bounds)
	switch v := v.(type) {
	case value.Undefined:
		return v, nil
	case string, value.Text, *value.List, value.Tuple, value.Bytes, Range:
		if err != nil {
			return nil, err
		}
	}
	switch x := v.(type) {
	case string, value.Text:
		s := value.Str(x)
		if r.Step == 1 {
			s = s[Offset(s, int(r.Start)):]
			return like(v, s[:Offset(s, r.Len())]), nil
		}
		return like(v, strings.Join(pick(strings.Split(s, ""), r), "")), nil
	case *value.List:
		return value.NewList(pick(x.Items, r)...), nil
	case value.Tuple:
		return value.Tuple(pick(x, r)), nil
	case value.Bytes:
		return value.Bytes(pick(x, r)), nil
	case Range:
		return NewRange(x.At(int(r.Start)), x.At(int(r.Stop)), x.Step*r.Step)
	case *value.Dict, value.Mapping:
		return nil, TypeError("unhashable type: 'slice'")
	}
	return nil, blame(TypeErrorf("'%s' object is not subscriptable", value.TypeName(v)), v)
}

// Contains is Python's item in container.
func Contains(container, item Value) (bool, error) {
	switch c := container.(type) {
	case string, value.Text:
		part, ok := value.AsString(item)
		if !ok {
			return false, blame(TypeErrorf("'in <string>' requires string as left operand, not %s", value.TypeName(item)), item)
		}
		return strings.Contains(value.Str(c), part), nil
	case *value.Dict:
		if err := CheckKey(item); err != nil {
			return false, err
		}
		return c.Has(item), nil
	case value.Mapping:
		return mappingHas(c, item)
	case value.Bytes:
		if part, ok := item.(value.Bytes); ok {
			return bytes.Contains(c, part), nil
		}
		if _, ok := AsInt(item); !ok {
			return false, blame(TypeErrorf("a bytes-like object is required, not '%s'", value.TypeName(item)), item)
		}
	case Range:
		if n, ok := AsInt(item); ok {
			i := int((int64(n) - c.Start) / c.Step)
			return i >= 0 && i < c.Len() && c.At(i) == int64(n), nil
		}
	case *View:
		if err := CheckKey(item); err != nil && c.Kind == "dict_keys" {
			return false, err
		}
	}
	if !Iterable(container) {
		return false, blame(TypeErrorf("argument of type '%s' is not iterable", value.TypeName(container)), container)
	}
	items, err := Items(container)
	if err != nil {
		return false, err
	}
	i, err := indexOf(items, item)
	return i >= 0, err
}

// mappingHas looks for a key without working out its value.
func mappingHas(m value.Mapping, key Value) (bool, error) {
	name, ok := value.AsString(key)
	if !ok {
		return false, CheckKey(key)
	}
	if quick, ok := Unwrap(m).(interface{ Has(key string) bool }); ok {
		return quick.Has(name), nil
	}
	return slices.Contains(m.Keys(), name), nil
}

func indexOf(items []Value, item Value) (int, error) {
	for i, candidate := range items {
		if same, err := Equal(candidate, item); same || err != nil {
			return i, err
		}
	}
	return -1, nil
}

// Sort orders a copy of items by their keys, keeping equal ones in order.
func Sort(items []Value, key func(Value) (Value, error), reverse bool) ([]Value, error) {
	type keyed struct{ key, item Value }
	var err error
	rows := make([]keyed, len(items))
	for i, item := range items {
		rows[i].item = item
		if rows[i].key, err = key(item); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(rows, func(a, b keyed) int {
		if reverse {
			a, b = b, a
		}
		if err != nil {
			return 0
		}
		var order int
		order, err = compare("<", a.key, b.key, 0)
		return order
	})
	sorted := make([]Value, len(rows))
	for i, row := range rows {
		sorted[i] = row.item
	}
	return sorted, err
}
