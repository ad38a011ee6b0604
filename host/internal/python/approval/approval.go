// Package approval decides what the lock should say of Python plugins, and says that in words. It runs them only in the sandbox, with no grant.
//
//   - approval.go: a Plan, which is the change to a lock. grants.go and pins.go: its two halves. show.go: its words.
//   - examine.go: loading a plugin, and what keeps it from running. imports.go: the packages that it may import.
//   - known.go: the libraries that are known by name.
//   - installed.go: finding the packages that a lock pins. locked.go: listing and removing what it has.
package approval

import (
	"cmp"
	"maps"
	"slices"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/installer"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/host/internal/python/services"
)

// Request is what the operator wants approved.
type Request struct {
	Exams []*Exam
	// Seen is where the project says which addresses and files they use.
	Seen services.Project
	// Packages are pinned as they are, though another copy may be what the lock has.
	Packages []*packages.Package
	Terms    installer.Terms
	// Own marks Packages as the project's own, and Installed lets the plugins replace built-ins. nil leaves each as it was.
	Own, Installed *bool
	// IsProject says that Exams are of all that the project uses, and not of plugins that the operator has named.
	// It takes in the changes to packages that are pinned and that none of them imports.
	IsProject bool
}

// Plan is a change to a lock, which may be empty.
type Plan struct {
	lock      *lock.File
	catalog   *catalog.Catalog
	installed Installed
	entries   []*entry
	pins      map[string]*pin
	isNamed   bool
	// clashes are packages that cannot be pinned, since another has their name.
	clashes []string
}

// NewPlan changes nothing.
func NewPlan(locked *lock.File, c *catalog.Catalog, installed Installed, request Request) (*Plan, error) {
	p := &Plan{lock: locked, catalog: c, installed: installed, pins: map[string]*pin{}, isNamed: !request.IsProject}
	if err := p.planGrants(request); err != nil {
		return nil, err
	}
	slices.SortFunc(p.entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(slices.Index(lock.PythonKinds, a.Key.Kind), slices.Index(lock.PythonKinds, b.Key.Kind)), cmp.Compare(a.Key.Name, b.Key.Name))
	})
	return p, p.planPins(request)
}

// Changes reports whether Apply would change the lock.
func (p *Plan) Changes() bool {
	return slices.ContainsFunc(p.entries, (*entry).changes) || slices.ContainsFunc(slices.Collect(maps.Values(p.pins)), (*pin).changes)
}

// Apply writes the lock in the current folder.
func (p *Plan) Apply() error {
	for _, e := range p.entries {
		p.lock.ApprovePython(e.Key, &e.next)
	}
	for name, pin := range p.pins {
		p.lock.Pin(name, &pin.next)
	}
	return p.lock.Save(".")
}
