package catalog

import (
	"fmt"

	"github.com/wasible/wasible/host/internal/lock"
)

// Python finds the plugins that are Python. A Definition of one that the lock does not have says so when it is loaded.
// Its methods take an action's kind too, and give it as a module.
type Python interface {
	// Join is called once, before the others.
	Join(c *Catalog, approved *lock.File)
	// AddFolder fails if the run must not go on.
	AddFolder(Folder) error
	// InFolders and InCollection return nil and no error if there is no such plugin.
	InFolders(kind, name string) (*Definition, error)
	InCollection(kind, fullName, playDir string) (*Definition, error)
	// Moved returns the full name to which an installed ansible-core passes a short one, or "".
	Moved(kind, name string) string
	// HasFunctions reports whether a folder has filters or tests, whose names are known only once they are loaded.
	HasFunctions() bool
	// HasOption reports whether a module's documentation has an option, or an alias.
	HasOption(module *Definition, name string) bool
}

// InstalledHas says how to use the installed copy of a built-in module, if that has an option. Else it returns "".
func (c *Catalog) InstalledHas(builtin *Definition, option string, at Site) string {
	if builtin.Trust != Builtin {
		return ""
	}
	installed, _ := c.options.Python.InCollection(builtin.Kind, builtin.FullName, at.PlayDir) // this is only advice
	if installed == nil || !c.options.Python.HasOption(installed, option) {
		return ""
	}
	return fmt.Sprintf("The installed %s has the option '%s'. To use it in place of the built-in: wasible plugin add --installed %[1]s", builtin.FullName, option)
}

type noPython struct{}

func (noPython) Join(*Catalog, *lock.File)                        {}
func (noPython) AddFolder(Folder) error                           { return nil }
func (noPython) InFolders(_, _ string) (*Definition, error)       { return nil, nil }
func (noPython) InCollection(_, _, _ string) (*Definition, error) { return nil, nil }
func (noPython) Moved(_, _ string) string                         { return "" }
func (noPython) HasOption(*Definition, string) bool               { return false }
func (noPython) HasFunctions() bool                               { return false }
