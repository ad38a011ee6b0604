package reshape

import "github.com/wasible/wasible/sdk/value"

// Without returns d less one key. It copies d only if that has the key.
func Without(d *value.Dict, key string) *value.Dict {
	if d.Has(key) {
		d = d.Clone()
		d.Delete(key)
	}
	return d
}

// Unique returns each name once, where it first stands.
func Unique(names []string) (out []string) {
	seen := map[string]bool{}
	for _, name := range names {
		if !seen[name] {
			out, seen[name] = append(out, name), true
		}
	}
	return out
}
