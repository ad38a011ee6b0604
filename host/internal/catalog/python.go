package catalog

import "github.com/wasible/wasible/host/internal/lock"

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
}

type noPython struct{}

func (noPython) Join(*Catalog, *lock.File)                        {}
func (noPython) AddFolder(Folder) error                           { return nil }
func (noPython) InFolders(_, _ string) (*Definition, error)       { return nil, nil }
func (noPython) InCollection(_, _, _ string) (*Definition, error) { return nil, nil }
func (noPython) Moved(_, _ string) string                         { return "" }
func (noPython) HasFunctions() bool                               { return false }
