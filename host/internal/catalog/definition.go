package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/sdk/protocol"
)

// Definition is one module, filter, test or lookup.
type Definition struct {
	// Entry is its part of the manifest, with its Traits.
	*protocol.Entry
	Kind     string
	Name     string // as in the manifest
	FullName string // with its collection, if it has one
	Plugin   string // the name of the plugin or pack
	File     string // empty for a built-in

	Trust Trust
	Grant protocol.Needs
	// GrantAliases are the other names, by option, under which the lock lets a task's value bind Grant.
	GrantAliases map[string][]string
	Local        bool // the grant covers a target that is the controller
	Unconfined   bool // the lock lets its commands run on a host that cannot confine them
	Runner       Runner

	// Interpreted says that it is Python, whose libraries look for much that they can do without.
	Interpreted bool
	// GivesSecrets says that what it returns is kept as a vault's content is.
	GivesSecrets bool
	// Unapproved, if the lock does not have it, says how to get it there.
	Unapproved string

	digest string // of an outside plugin's file
}

// Describe returns what a manifest offers, with no grant and no runner.
func Describe(m *protocol.Manifest, file string) []*Definition {
	var all []*Definition
	for _, kind := range manifest.Kinds {
		entries := *manifest.Entries(m, kind)
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			entry := entries[name]
			all = append(all, &Definition{
				Entry: entry, Kind: kind, Name: name, FullName: fqcn.Join(cmp.Or(entry.Collection, m.Collection), name),
				Plugin: m.Name, File: file,
			})
		}
	}
	return all
}

// HasManifest reports whether Entry describes the options. If not, it accepts any.
func (d *Definition) HasManifest() bool { return d.Trust != Unconfined }

// Names returns all that a definition answers to, its main name first.
func (d *Definition) Names() []string {
	names := []string{d.Name, d.FullName}
	prefix := strings.TrimSuffix(d.FullName, d.Name)
	for _, alias := range d.Aliases {
		names = append(names, alias)
		if !strings.Contains(alias, ".") {
			names = append(names, prefix+alias)
		}
	}
	return names
}

func (d *Definition) String() string {
	if d.Trust == Builtin {
		return "the built-in " + d.Kind + " " + d.Name
	}
	if d.Interpreted {
		return fmt.Sprintf("the Python %s %s", d.Kind, d.FullName)
	}
	return fmt.Sprintf("plugin %s (%s %s)", d.Plugin, d.Kind, d.Name)
}

// Origin names the file or pack that holds the code.
func (d *Definition) Origin() string {
	if d.Trust == Builtin {
		return "the pack " + d.Plugin
	}
	return d.File
}
