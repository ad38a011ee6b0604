package jinja

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/sdk/value"
)

// getter follows the attribute argument of a filter, such as "a.b.0".
type getter struct {
	path []value.Value
	// fallback, unless nil, stands in for whatever is undefined.
	fallback value.Value
	// foldCase lowers a string that is found.
	foldCase bool
}

func newGetter(attribute, fallback value.Value) getter {
	g := getter{fallback: fallback}
	if text, ok := value.AsString(attribute); ok {
		for part := range strings.SplitSeq(text, ".") {
			var key value.Value = part
			if strings.Trim(part, "0123456789") == "" {
				if index, err := strconv.ParseInt(part, 10, 64); err == nil {
					key = index
				}
			}
			g.path = append(g.path, key)
		}
	} else if attribute != nil {
		g.path = []value.Value{attribute}
	}
	return g
}

func (g getter) folding(foldCase bool) getter {
	g.foldCase = foldCase
	return g
}

func (g getter) from(v value.Value) (_ value.Value, err error) {
	for _, key := range g.path {
		if v, err = getItem(v, key); err != nil {
			return nil, err
		}
		if g.fallback != nil && !isDefined(v) {
			v = g.fallback
		}
	}
	if s, ok := value.AsString(v); ok && g.foldCase {
		return py.Lower(s), nil
	}
	return v, nil
}

// step is what map or select does to one item.
type step func(item value.Value) (value.Value, error)

// named returns the step that applies the filter or test that args[0] names, with the other arguments.
func (r *renderer) named(find func(string) (*callable, error), args []value.Value, kwargs *value.Dict) (step, error) {
	name, err := py.Str(args[0])
	if err != nil {
		return nil, err
	}
	c, err := find(name)
	return func(item value.Value) (value.Value, error) {
		return r.apply(c, append(append(make([]value.Value, 0, 4), item), args[1:]...), kwargs)
	}, err
}

func (r *renderer) mapping(a *py.Args) (step, error) {
	if len(a.Rest) > 0 {
		return r.named(r.env.filter, a.Rest, a.Keywords)
	}
	attribute, found := a.Keywords.Delete("attribute")
	fallback, _ := a.Keywords.Delete("default")
	switch {
	case !found:
		return nil, errors.New("map requires a filter argument")
	case a.Keywords.Len() > 0:
		return nil, fmt.Errorf("Unexpected keyword argument '%s'", a.Keywords.Keys()[0])
	}
	return newGetter(attribute, fallback).from, nil
}

func mapItems(r *renderer, a *py.Args) (value.Value, error) {
	if !a.Bool(0) {
		return value.NewList(), nil
	}
	apply, err := r.mapping(a)
	if err != nil {
		return nil, err
	}
	items := a.Items(0)
	out := make([]value.Value, len(items))
	for i, item := range items {
		if out[i], err = apply(item); err != nil {
			return nil, err
		}
	}
	return value.NewList(out...), nil
}

func selector(keep, byAttribute bool) *builtin {
	return def("value, *args, **kwargs", func(r *renderer, a *py.Args) (_ value.Value, err error) {
		kept, args := value.NewList(), a.Rest
		if !a.Bool(0) {
			return kept, nil
		}
		var get getter
		if byAttribute {
			if len(args) == 0 {
				return nil, errors.New("Missing parameter for attribute name")
			}
			get, args = newGetter(args[0], nil), args[1:]
		}
		var test step
		if len(args) > 0 {
			if test, err = r.named(r.env.test, args, a.Keywords); err != nil {
				return nil, err
			}
		}
		for _, item := range a.Items(0) {
			if holds, err := passes(item, get, test); err != nil {
				return nil, err
			} else if holds == keep {
				kept.Items = append(kept.Items, item)
			}
		}
		return kept, nil
	})
}

func passes(item value.Value, get getter, test step) (bool, error) {
	v, err := get.from(item)
	if test != nil && err == nil {
		v, err = test(v)
	}
	if err != nil {
		return false, err
	}
	return py.Truth(v)
}

func sortItems(a *py.Args) (value.Value, error) {
	attributes := a.Values[3:]
	if text, ok := value.AsString(attributes[0]); ok {
		attributes = value.Strings(strings.Split(text, ",")).Items
	}
	getters := make([]getter, len(attributes))
	for i, attribute := range attributes {
		getters[i] = newGetter(attribute, nil).folding(!a.Bool(2))
	}
	sorted, err := py.Sort(a.Items(0), func(item value.Value) (_ value.Value, err error) {
		key := make(value.Tuple, len(getters))
		for i := 0; i < len(key) && err == nil; i++ {
			key[i], err = getters[i].from(item)
		}
		return key, err
	}, a.Bool(1))
	return value.NewList(sorted...), err
}

func dictSort(a *py.Args) (value.Value, error) {
	position, known := map[string]int64{"key": 0, "value": 1}[a.Str(2)]
	if !known {
		return nil, errors.New(`You can only sort by either "key" or "value"`)
	}
	pairs, err := py.Pairs(a.Values[0])
	a.Fail(err)
	sorted, err := py.Sort(pairs, newGetter(position, nil).folding(!a.Bool(1)).from, a.Bool(3))
	return value.NewList(sorted...), err
}

func groupBy(a *py.Args) (value.Value, error) {
	label := newGetter(a.Values[1], a.Values[2])
	key := label.folding(!a.Bool(3))
	sorted, err := py.Sort(a.Items(0), key.from, false)
	if err != nil {
		return nil, err
	}
	groups := value.NewList()
	var members *value.List
	var previous value.Value
	for _, item := range sorted {
		current, err := key.from(item)
		a.Fail(err)
		same := false
		if members != nil {
			same, err = py.Equal(previous, current)
			a.Fail(err)
		}
		if !same {
			grouper, _ := label.from(item)
			members, previous = value.NewList(), current
			groups.Items = append(groups.Items, value.Tuple{grouper, members})
		}
		members.Items = append(members.Items, item)
	}
	return groups, nil
}

// extreme is min or max: the first item that no other beats by op.
func extreme(op string) *builtin {
	return pure("value, case_sensitive=False, attribute=None", func(a *py.Args) (value.Value, error) {
		get := newGetter(a.Values[2], nil).folding(!a.Bool(1))
		var best, bestKey value.Value = value.Undefined{Message: "No aggregated item, sequence was empty."}, nil
		for i, item := range a.Items(0) {
			key, err := get.from(item)
			better := i == 0
			if !better && err == nil {
				better, err = py.Compare(op, key, bestKey)
			}
			if err != nil {
				return nil, err
			}
			if better {
				best, bestKey = item, key
			}
		}
		return best, nil
	})
}
