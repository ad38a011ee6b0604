// Package catalog turns the name of a module, filter, test or lookup into a Definition.
// It decides which code answers to a name and what that code is granted, and runs none of it.
//
//   - definition.go, trust.go: a Definition, and how far its code is relied on.
//   - runner.go: the interfaces through which a Definition is run, with their requests.
//   - catalog.go: New, which reads the lock and the built-in packs, and the tables of names.
//   - resolve.go: the order in which a task's or a template's name is searched.
//   - folders.go: where a project keeps plugins, and adding them.
//   - approve.go: what the lock must say before an outside plugin counts.
//   - collection.go: redirects and action groups of installed collections.
//   - collection_plugins.go: their .wasm files.
//   - python.go: the interface to Python plugins.
//   - foreign.go: names that Ansible may have, though nothing here answers to them.
//
// Packages sandbox, python and unsandboxed supply the runners. A test needs none of them:
//
//	c, _ := catalog.New(catalog.Options{})
//	c.Add(catalog.NewModule("hello", protocol.Entry{Open: true}, func(context.Context, catalog.Task) (*value.Dict, error) {
//		return value.NewDict("changed", true), nil
//	}))
package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Options configure a Catalog. All are optional.
type Options struct {
	// ProjectDir is the operator's own folder, which holds wasible.lock.
	ProjectDir string
	// Lock stands in for the project's lock.
	Lock *lock.File
	// Packs holds the built-in .wasm files.
	Packs fs.FS

	// Wasm runs packs and outside plugins. Without it, they can only be described.
	Wasm Runtime
	// Python finds and runs Python plugins. Without it, there are none.
	Python Python
	// Unsandboxed returns the runner of a module that the lock allows. Its Loader checks the digest. Without it, there are none.
	Unsandboxed func(name string, allowed *lock.Unsandboxed) Runner
	// Native reports whether the host itself has a module, filter, test or lookup
	// of this name. Like a built-in, it can be shadowed only with approval, and a module not at all.
	Native func(kind, name string) bool

	// CollectionDir returns the folder of an installed collection, or "".
	CollectionDir func(collection, playDir string) string
	// LoadVars reads a YAML file that holds a dict. It goes with CollectionDir.
	LoadVars func(path string) (*value.Dict, error)

	// Warn takes what does not stop the run.
	Warn func(message string)
}

// Catalog holds the plugins of one run. It is safe for concurrent use.
type Catalog struct {
	options    Options
	lock       *lock.File
	unconfined map[string]*Definition // by the name in the lock

	mu      sync.RWMutex
	builtin map[lock.Entry]*Definition // by every name
	outside map[lock.Entry]*Definition
	folders map[Folder]error
	// playDirs are the folders of playbooks and roles, for a name that comes without a Site.
	playDirs []string

	inCollections sync.Map // kind, name and playbook folder → func() (*Definition, error)
}

// New reads the lock and the manifests of the packs. It compiles nothing.
func New(options Options) (*Catalog, error) {
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	if options.Native == nil {
		options.Native = func(string, string) bool { return false }
	}
	if options.CollectionDir == nil {
		options.CollectionDir = func(string, string) string { return "" }
	}
	if options.Python == nil {
		options.Python = noPython{}
	}
	c := &Catalog{
		options: options, unconfined: map[string]*Definition{},
		builtin: map[lock.Entry]*Definition{}, outside: map[lock.Entry]*Definition{}, folders: map[Folder]error{},
	}
	for _, step := range []func() error{c.readLock, c.addPacks} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	c.addUnconfined()
	options.Python.Join(c, c.lock)
	return c, nil
}

func (c *Catalog) readLock() error {
	c.lock = cmp.Or(c.options.Lock, &lock.File{})
	if c.options.Lock != nil || c.options.ProjectDir == "" {
		return nil
	}
	found, err := lock.Load(c.options.ProjectDir)
	switch {
	case errors.Is(err, lock.ErrWorldWritable):
		c.options.Warn(err.Error())
	case err != nil:
		return err
	default:
		c.lock = found
	}
	return nil
}

