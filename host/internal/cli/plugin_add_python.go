package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/pluginsource"
	"github.com/wasible/wasible/host/internal/python"
	"github.com/wasible/wasible/host/internal/python/approval"
	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/host/internal/python/wheels"
	"github.com/wasible/wasible/internal/fqcn"
)

// addingPython is plugin add for all but a WebAssembly plugin.
type addingPython struct {
	approving
	name, kind string
	request    approval.Request
	agreed     bool // to fetching
}

// isPythonSource leaves to WebAssembly every URL, and every file that is not Python.
func isPythonSource(source string) bool {
	if !pluginsource.IsFile(source) || strings.EqualFold(filepath.Ext(source), ".wasm") {
		return false
	}
	info, err := os.Stat(source)
	if err != nil {
		return !strings.Contains(source, "/")
	} else if !info.Mode().IsRegular() {
		return info.IsDir()
	}
	text, _ := os.ReadFile(source) // the other way reports it
	return packages.IsPython(source, text)
}

func (c *addingPython) find(ctx context.Context, s *surveyed) (approval.Request, error) {
	s.found.Project(nil, nil)
	s.found.Locked(c.held.Lock)
	request := c.request
	codes, plugins, err := c.lookUp(ctx, s)
	if err != nil {
		return request, err
	}
	isBuiltin := func(p *python.Plugin) bool { return s.Plugins.Catalog.Find(p.Definition.Kind, p.Key.Name) != nil }
	if request.Installed != nil && !slices.ContainsFunc(plugins, isBuiltin) {
		return request, fmt.Errorf("--installed takes a plugin that is both built in and in an installed collection, which %s is not", c.name)
	}
	if request.Own != nil && codes == nil {
		codes = []*packages.Package{plugins[0].Package()}
	} else if request.Own != nil && codes[0].Kind == packages.Library {
		codes = slices.DeleteFunc(codes, func(code *packages.Package) bool {
			return code.Metadata().Distribution != codes[0].Metadata().Distribution
		})
	}
	if request.Own != nil && (codes[0].Kind == packages.Core || strings.HasPrefix(codes[0].Dir, packages.Store())) {
		return request, fmt.Errorf("--own is for code that the project maintains, which %s is not", codes[0].Name)
	}
	s.found.Only(plugins)
	request.Packages = codes
	return request, nil
}

// lookUp tries a path, a well-known package, a collection, a plugin, a role, and last any other package.
func (c *addingPython) lookUp(ctx context.Context, s *surveyed) (codes []*packages.Package, plugins []*python.Plugin, err error) {
	kinds := lock.PythonKinds
	if c.kind != "" {
		kinds = []string{c.kind}
	}
	isPackage := c.kind == "" && (approval.Distribution(c.name) != "" || strings.ContainsAny(c.name, "=<>["))
	info, statErr := os.Stat(c.name)
	switch {
	case isPackage:
		codes, err = c.library(ctx, s)
		return codes, nil, err
	case statErr == nil && info.IsDir() && (strings.Contains(c.name, "/") || len(s.installed().Copies(c.name)) == 0):
		return s.found.Folder(c.name)
	case statErr == nil && !info.IsDir():
		plugins, err = s.found.File(kinds, c.name)
		return nil, plugins, err
	case filepath.Ext(c.name) == ".py":
		return nil, nil, statErr
	}
	copies := s.installed().Copies(c.name)
	if len(copies) > 0 && copies[0].Kind == packages.Collection {
		return copies[:1], s.found.In(copies[0]), nil
	}
	if plugins, err = s.found.Name(kinds, c.name, c.request.Installed != nil); plugins != nil || err != nil {
		return nil, plugins, err
	}
	for _, roles := range append([]string{"roles"}, s.rolesPath...) {
		if info, err := os.Stat(filepath.Join(roles, c.name)); err == nil && info.IsDir() {
			return s.found.Folder(filepath.Join(roles, c.name))
		}
	}
	if err := c.whyNoPackage(s, kinds, len(copies) > 0); err != nil {
		return nil, nil, err
	}
	codes, err = c.library(ctx, s)
	return codes, nil, err
}

