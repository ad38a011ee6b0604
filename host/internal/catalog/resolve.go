package catalog

import (
	"fmt"
	"strings"

	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/protocol"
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
}

// PythonError means that Ansible would run a file that wasible cannot, and that nothing else may run in its place.
type PythonError struct{ Kind, Name, File string }

func (e *PythonError) Error() string {
	return fmt.Sprintf("the %s '%s' is %s, which wasible cannot run: it runs WebAssembly plugins only", e.Kind, e.Name, e.File)
}

// Module finds the module that a task names. The first of these counts:
//
//  1. a module that the lock lets run unsandboxed;
//  2. for a short name, the site's collections in order;
//  3. an outside plugin or, for a name that nothing else has, a .wasm file in its collection;
//  4. a Python file in a plugin folder, which is a *PythonError;
//  5. a built-in;
//  6. where an installed collection redirects the name.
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
			if d := c.Find(protocol.KindModule, fqcn.Join(collection, name)); d != nil {
				return d, nil
			}
			if d, err := c.inCollection(protocol.KindModule, fqcn.Join(collection, name), at.PlayDir); d != nil || err != nil {
				return d, err
			}
			if file := c.collectionFile(collection, name, at); file != "" {
				return nil, &PythonError{protocol.KindModule, name, file}
			}
		}
	}
	d, err := c.resolve(protocol.KindModule, name, at.PlayDir)
	if d != nil || err != nil {
		return d, err
	}
	if redirect := c.redirect(name, at); redirect != "" {
		return c.Find(protocol.KindModule, redirect), nil
	}
	return nil, nil
}

// Function finds the filter, test or lookup that a template names, by steps 3 to 5 of Module.
func (c *Catalog) Function(kind, name string) (*Definition, error) {
	c.mu.RLock()
	playDirs := c.playDirs
	c.mu.RUnlock()
	return c.resolve(kind, name, playDirs...)
}

func (c *Catalog) resolve(kind, name string, playDirs ...string) (*Definition, error) {
	d := c.Find(kind, name)
	if d == nil {
		if d, err := c.inCollection(kind, name, playDirs...); d != nil || err != nil {
			return d, err
		}
	}
	if d != nil && d.Trust != Builtin {
		return d, nil
	}
	if file := c.python.find(kind, name); file != "" {
		return nil, &PythonError{kind, name, file}
	}
	return d, nil
}

// CanonicalName is the same for every name of one module, whether or not wasible has it.
func (c *Catalog) CanonicalName(name string, at Site) string {
	if d, _ := c.confinedModule(name, at); d != nil { // a Python file goes by its name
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
