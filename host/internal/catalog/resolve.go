package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// The modules that the playbook language itself calls on.
const (
	GatherFacts = "gather_facts" // at the start of a play
	AsyncStatus = "async_status" // to poll a job
)

// Site is where a task stands, as far as that decides what its names mean.
type Site struct {
	Collections []string // its collections keyword and its role's, in order
	PlayDir     string
	NoActions   bool // an action is asking for a module, perhaps of its own name
}

// Module finds the module that a task names. The first of these counts:
//
//  1. a module that the lock lets run unsandboxed;
//  2. for a short name, the site's collections in order;
//  3. an outside .wasm plugin;
//  4. Python in a plugin folder, an action before a module;
//  5. a built-in, unless the lock prefers the installed one;
//  6. a .wasm file in the name's collection, and then its Python;
//  7. where that collection, or an installed ansible-core, redirects the name.
//
// It returns nil and no error if there is none.
func (c *Catalog) Module(name string, at Site) (*Definition, error) {
	if d := c.unconfinedModule(name, at); d != nil {
		return d, nil
	}
	return c.confinedModule(name, at)
}

func (c *Catalog) unconfinedModule(name string, at Site) *Definition {
	if len(c.unconfined) == 0 {
		return nil
	}
	for _, collection := range at.Collections {
		if d := c.unconfined[fqcn.Join(collection, name)]; d != nil {
			return d
		}
	}
	if d := c.unconfined[name]; d != nil {
		return d
	}
	return c.unconfined[fqcn.TrimLegacy(name)]
}

func (c *Catalog) confinedModule(name string, at Site) (*Definition, error) {
	if !strings.Contains(name, ".") {
		for _, collection := range at.Collections {
			if d, err := c.resolve(protocol.KindModule, fqcn.Join(collection, name), at, 0); d != nil || err != nil {
				return d, err
			}
		}
	}
	return c.resolve(protocol.KindModule, name, at, 0)
}

// Function finds a plugin of any other kind, such as the filter that a template names, by steps 3 to 7 of Module.
func (c *Catalog) Function(kind, name string) (*Definition, error) {
	c.mu.RLock()
	playDirs := c.playDirs
	c.mu.RUnlock()
	at := Site{PlayDir: c.options.ProjectDir}
	if collection, _ := fqcn.Split(name); collection != "" && !fqcn.IsReserved(name) {
		if i := slices.IndexFunc(playDirs, func(dir string) bool { return c.options.CollectionDir(collection, dir) != "" }); i >= 0 {
			at.PlayDir = playDirs[i]
		}
	}
	return c.resolve(kind, name, at, 0)
}

const maxRedirects = 16

func (c *Catalog) resolve(kind, name string, at Site, redirects int) (*Definition, error) {
	known := c.Find(kind, name)
	if known != nil && known.Trust != Builtin {
		return known, nil
	}
	kinds := []string{kind}
	if kind == protocol.KindModule && !at.NoActions {
		kinds = []string{protocol.KindAction, kind}
	}
	short := fqcn.TrimLegacy(name)
	for i := 0; i < len(kinds) && !strings.Contains(short, "."); i++ {
		if d, err := c.options.Python.InFolders(kinds[i], short); d != nil || err != nil {
			return d, err
		}
	}
	if known != nil && !c.isShadowed(known) || known == nil && c.options.Native(kind, fqcn.Short(name)) {
		return known, nil
	} else if known != nil {
		name = known.FullName
	}
	if d, err := c.inCollection(kind, name, at.PlayDir); d != nil || err != nil {
		return d, err
	}
	for _, kind := range kinds {
		if d, err := c.options.Python.InCollection(kind, name, at.PlayDir); d != nil || err != nil {
			return d, err
		}
	}
	moved, err := c.moved(kinds, name, at)
	if moved == "" || redirects == maxRedirects {
		return nil, err
	}
	return c.resolve(kind, moved, at, redirects+1)
}

// isShadowed reports whether the lock prefers an installed collection's Python to a built-in.
func (c *Catalog) isShadowed(builtin *Definition) bool {
	approved := c.lock.Python[lock.Entry{Kind: builtin.Kind, Name: builtin.FullName}]
	return approved != nil && approved.Shadows
}

// moved returns the name to which a collection, or ansible-core, passes one on. It fails for one that has been removed.
func (c *Catalog) moved(kinds []string, name string, at Site) (string, error) {
	kind := kinds[len(kinds)-1]
	if short := fqcn.Short(name); IsForeign(kind, short) {
		return c.options.Python.Moved(kind, short), nil
	}
	for _, kind := range slices.Backward(kinds) {
		routing := c.routing(kind, name, at)
		if to, _ := value.AsString(dig(routing, "redirect")); to != "" {
			return to, nil
		} else if tombstone := dig(routing, "tombstone"); tombstone != nil {
			why, _ := value.AsString(dig(tombstone, "warning_text"))
			return "", errors.New(strings.TrimSpace(fmt.Sprintf("the %s %s has been removed from its collection. %s", kind, name, why)))
		}
	}
	return "", nil
}

// CanonicalName is the same for every name of one module, whether or not wasible has it.
func (c *Catalog) CanonicalName(name string, at Site) string {
	if d, _ := c.confinedModule(name, at); d != nil { // an error is reported when the task runs
		return d.FullName
	}
	if d := c.unconfinedModule(name, at); d != nil {
		name = d.FullName
	}
	return fqcn.Short(name)
}

// DefaultsOf returns the module whose module_defaults d takes too, or nil. They
// can hold secrets, so a plugin gets those of its own modules only.
func (c *Catalog) DefaultsOf(d *Definition) *Definition {
	if d.DefaultsOf == "" {
		return nil
	}
	other := c.Find(protocol.KindModule, strings.TrimSuffix(d.FullName, d.Name)+d.DefaultsOf)
	if other == nil || other.Trust != d.Trust || other.digest != d.digest {
		return nil
	}
	return other
}
