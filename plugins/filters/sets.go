package filters

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

func registerSets() {
	define.Filter("unique", "a, case_sensitive=None, attribute=None", unique)
	define.Filter("union", "a, b", setFilter(func(inA, inB bool) bool { return inA || inB }))
	define.Filter("intersect", "a, b", setFilter(func(inA, inB bool) bool { return inA && inB }))
	define.Filter("difference", "a, b", setFilter(func(_, inB bool) bool { return !inB }))
	define.Filter("symmetric_difference", "a, b", setFilter(func(inA, inB bool) bool { return inA != inB }))
	define.Test("subset", "a, b", func(a *define.Args) (value.Value, error) { return isSubset(a, "a", "b"), nil })
	define.Test("superset", "a, b", func(a *define.Args) (value.Value, error) { return isSubset(a, "b", "a"), nil })
	define.Test("contains", "seq, value", contains)
}

// identity is a text that two values share if they are equal.
func identity(a *define.Args, v value.Value) string {
	var parts []string
	switch v := v.(type) {
	case string:
		return strconv.Itoa(len(v)) + "'" + v
	case value.Undefined:
		a.Fail(v)
	case *value.Dict:
		for key, item := range v.All() {
			parts = append(parts, identity(a, key)+":"+identity(a, item))
		}
		slices.Sort(parts)
	case *value.List, value.Tuple:
		items, _ := value.AsSlice(v)
		for _, item := range items {
			parts = append(parts, identity(a, item))
		}
	default:
		if whole, ok := define.ToInteger(v); ok && value.Equal(v, whole) {
			return whole.String()
		}
		return value.Repr(v)
	}
	return value.TypeName(v) + "(" + strings.Join(parts, ",") + ")"
}

func identities(a *define.Args, items []value.Value) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[identity(a, item)] = true
	}
	return set
}

// firstOfEach keeps the first of the items that have the same key, if it is wanted.
func firstOfEach(a *define.Args, items, keys []value.Value, wanted func(id string) bool) *value.List {
	out := value.NewList()
	seen := make(map[string]bool, len(items))
	for i, item := range items {
		if id := identity(a, keys[i]); !seen[id] && wanted(id) {
			seen[id] = true
			out.Items = append(out.Items, item)
		}
	}
	return out
}

func setFilter(keep func(inA, inB bool) bool) define.Func {
	return func(a *define.Args) (value.Value, error) {
		left, right := a.Items("a"), a.Items("b")
		inA, inB := identities(a, left), identities(a, right)
		both := slices.Concat(left, right)
		return firstOfEach(a, both, both, func(id string) bool { return keep(inA[id], inB[id]) }), nil
	}
}

func unique(a *define.Args) (value.Value, error) {
	items := a.Items("a")
	keys := make([]value.Value, len(items))
	for i, item := range items {
		key, err := attribute(item, a.Value("attribute"))
		if err != nil {
			return nil, err
		}
		if text, ok := key.(string); ok && !a.Bool("case_sensitive") {
			key = strings.ToLower(text)
		}
		if _, undefined := key.(value.Undefined); !undefined && !value.Hashable(key) {
			if a.Value("case_sensitive") == false || a.Bool("attribute") {
				return nil, errors.New("Jinja2's unique filter failed and we cannot fall back to Ansible's version " +
					"as it does not support the parameters supplied")
			}
			keys = items // with a list or dict among the items, Ansible compares them all exactly
			break
		}
		keys[i] = key
	}
	return firstOfEach(a, items, keys, func(string) bool { return true }), nil
}

// attribute follows a dotted path of keys and indexes, as Jinja's filters do.
func attribute(item, path value.Value) (value.Value, error) {
	if path == nil {
		return item, nil
	}
	for step := range strings.SplitSeq(value.Str(path), ".") {
		var key value.Value = step
		index, err := strconv.Atoi(step)
		if err == nil {
			key = int64(index)
		}
		d, isDict := item.(*value.Dict)
		items, _ := define.Items(item)
		if index < 0 {
			index += len(items)
		}
		switch {
		case d.Has(key):
			item = d.At(key)
		case !isDict && err == nil && index >= 0 && index < len(items):
			item = items[index]
		default:
			return nil, value.Undefined{Message: "'" + value.TypeName(item) + " object' has no attribute " + value.Repr(key)}
		}
	}
	return item, nil
}

func isSubset(a *define.Args, part, whole string) bool {
	for _, item := range slices.Concat(a.Items(part), a.Items(whole)) {
		a.Fail(define.Unhashable(item))
	}
	all := identities(a, a.Items(whole))
	return !slices.ContainsFunc(a.Items(part), func(item value.Value) bool { return !all[identity(a, item)] })
}

func contains(a *define.Args) (value.Value, error) {
	want := a.Value("value")
	switch seq := a.Value("seq").(type) {
	case string:
		return strings.Contains(seq, a.String("value")), nil
	case *value.Dict:
		return seq.Has(want), define.Unhashable(want)
	}
	return slices.ContainsFunc(a.Items("seq"), func(item value.Value) bool {
		if undefined, ok := item.(value.Undefined); ok {
			a.Fail(undefined)
		}
		return value.Equal(item, want)
	}), nil
}
