package sandbox

import "github.com/wasible/wasible/sdk/value"

// walk shows visit a value and all within it, each with its key if it has one. It stops, and returns false, once visit does.
func walk(v value.Value, visit func(key, item value.Value) bool) bool { return walkAt(nil, v, visit) }

func walkAt(key, v value.Value, visit func(key, item value.Value) bool) bool {
	if !visit(key, v) {
		return false
	}
	dict, _ := v.(*value.Dict)
	for key, item := range dict.All() {
		if !walkAt(key, item, visit) {
			return false
		}
	}
	items, _ := value.AsSlice(v)
	for _, item := range items {
		if !walkAt(nil, item, visit) {
			return false
		}
	}
	return true
}

func isCollection(v value.Value) bool {
	_, isDict := v.(*value.Dict)
	_, isList := value.AsSlice(v)
	return isDict || isList
}
