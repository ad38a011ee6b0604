// Package fqcn holds the rules for the names of modules and other plugins.
//
// A fully qualified collection name is NAMESPACE.COLLECTION.NAME. Two collections
// are special: ansible.builtin is what comes with Ansible, and ansible.legacy is
// the same with the project's own plugins searched first, as for a short name.
package fqcn

import "strings"

// The two collections that need not be installed.
const (
	Builtin = "ansible.builtin"
	Legacy  = "ansible.legacy"
)

// Short removes ansible.builtin or ansible.legacy from the front of a name. Any other collection stays.
func Short(name string) string {
	if short, ok := CutBuiltin(name); ok {
		return short
	}
	return TrimLegacy(name)
}

// TrimLegacy gives the short name that one under ansible.legacy stands for. Any other name stays as it is.
func TrimLegacy(name string) string { return strings.TrimPrefix(name, Legacy+".") }

// CutBuiltin removes ansible.builtin from the front of a name, and reports whether it was there.
func CutBuiltin(name string) (short string, found bool) { return strings.CutPrefix(name, Builtin+".") }

// IsReserved reports whether a name lies under ansible.builtin or ansible.legacy.
func IsReserved(name string) bool { return Short(name) != name }

// Join puts a collection, which may be empty, in front of a name.
func Join(collection, name string) string {
	if collection == "" {
		return name
	}
	return collection + "." + name
}

// Split separates NAMESPACE.COLLECTION from the rest, which may hold dots of its
// own. The collection is empty for a name of fewer than three parts.
func Split(name string) (collection, rest string) {
	parts := strings.SplitN(name, ".", 3)
	if len(parts) < 3 {
		return "", name
	}
	return parts[0] + "." + parts[1], parts[2]
}

// Base returns what follows the last dot.
func Base(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }
