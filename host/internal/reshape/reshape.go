// Package reshape copies values for keeping or showing.
package reshape

import "github.com/wasible/wasible/sdk/value"

// Copy returns v with its tuples as lists. Unless edit is nil, it may change the copy of each dict, innermost first.
func Copy(v value.Value, edit func(*value.Dict)) value.Value {
	if d, ok := v.(*value.Dict); ok {
		out := d.Clone()
		for key, item := range d.All() {
			out.Set(key, Copy(item, edit))
		}
		if edit != nil {
			edit(out)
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
