// Package plugindoc turns manifests, and what Python plugins say of themselves, into documentation. It needs no approval to describe a plugin.
package plugindoc

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/plugins"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// nativeManifest describes the actions and lookups that live in the host.
//
//go:embed native.yml
var nativeManifest []byte

// Entry is a module, filter, test or lookup.
type Entry struct {
	*catalog.Definition
	written *value.Dict // a Python plugin's documentation
}

func (e Entry) isNative() bool { return e.File == "" && e.Trust != catalog.Builtin }

func (e Entry) collection() string {
	return strings.TrimSuffix(strings.TrimSuffix(e.FullName, e.Name), ".")
}

// summary is the first sentence of the description.
func (e Entry) summary() string {
	if short := prose(e.written.At("short_description")); short != "" {
		return short
	}
	text := strings.Join(strings.Fields(e.Description), " ")
	if first, _, more := strings.Cut(text, ". "); more {
		return first + "."
	}
	return text
}

// Catalog is all that can be described.
type Catalog struct {
	packs            *catalog.Catalog
	outside, builtin []Entry
}

// NewCatalog returns the built-ins.
func NewCatalog() (*Catalog, error) {
	packs, err := catalog.New(catalog.Options{Packs: plugins.Packs()})
	if err != nil {
		return nil, err
	}
	m, err := manifest.FromYAML(nativeManifest, "native.yml")
	if err != nil {
		return nil, err
	}
	filters, tests := jinja.Names()
	m.Filters, m.Tests = jinjaEntries(filters, protocol.KindFilter), jinjaEntries(tests, protocol.KindTest)
	definitions := catalog.Describe(m, "")
	for _, kind := range manifest.Kinds {
		definitions = append(definitions, packs.All(kind)...)
	}
	return &Catalog{packs: packs, builtin: entries(definitions)}, nil
}

func jinjaEntries(names []string, kind string) map[string]*protocol.Entry {
	all := map[string]*protocol.Entry{}
	for _, name := range names {
		if name[0] >= 'a' { // not an operator, such as ==
			all[name] = &protocol.Entry{Description: "A " + kind + " of the template engine, as in Jinja or Ansible."}
		}
	}
	return all
}

func entries(definitions []*catalog.Definition) []Entry {
	all := make([]Entry, len(definitions))
	for i, d := range definitions {
		all[i] = Entry{Definition: d}
	}
	return all
}

// AddFile adds an outside plugin, and returns what it offers.
func (c *Catalog) AddFile(file string) ([]Entry, error) {
	_, m, err := catalog.ReadPlugin(file)
	if err != nil {
		return nil, err
	}
	added := entries(catalog.Describe(m, file))
	c.outside = append(c.outside, added...)
	return added, nil
}

// Add takes in an outside plugin that has no manifest.
func (c *Catalog) Add(e Entry) { c.outside = append(c.outside, e) }

// Find looks a name up as a playbook would.
func (c *Catalog) Find(kind, name string) (Entry, bool) {
	name = fqcn.TrimLegacy(name)
	answers := func(e Entry) bool { return e.Kind == kind && slices.Contains(e.Names(), name) }
	if i := slices.IndexFunc(c.outside, answers); i >= 0 {
		return c.outside[i], true
	}
	if d := c.packs.Find(kind, name); d != nil {
		return Entry{Definition: d}, true
	}
	if i := slices.IndexFunc(c.builtin, answers); i >= 0 {
		return c.builtin[i], true
	}
	return Entry{}, false
}

// All returns the entries of a kind, sorted. Collections, if there are any, narrow them; a namespace will do.
func (c *Catalog) All(kind string, collections ...string) []Entry {
	all := slices.DeleteFunc(slices.Concat(c.outside, c.builtin), func(e Entry) bool {
		within := func(collection string) bool { return strings.HasPrefix(e.FullName, collection+".") }
		return e.Kind != kind || len(collections) > 0 && !slices.ContainsFunc(collections, within)
	})
	slices.SortStableFunc(all, func(a, b Entry) int { return cmp.Compare(a.FullName, b.FullName) })
	return slices.CompactFunc(all, func(a, b Entry) bool { return a.FullName == b.FullName })
}
