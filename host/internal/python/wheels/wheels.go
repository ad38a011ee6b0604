// Package wheels fetches pure Python packages from a package index into packages.Store. It runs none of their code, and so builds nothing.
//
//   - wheels.go: fetching a package with all that it requires, and restoring one that a lock pins.
//   - settings.go: which index. listing.go: what it offers. choose.go: which wheel. unpack.go: putting that in the store.
//   - version.go, requirement.go: versions, specifiers and markers.
package wheels

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/python/packages"
)

// Release is one version of a distribution.
type Release struct{ Name, Version string }

// Outcome is what meets some requirements.
type Outcome struct {
	// Releases are all of them, and Fetched those that were not installed.
	Releases, Fetched []Release
	// Skipped are dependencies that need C. Many a library works without some.
	Skipped []string
}

// Needs is what to resolve.
type Needs struct {
	Requirements []Requirement
	Search       *packages.Search
	// Pins give the version to keep, where it will do.
	Pins map[string]*lock.Package
	// Approve is called before the first request. An error ends all.
	Approve func(missing Requirement) error
}

type resolver struct {
	Needs
	index   *Index
	outcome Outcome
	chosen  map[string]packages.Metadata
	walked  map[string]bool
}

// Resolve takes what is installed where it can, and else the newest release. It never goes back on a choice, and fails if it would have to.
func (i *Index) Resolve(ctx context.Context, needs Needs) (Outcome, error) {
	r := &resolver{Needs: needs, index: i, chosen: map[string]packages.Metadata{}, walked: map[string]bool{}}
	err := r.meet(ctx, needs.Requirements, "")
	return r.outcome, err
}

// meet chooses for all requirements before it turns to theirs, since those of the one that asks are mostly the stricter.
func (r *resolver) meet(ctx context.Context, requirements []Requirement, by string) error {
	const most = 500
	var met []Requirement
	for _, wanted := range requirements {
		err := r.choose(ctx, wanted)
		switch {
		case len(r.chosen) > most:
			return fmt.Errorf("more than %d packages are required", most)
		case err == nil:
			met = append(met, wanted)
		case by == "":
			return fmt.Errorf("the package %s: %w", wanted, err)
		case errors.Is(err, errNeedsC):
			r.outcome.Skipped = append(r.outcome.Skipped, fmt.Sprintf("%s requires %s, which is left out: %v", by, wanted.Name, errNeedsC))
		default:
			return fmt.Errorf("the package %s, which %s requires: %w", wanted, by, err)
		}
	}
	for _, wanted := range met {
		name := packages.Normal(wanted.Name)
		// Plugins get only the module_utils of ansible-core, which need none of its dependencies.
		if key := fmt.Sprint(name, wanted.extras); !r.walked[key] && name != packages.CoreName {
			r.walked[key] = true
			further, err := dependencies(r.chosen[name], wanted.extras)
			if err != nil {
				return fmt.Errorf("the package %s: %w", wanted, err)
			}
			if err := r.meet(ctx, further, wanted.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

func dependencies(m packages.Metadata, extras []string) (all []Requirement, err error) {
	for _, text := range m.RequiresDist {
		wanted, err := ParseRequirement(text)
		if err != nil && packages.IsForExtra(text) {
			continue
		} else if err != nil {
			return nil, err
		}
		if applies, err := wanted.applies(extras); err != nil {
			return nil, err
		} else if applies {
			all = append(all, wanted)
		}
	}
	return all, nil
}

func (r Requirement) isMetBy(m packages.Metadata) bool {
	v, ok := parseVersion(m.Version)
	return len(r.allowed) == 0 || ok && r.allowed.allows(v)
}

func (r *resolver) choose(ctx context.Context, wanted Requirement) error {
	name := packages.Normal(wanted.Name)
	if m, isChosen := r.chosen[name]; isChosen && !wanted.isMetBy(m) {
		return fmt.Errorf("version %s has been chosen for another package; first add one that suits both, as in: wasible plugin add %s==VERSION", m.Version, name)
	} else if isChosen {
		return nil
	}
	installed := slices.DeleteFunc(r.Search.Releases(name), func(m packages.Metadata) bool { return !wanted.isMetBy(m) })
	if len(installed) > 0 {
		r.take(name, installed[max(slices.IndexFunc(installed, r.isPinned), 0)])
		return nil
	}
	if err := r.Approve(wanted); err != nil {
		return err
	}
	all, err := r.index.candidates(ctx, wanted)
	if err != nil {
		return err
	}
	best := all[max(slices.IndexFunc(all, func(w wheel) bool { return r.isPinned(packages.Metadata{Distribution: name, Version: w.version.text}) }), 0)]
	if best.rank != pure && !packages.WorksWithoutC(name) {
		return errNeedsC
	}
	var m packages.Metadata
	err = r.index.install(ctx, best, func(staged *packages.Search) error {
		found := staged.Releases(name)
		if len(found) == 0 {
			return errors.New("it does not hold that package")
		}
		m = found[0]
		return nil
	})
	if err == nil {
		r.take(name, m)
		r.outcome.Fetched = append(r.outcome.Fetched, Release{m.Distribution, m.Version})
	}
	return err
}

func (r *resolver) take(name string, m packages.Metadata) {
	r.chosen[name], r.outcome.Releases = m, append(r.outcome.Releases, Release{m.Distribution, m.Version})
}

func (r *resolver) isPinned(m packages.Metadata) bool {
	for _, pinned := range r.Pins {
		if packages.Normal(pinned.Distribution) == packages.Normal(m.Distribution) && pinned.Version == m.Version {
			return true
		}
	}
	return false
}

// Restore fetches the package that a lock pins under a name. Nothing reaches the store unless it has the pinned digest.
func (i *Index) Restore(ctx context.Context, name string, pinned *lock.Package) error {
	wanted, err := ParseRequirement(pinned.Distribution + "==" + pinned.Version)
	if err != nil {
		return err
	}
	all, err := i.candidates(ctx, wanted)
	if err != nil {
		return fmt.Errorf("%s: %w", wanted, err)
	}
	// The wheels of one rank have the same Python.
	for _, w := range slices.CompactFunc(all, func(a, b wheel) bool { return a.rank == b.rank }) {
		failure := i.install(ctx, w, func(staged *packages.Search) error { return holds(staged, name, pinned) })
		if failure == nil {
			return nil
		}
		err = cmp.Or(err, failure)
	}
	return err
}

func holds(staged *packages.Search, name string, pinned *lock.Package) error {
	copies, _ := staged.Libraries(name)
	if name == packages.CoreName {
		copies = staged.Cores()
	}
	if len(copies) == 0 {
		return fmt.Errorf("it does not hold %s", name)
	}
	tree, err := copies[0].Read()
	if err == nil && tree.Digest != pinned.Digest {
		err = fmt.Errorf("its %s is %s, but %s pins %s. The pinned copy may have been patched, as a distribution's often is; to pin the wheel's: wasible plugin add %s==%s",
			name, packages.Release(pinned.Version, tree.Digest), lock.Name, packages.Release(pinned.Version, pinned.Digest), pinned.Distribution, pinned.Version)
	}
	return err
}
