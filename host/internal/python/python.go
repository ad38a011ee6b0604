// Package python finds a project's Python plugins, and gives them to the catalog with the grants that the lock has for them.
// They run in the sandbox like any outside plugin: the interpreter is the guest, and nothing in it is relied on.
//
//   - python.go: Plugins, and the folders that have been added.
//   - find.go: which file answers to a name. routing.go: where a collection or ansible-core says that a name has moved.
//   - plugin.go: a Plugin, its Definition and its limits.
//   - grant.go: what each kind is granted by default. inspecting.go: modules that would take the sandbox's Python for the host's.
//
// Package packages has the code that they import, package interpreter runs it, and package approval writes the lock.
package python

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/python/interpreter"
	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/host/internal/sandbox"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Options are what Plugins work with.
type Options struct {
	Search  *packages.Search
	Sandbox *sandbox.Sandbox
	// CollectionDir returns the folder of an installed collection, or "".
	CollectionDir func(collection, playDir string) string
	// LoadVars reads a YAML file that holds a dict.
	LoadVars       func(path string) (*value.Dict, error)
	AnsibleVersion string // what plugins are told
	Warn           func(message string)
	// Surveying is for finding out what to approve: the lock's pins are not heeded, and no plugin runs.
	Surveying bool
	// Trying is for a plugin's own tests: it loads though the lock does not have it, and the caller gives it a grant.
	Trying bool
}

// Plugins implements catalog.Python. It is safe for concurrent use.
type Plugins struct {
	options Options
	runtime *interpreter.Runtime
	catalog *catalog.Catalog
	lock    *lock.File

	mu      sync.RWMutex
	folders map[string][]*folder // by kind
	// found has the answers that depend on folders, and is replaced when one is added.
	found *sync.Map

	inCollections sync.Map // name → func() (*Plugin, error)
	files         sync.Map // fileKey → *file
	byDefinition  sync.Map // *catalog.Definition → *Plugin
	skipped       sync.Map // *Plugin → nil
}

// A folder is one that has files, with their paths in it.
type folder struct {
	code  *packages.Package
	files []string
}

// New loads nothing.
func New(options Options) *Plugins {
	return &Plugins{options: options, runtime: interpreter.New(options.Sandbox.CacheDir()), folders: map[string][]*folder{}, found: &sync.Map{}}
}

// Join implements catalog.Python.
func (p *Plugins) Join(c *catalog.Catalog, approved *lock.File) { p.catalog, p.lock = c, approved }

// Search is where their packages are found.
func (p *Plugins) Search() *packages.Search { return p.options.Search }

// Of returns the plugin behind a definition, or nil if that is not Python.
func (p *Plugins) Of(d *catalog.Definition) *Plugin {
	found, _ := p.byDefinition.Load(d)
	plugin, _ := found.(*Plugin)
	return plugin
}

var notPlugins = strings.Fields(".wasm .pyc .pyo .swp .bak .rpm .md .txt .rst .yaml .yml .ini .orig")

// AddFolder implements catalog.Python.
func (p *Plugins) AddFolder(added catalog.Folder) error {
	f := &folder{}
	_ = fs.WalkDir(os.DirFS(added.Dir), ".", func(name string, entry fs.DirEntry, err error) error { // most such folders do not exist
		switch extension := filepath.Ext(name); {
		case err != nil || name == ".":
		case entry.IsDir() && (entry.Name() == "__pycache__" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case entry.IsDir() || entry.Name()[0] == '.' || entry.Name() == "__init__.py" && added.Kind != packages.ModuleUtils:
		case extension == ".py" || added.Kind == protocol.KindModule && !slices.Contains(notPlugins, extension):
			f.files = append(f.files, name)
		}
		return nil
	})
	if len(f.files) == 0 {
		return nil
	}
	f.code = p.options.Search.Folder(added.Dir)
	for _, name := range f.files {
		if added.Kind == protocol.KindAction && p.catalog.IsNative(protocol.KindModule, stem(name)) {
			return fmt.Errorf("%s shadows the built-in action %s, which steers the play and cannot be replaced; rename or remove it", filepath.Join(added.Dir, name), stem(name))
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.ContainsFunc(p.folders[added.Kind], func(known *folder) bool { return known.code == f.code }) {
		p.folders[added.Kind], p.found = append(p.folders[added.Kind], f), &sync.Map{}
	}
	return nil
}

func stem(file string) string { return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)) }

func (p *Plugins) foldersOf(kind string) []*folder {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return slices.Clip(p.folders[kind])
}

// HasFunctions implements catalog.Python.
func (p *Plugins) HasFunctions() bool {
	return len(p.foldersOf(protocol.KindFilter))+len(p.foldersOf(protocol.KindTest)) > 0
}

// view is what a file may import. One that has a grant gets only what is pinned.
func (p *Plugins) view(code *packages.Package, name, playDir string, isGranted bool) *packages.View {
	v := &packages.View{
		Search: p.options.Search, Main: name,
		Folders: func(kind string) (all []*packages.Package) {
			for _, f := range p.foldersOf(kind) {
				all = append(all, f.code)
			}
			return all
		},
		CollectionDir: func(collection string) string { return p.options.CollectionDir(collection, playDir) },
		Redirect:      func(collection, name string) string { return p.movedUtility(collection, name, playDir) },
	}
	if !p.options.Surveying {
		v.Pins, v.OnlyPinned = p.lock.Packages, isGranted
	}
	if code.Kind == packages.Folder {
		v.Beside = code
	}
	return v
}

// once returns what find gave the first time for a key.
func once[T any](known *sync.Map, key any, find func() (T, error)) (T, error) {
	found, ok := known.Load(key)
	if !ok {
		found, _ = known.LoadOrStore(key, sync.OnceValues(find))
	}
	return found.(func() (T, error))()
}

func (p *Plugins) warn(message string) {
	if p.options.Warn != nil {
		p.options.Warn(message)
	}
}
