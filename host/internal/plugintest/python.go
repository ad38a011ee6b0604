package plugintest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/python"
	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/host/internal/sandbox"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/plugins"
	"github.com/wasible/wasible/sdk/protocol"
)

// hasPython reports whether dir is laid out as a role with Python plugins is, and has no manifest.
func hasPython(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, manifestFile))
	return err != nil && slices.ContainsFunc(catalog.FoldersIn(dir), func(folder catalog.Folder) bool {
		return slices.ContainsFunc(packages.Children(folder.Dir), func(file string) bool { return filepath.Ext(file) == ".py" })
	})
}

// addPython takes the plugins in dir, and their packages wherever they are installed.
func (s *suite) addPython(dir string, runtime *sandbox.Sandbox) (err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	search, collections := packages.NewSearch(dir, s.CollectionsPath), &playbook.Loader{CollectionsPath: s.CollectionsPath}
	runtime.AddProject(dir)
	s.python = python.New(python.Options{
		Search: search, Sandbox: runtime, CollectionDir: search.OrInstalled(collections.CollectionDir), LoadVars: datafile.NewLoader(nil).LoadVars,
		AnsibleVersion: s.AnsibleVersion, Trying: true,
	})
	if s.catalog, err = catalog.New(catalog.Options{Packs: plugins.Packs(), Wasm: runtime, Python: s.python}); err != nil {
		return err
	}
	return s.catalog.AddFolders(catalog.FoldersIn(dir))
}

// findPython returns a plugin with the default grant of its kind.
func (s *suite) findPython(c *testCase) (*catalog.Definition, error) {
	d, err := s.python.InFolders(c.kind, c.entry)
	if d == nil {
		return nil, err
	}
	plugin := s.python.Of(d)
	description, err := plugin.Describe()
	if err != nil {
		return nil, err
	} else if description.Failure != "" {
		return nil, fmt.Errorf("%s cannot be loaded: %s", plugin.Path(), description.Failure)
	}
	granted := *d
	granted.Grant, granted.Local = plugin.DefaultGrant(description), true
	if len(granted.Grant.Env) > 0 { // Python asks for all of it, and a recording is published
		granted.Grant.Env = []string{"PATH", "HOME", "USER", "LANG", "LC_*", "TZ"}
	}
	return &granted, nil
}

// withScratch lets a Python function read the case's files, which stand for the project's.
func withScratch(d *catalog.Definition, scratch string) *catalog.Definition {
	if !d.Interpreted || d.Kind == protocol.KindModule {
		return d
	}
	wider := *d
	wider.Grant.Controller.Read = append(slices.Clone(d.Grant.Controller.Read), scratch+"/**")
	return &wider
}
