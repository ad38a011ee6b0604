package cli

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/plugindoc"
	"github.com/wasible/wasible/host/internal/project"
	"github.com/wasible/wasible/host/internal/python"
)

// unheard is for a project whose faults doc has reported, or has no need to.
type unheard struct{}

func (unheard) Emit(event.Event) {}

// openPython goes on without Python if it must, since a broken lock is no reason to hide the built-ins.
func (c *docCommand) openPython() (closeIt func()) {
	s, err := c.app.openSurvey(project.Options{ModulePath: splitAll(c.modulePath, ":"), Sink: unheard{}})
	if err != nil {
		return func() {}
	}
	dir := cmp.Or(c.playbookDir, c.app.config.String("PLAYBOOK_DIR"), ".")
	for _, folder := range catalog.FoldersIn(dir) {
		_ = s.Plugins.Catalog.AddFolders([]catalog.Folder{folder}) // its Python has been added, though a .wasm file may lack approval
	}
	c.python, s.found.PlayDirs = s, []string{dir}
	if locked, err := lock.Load("."); err == nil {
		s.found.LockedFolders(locked)
	}
	return s.Close
}

func (c *docCommand) pythonKinds() []string {
	if c.kind != "" {
		return []string{c.kind}
	}
	return lock.PythonKinds
}

func (c *docCommand) inPython(kinds []string, name string) ([]askedEntry, error) {
	for i := 0; c.python != nil && i < len(kinds); i++ {
		if plugins, err := c.python.found.Name(kinds[i:i+1], name, false); err != nil {
			return nil, err
		} else if plugins != nil {
			return []askedEntry{{plugindoc.OfPython(plugins[0]), name}}, nil
		}
	}
	return nil, nil
}

func (c *docCommand) inPythonFile(path string) (found []askedEntry, err error) {
	if c.python == nil || filepath.Ext(path) != ".py" {
		return nil, nil
	}
	plugins, err := c.python.found.File(c.pythonKinds(), path)
	for _, plugin := range plugins {
		found = append(found, askedEntry{plugindoc.OfPython(plugin), plugin.Definition.FullName})
	}
	return found, err
}

// listPython adds the project's plugins: those in its folders and in its lock. For a collection that is named, it adds all.
func (c *docCommand) listPython(index *plugindoc.Catalog, kind string, collections []string) {
	if c.python == nil {
		return
	}
	var all []*python.Plugin
	for _, path := range c.python.Plugins.Python.Files(kind) {
		if plugins, err := c.python.Plugins.Python.InFile(kind, path); err == nil { // else it is in another language
			all = append(all, plugins...)
		}
	}
	var names []string
	if locked, err := lock.Load("."); err == nil {
		for _, key := range locked.PythonEntries() {
			if key.Kind == kind && !strings.Contains(key.Name, "/") {
				names = append(names, key.Name)
			}
		}
	}
	for _, collection := range collections {
		names = append(names, c.python.found.Offered(kind, collection)...)
	}
	for _, name := range names {
		plugins, _ := c.python.found.Name([]string{kind}, name, false) // a list leaves out what cannot be found
		all = append(all, plugins...)
	}
	for _, plugin := range all {
		index.Add(plugindoc.SummaryOfPython(plugin))
	}
}