func (c *Catalog) addPacks() error {
	packs := c.options.Packs
	if packs == nil {
		return nil
	}
	files, err := fs.Glob(packs, "*.wasm")
	if err != nil {
		return err
	}
	for _, file := range files {
		m, err := readPackManifest(packs, file)
		if err != nil {
			return fmt.Errorf("the built-in pack %s: %w", file, err)
		}
		runner := c.open(Code{Manifest: m, Trust: Builtin, Read: func() ([]byte, error) { return fs.ReadFile(packs, file) }})
		for _, d := range Describe(m, "") {
			d.Trust, d.Grant, d.Local, d.Runner = Builtin, d.Needs, true, runner
			c.enter(d)
		}
	}
	return nil
}

// readPackManifest leaves out the checks, which a pack passed when it was built.
func readPackManifest(packs fs.FS, name string) (*protocol.Manifest, error) {
	file, err := packs.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	text, err := manifest.Section(file.(io.ReaderAt), info.Size())
	if err != nil {
		return nil, err
	}
	var m protocol.Manifest
	return &m, protocol.ParseStrict(text, &m)
}

func (c *Catalog) open(code Code) Runner {
	if c.options.Wasm == nil {
		return Runner{}
	}
	return c.options.Wasm.Open(code, c)
}

func (c *Catalog) addUnconfined() {
	if c.options.Unsandboxed == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(c.lock.Unsandboxed)) {
		allowed := c.lock.Unsandboxed[name]
		c.unconfined[name] = &Definition{
			Entry: &protocol.Entry{Open: true}, Kind: protocol.KindModule, Name: name, FullName: name, Plugin: name,
			File: allowed.File, Trust: Unconfined, Runner: c.options.Unsandboxed(name, allowed),
		}
	}
}

// Add makes a definition answer to its names, with no regard to the lock. It is for code of the host's own, such as a test's.
func (c *Catalog) Add(d *Definition) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.enter(d)
}

// enter gives a definition those of its names that are still free.
func (c *Catalog) enter(d *Definition) {
	table := c.outside
	if d.Trust == Builtin {
		table = c.builtin
	}
	for _, name := range d.Names() {
		key := lock.Entry{Kind: d.Kind, Name: name}
		// Two collections can have one short name. It goes to ansible.builtin's.
		if table[key] == nil || d.FullName == fqcn.Join(fqcn.Builtin, name) {
			table[key] = d
		}
	}
}

// Find looks a name up among the plugins that have a manifest: short, full, under ansible.legacy,
// or an alias. An outside plugin comes before a built-in, but never under ansible.builtin.
// It returns nil if there is none. A name that a playbook wrote goes to Module or Function.
func (c *Catalog) Find(kind, name string) *Definition {
	key := lock.Entry{Kind: kind, Name: fqcn.TrimLegacy(name)}
	c.mu.RLock()
	defer c.mu.RUnlock()
	if d := c.outside[key]; d != nil {
		return d
	}
	if d := c.builtin[key]; d != nil {
		return d
	}
	// Ansible redirects what has moved to a collection from its old name.
	if short, ok := fqcn.CutBuiltin(name); ok {
		return c.builtin[lock.Entry{Kind: kind, Name: short}]
	}
	return nil
}

// All returns every definition of a kind that has a manifest, sorted by full name.
func (c *Catalog) All(kind string) []*Definition {
	c.mu.RLock()
	defer c.mu.RUnlock()
	all := map[*Definition]bool{}
	for _, table := range []map[lock.Entry]*Definition{c.builtin, c.outside} {
		for key, d := range table {
			if key.Kind == kind {
				all[d] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(all), func(a, b *Definition) int {
		return cmp.Or(cmp.Compare(a.FullName, b.FullName), cmp.Compare(a.File, b.File))
	})
}

// IsNative reports whether the host itself answers to a name.
func (c *Catalog) IsNative(kind, name string) bool { return c.options.Native(kind, name) }
