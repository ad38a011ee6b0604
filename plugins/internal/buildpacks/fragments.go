package main

import (
	"fmt"
	"slices"

	"github.com/wasible/wasible/sdk/value"
)

// fragments are parts of a module's entry that several modules share. A .yml file
// defines them under "fragments", and a module names one under "extends". They are
// known to the defining package and to those that import it.
type fragments map[value.Value]value.Value

// expand takes the fragments out of a manifest and writes out those that it uses.
func (f fragments) expand(piece *value.Dict) error {
	defined, _ := piece.Delete("fragments")
	for name, fragment := range asDict(defined).All() {
		f[name] = fragment
	}
	modules := asDict(piece.At("modules"))
	for _, module := range modules.Keys() {
		entry := asDict(modules.At(module))
		if !entry.Has("extends") {
			continue
		}
		name, _ := entry.Delete("extends")
		fragment, known := f[value.Str(name)]
		if !known {
			return fmt.Errorf("%s extends %s, which no imported package defines", value.Str(module), value.Repr(name))
		}
		modules.Set(module, overlay(fragment, entry))
	}
	return nil
}

func asDict(v value.Value) *value.Dict {
	dict, _ := v.(*value.Dict)
	return dict
}

// overlay joins dicts key by key and lists end to end. Otherwise own wins.
func overlay(shared, own value.Value) value.Value {
	if items, isList := value.AsSlice(own); isList {
		more, _ := value.AsSlice(shared)
		return value.NewList(slices.Concat(items, more)...)
	}
	if asDict(shared) == nil || asDict(own) == nil {
		return own
	}
	joined := asDict(shared).Clone()
	for key, v := range asDict(own).All() {
		joined.Set(key, overlay(joined.At(key), v))
	}
	return joined
}