// whyNoPackage keeps the name of a plugin or a collection from being sent to an index, where anyone may have taken it.
func (c *addingPython) whyNoPackage(s *surveyed, kinds []string, isInstalled bool) error {
	collection, _ := fqcn.Split(c.name)
	for _, kind := range kinds {
		switch d := s.Plugins.Catalog.Find(kind, c.name); {
		case isInstalled:
		case d != nil && c.request.Installed != nil:
			return fmt.Errorf("no installed collection has %s", d.FullName)
		case d != nil && d.File == "" && !fqcn.IsReserved(d.FullName):
			return fmt.Errorf("the %s %s is built in, and needs no approval. To use its collection's Python in its place, add --installed", kind, c.name)
		case d != nil || s.Plugins.Catalog.IsNative(kind, fqcn.Short(c.name)):
			return fmt.Errorf("wasible has the %s %s already", kind, c.name)
		}
	}
	switch {
	case c.kind != "" || collection != "" && s.Plugins.Python.CollectionDir(collection, ".") != "":
		return fmt.Errorf("there is no Python %s named %s", cmp.Or(c.kind, "plugin"), c.name)
	case packages.IsKnownToNeedC(c.name):
		return fmt.Errorf("the package %s: %s", c.name, packages.NeedsCLack)
	case strings.Contains(c.name, ".") && !isInstalled && !packages.WorksWithoutC(c.name):
		return fmt.Errorf("%s is not installed. For a collection: wasible galaxy collection install %s. For a package from an index, give a version too, as in '%[1]s>=1'",
			c.name, cmp.Or(collection, c.name))
	}
	return nil
}

// library returns a package and all that it requires, and fetches what is not installed.
func (c *addingPython) library(ctx context.Context, s *surveyed) (codes []*packages.Package, err error) {
	wanted, err := wheels.ParseRequirement(c.name)
	if err != nil {
		return nil, err
	}
	search, distribution := s.Plugins.Python.Search(), cmp.Or(approval.Distribution(wanted.Name), wanted.Name)
	text := strings.Replace(c.name, wanted.Name, distribution, 1)
	if copies := s.installed().Copies(wanted.Name); wanted.IsBare() && len(copies) > 0 {
		return c.installedLibrary(ctx, search, copies[0])
	} else if wanted.IsBare() && len(search.Releases(distribution)) == 0 {
		text = c.withVersion(distribution)
	}
	if codes, err = c.releases(ctx, search, text); err != nil {
		return nil, err
	}
	return withoutC(codes)
}

// installedLibrary is pinned even if some of what it requires cannot be had. The plan adds the rest.
func (c *addingPython) installedLibrary(ctx context.Context, search *packages.Search, code *packages.Package) ([]*packages.Package, error) {
	codes, err := withoutC([]*packages.Package{code})
	if m := code.Metadata(); err == nil && m.Distribution != "" {
		if _, err := c.releases(ctx, search, m.Distribution+"=="+m.Version); errors.Is(err, errFetched) {
			return nil, err
		} else if err != nil {
			c.failures = append(c.failures, "Not fetched: "+err.Error())
		}
	}
	return codes, err
}

func (c *addingPython) releases(ctx context.Context, search *packages.Search, text string) (codes []*packages.Package, err error) {
	index, err := wheels.Open(c.indexURL)
	if err != nil {
		return nil, err
	}
	outcome, err := c.resolve(ctx, index, search, text, func(missing wheels.Requirement) error {
		if c.agreed {
			return nil
		}
		c.agreed = true
		line := fmt.Sprintf("The package %s is not installed. It is to be fetched, with what it requires, from %s.", missing, index)
		return cmp.Or(c.app.printLines([]string{line}), c.app.confirm("Fetch it?", c.yes))
	})
	if errors.Is(err, errFetched) && slices.Contains(c.tried, text) {
		return nil, fmt.Errorf("%s has been fetched, but is not found in %s", text, packages.Store())
	} else if errors.Is(err, errFetched) {
		c.tried = append(c.tried, text)
	}
	for _, release := range outcome.Releases {
		codes = append(codes, search.Release(release.Name, release.Version)...)
	}
	return codes, err
}

// withoutC fails for the first, which is the one that was named.
func withoutC(codes []*packages.Package) (pure []*packages.Package, err error) {
	for i, code := range codes {
		tree, err := code.Read()
		switch {
		case err != nil:
			return nil, err
		case !code.NeedsC(tree):
			pure = append(pure, code)
		case i == 0:
			return nil, fmt.Errorf("the package %s: %s", code.Name, packages.NeedsCLack)
		}
	}
	return pure, nil
}
