package vars

import (
	"slices"

	"github.com/wasible/wasible/sdk/value"
)

// IsOmit reports whether v is the value of the variable omit.
func IsOmit(v value.Value) bool {
	text, _ := value.AsString(v)
	return text == value.Omit
}

// WithoutOmitted drops omitted keys at every depth. It copies only what it changes.
func WithoutOmitted(v value.Value) value.Value { return withoutOmitted(v, false) }

func withoutOmitted(v value.Value, itemsToo bool) value.Value {
	if !holdsOmit(v) {
		return v
	}
	switch v := v.(type) {
	case *value.Dict:
		out := &value.Dict{}
		for key, item := range v.All() {
			if !IsOmit(item) {
				out.Set(key, withoutOmitted(item, itemsToo))
			}
		}
		return out
	case *value.List:
		out := value.NewList()
		for _, item := range v.Items {
			if !itemsToo || !IsOmit(item) {
				out.Items = append(out.Items, withoutOmitted(item, itemsToo))
			}
		}
		return out
	}
	return v
}

func holdsOmit(v value.Value) bool {
	switch v := v.(type) {
	case *value.Dict:
		for _, item := range v.All() {
			if holdsOmit(item) {
				return true
			}
		}
	case *value.List:
		return slices.ContainsFunc(v.Items, holdsOmit)
	}
	return IsOmit(v)
}
