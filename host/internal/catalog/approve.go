package catalog

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/protocol"
)

// approve gives each definition of a file its grant from the lock.
func (c *Catalog) approve(file, name, digest string, definitions []*Definition) error {
	for pinnedName, pinned := range c.lock.Plugins {
		if pinned.Digest != digest && (pinnedName == name || c.isInstalledAt(pinned, file)) {
			return fmt.Errorf("plugin %s has changed: its digest is %s, but %s pins %s; "+
				"restore it with \"wasible plugin install\", or approve the change with \"wasible plugin add\"",
				pinnedName, digest, lock.Name, pinned.Digest)
		}
	}
	pinned := c.lock.Plugins[name]
	if pinned == nil {
		pinned = &lock.Plugin{}
	}
	for _, d := range definitions {
		key := lock.Entry{Kind: d.Kind, Name: d.Name}
		grant, granted := pinned.Grants[key]
		if !granted && !d.Needs.Empty() {
			needs, _ := protocol.Append(nil, &d.Needs) // it was read from the same form
			return fmt.Errorf("%s needs %s and has no grant in %s; approve it with: wasible plugin add %s", d, needs, lock.Name, file)
		}
		d.Grant, d.GrantAliases, d.Local, d.Unconfined = grant, pinned.Aliases[key], pinned.Local, pinned.Unconfined
		if err := c.checkNames(d); err != nil {
			return err
		}
		for _, entry := range c.shadowedBy(d) {
			if !slices.Contains(pinned.Shadows, entry) {
				return fmt.Errorf("%s shadows the built-in %s, and %s does not approve that with \"shadows: [%s]\"; "+
					"approve it with: wasible plugin add %s", d, entry, lock.Name, entry, file)
			}
		}
	}
	return nil
}

func (c *Catalog) isInstalledAt(pinned *lock.Plugin, file string) bool {
	there, err := os.Stat(filepath.Join(c.options.ProjectDir, pinned.File))
	if err != nil {
		return false
	}
	here, err := os.Stat(file)
	return err == nil && os.SameFile(here, there)
}

func (c *Catalog) checkNames(d *Definition) error {
	for _, name := range d.Names() {
		if fqcn.IsReserved(name) {
			return fmt.Errorf("%s cannot answer to %s, a name that is reserved", d, name)
		}
		if d.Kind == protocol.KindModule && c.options.Native(d.Kind, name) {
			return fmt.Errorf("%s shadows the built-in module %s, which steers the play and cannot be replaced", d, name)
		}
	}
	return nil
}

// Try reports why a plugin could not be added whatever its grant. It loads the plugin's code, and runs none of it.
func (c *Catalog) Try(ctx context.Context, wasm []byte, m *protocol.Manifest, origin string) error {
	runner := c.open(outsideCode(wasm, m, lock.Digest(wasm)))
	for _, d := range Describe(m, origin) {
		d.Runner = runner
		if err := errors.Join(c.checkNames(d), d.Load(ctx)); err != nil {
			return err
		}
	}
	return nil
}

// Shadowed returns the built-ins that a plugin would replace, as a lock must list them.
func (c *Catalog) Shadowed(m *protocol.Manifest) []lock.Entry {
	c.mu.RLock()
	defer c.mu.RUnlock()
	var all []lock.Entry
	for _, d := range Describe(m, "") {
		all = append(all, c.shadowedBy(d)...)
	}
	return all
}

func (c *Catalog) shadowedBy(d *Definition) []lock.Entry {
	var shadowed []lock.Entry
	for _, name := range d.Names() {
		entry := lock.Entry{Kind: d.Kind, Name: name}
		if builtin := c.builtin[entry]; builtin != nil {
			entry.Name = builtin.Name
		} else if !c.options.Native(d.Kind, name) {
			continue
		}
		if !slices.Contains(shadowed, entry) {
			shadowed = append(shadowed, entry)
		}
	}
	return shadowed
}
