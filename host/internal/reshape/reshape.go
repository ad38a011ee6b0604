// Package reshape copies values for keeping or showing.
package reshape

import "github.com/wasible/wasible/sdk/value"

// Copy returns v with its tuples as lists. Unless edit is nil, it may replace or leave out each entry of a dict.
func Copy(v value.Value, edit func(key, item value.Value) (_ value.Value, keep bool)) value.Value {
	if d, ok := v.(*value.Dict); ok {
		out := &value.Dict{}
		if edit == nil {
			out = d.Clone() // with its places in the source
		}
		for key, item := range d.All() {
			keep := true
			if edit != nil {
				item, keep = edit(key, item)
			}
			if keep {
				out.Set(key, Copy(item, edit))
			}
		}
		return out
	}
	items, ok := value.AsSlice(v)
	if !ok {
		return v
	}
	out := make([]value.Value, len(items))
	for i, item := range items {
		out[i] = Copy(item, edit)
	}
	return value.NewList(out...)
}
