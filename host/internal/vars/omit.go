package vars

import "github.com/wasible/wasible/sdk/value"

// IsOmit reports whether v is the value of the variable omit.
func IsOmit(v value.Value) bool {
	text, _ := value.AsString(v)
	return text == value.Omit
}

// WithoutOmitted drops omitted keys at every depth. It copies only what it changes.
func WithoutOmitted(v value.Value) value.Value {
	if !holdsOmit(v) {
		return v
	}
	switch v := v.(type) {
	case *value.Dict:
		out := &value.Dict{}
		for key, item := range v.All() {
			if !IsOmit(item) {
				out.Set(key, WithoutOmitted(item))
			}
		}
		return out
	case *value.List:
		out := value.NewList()
		for _, item := range v.Items {
			out.Items = append(out.Items, WithoutOmitted(item))
		}
		return out
	}
	return v
}

func holdsOmit(v value.Value) bool {
	switch v := v.(type) {
	case *value.Dict:
		for _, item := range v.All() {
			if IsOmit(item) || holdsOmit(item) {
				return true
			}
		}
	case *value.List:
		for _, item := range v.Items {
			if holdsOmit(item) {
				return true
			}
		}
	}
	return false
}
