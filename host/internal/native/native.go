// Package native lists what wasible carries out itself, with no plugin: the actions, the
// statements of a playbook, the built-in lookups, and Jinja's own filters and tests.
package native

import (
	"slices"

	"github.com/wasible/wasible/host/internal/action"
	"github.com/wasible/wasible/host/internal/lookup"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/sdk/protocol"
)

// Modules returns the short names of the tasks that no plugin carries out.
func Modules() []string {
	return append(action.Names(), "meta", "include", "import_tasks", "import_role")
}

// Has reports whether the host itself answers to a name of a module, lookup, filter or test.
func Has(kind, name string) bool {
	switch kind {
	case protocol.KindModule:
		return slices.Contains(Modules(), name)
	case protocol.KindLookup:
		_, ok := lookup.Find(name)
		return ok
	case protocol.KindFilter:
		return jinja.HasFilter(name)
	}
	return jinja.HasTest(name)
}
