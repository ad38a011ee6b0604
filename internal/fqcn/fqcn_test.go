package fqcn

import "testing"

func TestNames(t *testing.T) {
	for _, test := range []struct {
		name, short, withoutLegacy, collection, rest, base string
		reserved                                           bool
	}{
		{"copy", "copy", "copy", "", "copy", "copy", false},
		{"ansible.builtin.copy", "copy", "ansible.builtin.copy", Builtin, "copy", "copy", true},
		{"ansible.legacy.copy", "copy", "copy", Legacy, "copy", "copy", true},
		{"ansible.posix.mount", "ansible.posix.mount", "ansible.posix.mount", "ansible.posix", "mount", "mount", false},
		{"ansible.builtins.x", "ansible.builtins.x", "ansible.builtins.x", "ansible.builtins", "x", "x", false},
		{"a.b.net.tool", "a.b.net.tool", "a.b.net.tool", "a.b", "net.tool", "tool", false},
		{"a.b", "a.b", "a.b", "", "a.b", "b", false},
		{"", "", "", "", "", "", false},
	} {
		collection, rest := Split(test.name)
		got := [...]any{Short(test.name), TrimLegacy(test.name), collection, rest, Base(test.name), IsReserved(test.name), Join(collection, rest)}
		want := [...]any{test.short, test.withoutLegacy, test.collection, test.rest, test.base, test.reserved, test.name}
		if got != want {
			t.Errorf("%q: got %v, want %v", test.name, got, want)
		}
	}
}
