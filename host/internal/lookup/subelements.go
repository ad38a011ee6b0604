package lookup

import (
	"errors"
	"fmt"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

func subelements(_ Context, terms []value.Value, _ *value.Dict) ([]value.Value, error) {
	const usage = "subelements lookup expects a list of two or three items, "
	if len(terms) < 2 || len(terms) > 3 {
		return nil, errors.New(usage)
	}
	path, ok := terms[1].(string)
	if !ok {
		return nil, errors.New(usage + "first a dict or a list, second a string pointing to the subkey")
	}
	skipMissing := false
	if len(terms) == 3 {
		flags, ok := terms[2].(*value.Dict)
		if !ok {
			return nil, errors.New(usage + "the optional third item must be a dict with flags ('skip_missing',)")
		}
		skipMissing, _ = value.AsBool(flags.At("skip_missing"))
	}
	elements, err := elementsOf(terms[0])
	if err != nil {
		return nil, err
	}
	var out []value.Value
	for _, element := range elements {
		parent, ok, err := asDict(element)
		if err != nil {
			return nil, err
		} else if !ok {
			return nil, fmt.Errorf("subelements lookup expects a dictionary, got '%s'", value.Str(element))
		}
		if wasSkipped(parent) {
			continue
		}
		parent, children, err := detach(parent, strings.Split(path, "."), skipMissing)
		if err != nil {
			return nil, err
		}
		for _, child := range children {
			out = append(out, value.NewList(parent, child))
		}
	}
	return out, nil
}

func wasSkipped(result *value.Dict) bool {
	skipped, ok := result.Get("skipped")
	return ok && skipped != false
}

// elementsOf takes a list, or the values of a dict.
func elementsOf(v value.Value) ([]value.Value, error) {
	d, ok, err := asDict(v)
	if !ok {
		return iterate(v), nil
	}
	if err != nil || wasSkipped(d) {
		return nil, err
	}
	var elements []value.Value
	for _, element := range d.All() {
		elements = append(elements, element)
	}
	return elements, nil
}

// detach returns the list at keys, and a copy of parent without it.
func detach(parent *value.Dict, keys []string, skipMissing bool) (*value.Dict, []value.Value, error) {
	key := keys[0]
	v, ok := parent.Get(key)
	if !ok {
		if skipMissing {
			return nil, nil, nil
		}
		return nil, nil, fmt.Errorf("could not find '%s' key in iterated item '%s'", key, value.Str(parent))
	}
	parent = parent.Clone()
	if len(keys) == 1 {
		children, ok := v.(*value.List)
		if !ok {
			return nil, nil, fmt.Errorf("the key %s should point to a list, got '%s'", key, value.Str(v))
		}
		parent.Delete(key)
		return parent, children.Items, nil
	}
	inner, ok := v.(*value.Dict)
	if !ok {
		if skipMissing {
			return nil, nil, nil
		}
		return nil, nil, fmt.Errorf("the key %s should point to a dictionary, got '%s'", key, value.Str(v))
	}
	inner, children, err := detach(inner, keys[1:], skipMissing)
	parent.Set(key, inner)
	return parent, children, err
}
