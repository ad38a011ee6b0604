package vars

import "github.com/wasible/wasible/sdk/value"

// AsDistrusted unwraps a merged definition whose keys may come from a managed host, so that it can be stored.
func AsDistrusted(v value.Value) (definition value.Value, ok bool) {
	d, ok := v.(distrusted)
	return d.definition, ok
}

// Distrusted undoes AsDistrusted.
func Distrusted(definition value.Value) value.Value { return distrusted{definition} }
