package approval

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/python/packages"
)

// A pin is one package's place in the lock.
type pin struct {
	code *packages.Package
	old  *lock.Package
	next lock.Package
}

func (p *pin) changes() bool { return p.old == nil || *p.old != p.next }

func (p *Plan) planPins(request Request) error {
	for _, code := range request.Packages {
		if err := p.pinAsItIs(code, request.Own); err != nil {
			return err
		}
	}
	wanted := map[*packages.Package]bool{}
	for _, e := range request.Exams {
		wanted[e.Package()] = true
		maps.Copy(wanted, e.imports.packages)
	}
	byName := func(a, b *packages.Package) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Dir, b.Dir))
	}
	for _, code := range slices.Concat(request.Packages, slices.SortedFunc(maps.Keys(wanted), byName)) {
		if err := p.pinWithNeeds(code, map[*packages.Package]bool{}); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.lock.Packages)) {
		if copies := p.installed.Copies(name); request.IsProject && p.pins[name] == nil && len(copies) > 0 {
			if err := p.pinWithNeeds(copies[0], map[*packages.Package]bool{}); err != nil {
				return err
			}
		}
	}
	return nil
}

// pinWithNeeds also pins the rest of a library's distribution, and those that it requires, as far as they are installed.
func (p *Plan) pinWithNeeds(code *packages.Package, seen map[*packages.Package]bool) error {
	if seen[code] || code.IsBesidePlaybooks || code.IsStrayInstaller() {
		return nil
	}
	seen[code] = true
	if err := p.pin(code); err != nil || p.pins[code.Name] == nil || code.Kind != packages.Library {
		return err
	}
	search, metadata := p.installed.Python.Search(), p.pins[code.Name].code.Metadata()
	further := search.Release(metadata.Distribution, metadata.Version)
	for _, distribution := range metadata.Requires {
		further = slices.Concat(further, search.Distribution(distribution))
	}
	for _, library := range further {
		if err := p.pinWithNeeds(library, seen); err != nil {
			return err
		}
	}
	return nil
}

// pin leaves the lock as it is while a run would still find the copy that it pins.
func (p *Plan) pin(code *packages.Package) error {
	copies, old := []*packages.Package{code}, p.lock.Packages[code.Name]
	if code.Kind == packages.Core || code.Kind == packages.Library {
		copies = p.installed.Copies(code.Name)
	} else if other := p.pins[code.Name]; other != nil && !other.next.Own && pinnedAmong(copies, &other.next) == nil {
		p.clashes = append(p.clashes, fmt.Sprintf("%s is both %s and %s. Only the first is pinned, so the other cannot run.", code.Name, other.code.Dir, code.Dir))
	}
	if p.pins[code.Name] != nil {
		return nil
	}
	if kept := pinnedAmong(copies, old); kept != nil {
		p.pins[code.Name] = &pin{kept, old, *old}
		return nil
	}
	if tree, err := code.Read(); err != nil || code.NeedsC(tree) {
		return err
	}
	return p.pinAsItIs(code, nil)
}

func (p *Plan) pinAsItIs(code *packages.Package, own *bool) error {
	if code.IsBesidePlaybooks {
		return nil
	}
	tree, err := code.Read()
	if err != nil {
		return err
	}
	old, metadata := p.lock.Packages[code.Name], code.Metadata()
	next := lock.Package{Own: old != nil && old.Own}
	if set(&next.Own, own); !next.Own {
		next = lock.Package{Distribution: metadata.Distribution, Version: metadata.Version, Digest: tree.Digest}
	}
	p.pins[code.Name] = &pin{code, old, next}
	return nil
}
