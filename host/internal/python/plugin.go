package python

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/python/interpreter"
	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/host/internal/python/services"
	"github.com/wasible/wasible/host/internal/sandbox"
	"github.com/wasible/wasible/host/internal/sandbox/guest"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/protocol"
)

// A Plugin is a Python file under one of its names.
type Plugin struct {
	// Key is its entry in the lock: its kind, and its full name or the place of its file.
	Key lock.Entry
	// Approved is nil if the lock does not have it.
	Approved   *lock.Python
	Definition *catalog.Definition

	file *file
}

// A file is shared by all the filters or tests in it.
type file struct {
	code     *packages.Package
	name     string // within code
	view     *packages.View
	load     func() (*interpreter.Plugin, error)
	describe func() (*interpreter.Description, error)
	runner   func() catalog.Runner
	warning  sync.Once
}

type fileKey struct {
	path, kind, playDir string
	isGranted           bool
}

// Path is the plugin's file.
func (p *Plugin) Path() string { return filepath.Join(p.file.code.Dir, p.file.name) }

// Package is the one that holds the plugin's file.
func (p *Plugin) Package() *packages.Package { return p.file.code }

// View is what the plugin may import.
func (p *Plugin) View() *packages.View { return p.file.view }

// Source returns the content of its file.
func (p *Plugin) Source() ([]byte, error) {
	loaded, err := p.file.load()
	if err != nil {
		return nil, err
	}
	return loaded.Main.Source, nil
}

// Describe loads the plugin in the sandbox with no grant at all, unless an earlier run has.
func (p *Plugin) Describe() (*interpreter.Description, error) {
	description, err := p.file.describe()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.Path(), err)
	}
	return description, nil
}

// limits are wider than a compiled plugin's, since Python is slower and its libraries ask for more.
func limits(kind string) sandbox.Limits {
	l := sandbox.Limits{Memory: 512 << 20, GuestTime: 30 * time.Second, Output: 64 << 20, Operations: 100_000, Sleep: 2 * time.Hour}
	if kind == protocol.KindInventory {
		l.GuestTime, l.Operations = 5*time.Minute, 1_000_000
	}
	return l
}

func (p *Plugins) plugin(code *packages.Package, within string, wanted name) *Plugin {
	key := lock.Entry{Kind: wanted.kind, Name: wanted.name}
	if code.Kind == packages.Folder {
		key.Name = code.Name + within
	}
	plugin := &Plugin{Key: key, Approved: p.lock.Python[key]}
	plugin.file = p.file(code, within, wanted, plugin.Approved != nil)
	d := &catalog.Definition{
		Entry: &protocol.Entry{Open: true, CheckMode: true, TakesUndefined: isFunction(key.Kind)},
		Kind:  key.Kind, Name: fqcn.Base(wanted.name), FullName: wanted.name, Plugin: key.Name, File: plugin.Path(),
		Trust: catalog.Confined, Interpreted: true, GivesSecrets: services.GivesSecrets(key), Runner: plugin.file.runner(),
	}
	if key.Kind == protocol.KindAction {
		d.Kind, d.NoPreconnect, d.NoRemoteTmp = protocol.KindModule, true, true
	}
	switch approved := plugin.Approved; {
	case approved != nil:
		d.Grant, d.Local, d.Unconfined = approved.Grant, approved.Local, approved.Unconfined
	case p.options.Trying:
	case isFunction(key.Kind):
		d.Grant, d.Unapproved = protocol.Needs{Filters: []string{"*"}}, "approve it with: wasible init"
	default:
		d.Unapproved = "approve it with: wasible init, or wasible plugin add " + plugin.source()
		d.Runner.Loader = unapproved{fmt.Errorf("%s does not have it; %s", lock.Name, d.Unapproved)}
	}
	plugin.Definition = d
	p.byDefinition.Store(d, plugin)
	return plugin
}

// source is what plugin add takes for it.
func (p *Plugin) source() string {
	switch {
	case p.Package().Kind == packages.Folder:
		return p.Path()
	case p.Key.Kind == protocol.KindModule:
		return p.Key.Name
	}
	return "--type " + p.Key.Kind + " " + p.Key.Name
}

// unapproved is a Loader that never loads. The sandbox runs nothing without one.
type unapproved struct{ error }

func (unapproved) Preload()                     {}
func (u unapproved) Load(context.Context) error { return u.error }

func (p *Plugins) file(code *packages.Package, within string, wanted name, isGranted bool) *file {
	found, _ := once(&p.files, fileKey{filepath.Join(code.Dir, within), wanted.kind, wanted.playDir, isGranted}, func() (*file, error) {
		f := &file{code: code, name: within, view: p.view(code, within, wanted.playDir, isGranted)}
		f.load = sync.OnceValues(func() (*interpreter.Plugin, error) { return f.read(wanted) })
		f.describe = sync.OnceValues(func() (*interpreter.Description, error) {
			loaded, err := f.load()
			if err != nil {
				return nil, err
			}
			return p.runtime.Describe(loaded)
		})
		f.runner = sync.OnceValue(func() catalog.Runner {
			return p.options.Sandbox.OpenInterpreted(limits(wanted.kind), func(limits guest.Limits) (*guest.Program, error) { return p.program(f, limits) }, p.catalog)
		})
		return f, nil
	})
	return found
}

func (p *Plugins) program(f *file, limits guest.Limits) (*guest.Program, error) {
	if p.options.Surveying {
		return nil, errors.New("only a run calls it")
	}
	description, err := f.describe()
	if err != nil {
		return nil, err
	}
	loaded, _ := f.load() // describe has
	if reportsInterpreter(loaded.Kind, loaded.Main.Source) {
		return nil, fmt.Errorf("it %s. To run it outside the sandbox: wasible plugin allow %s", InspectsInterpreter, loaded.Name)
	}
	return p.runtime.Program(loaded, description, p.options.AnsibleVersion, limits)
}

// read takes the file from its package, and so holds it to that package's pin.
func (f *file) read(wanted name) (*interpreter.Plugin, error) {
	code, tree, lack, err := f.view.Choose([]*packages.Package{f.code}, f.code.Name)
	if err != nil {
		return nil, err
	}
	inTree := path.Join(f.code.Prefix, f.name)
	if code == nil {
		return nil, errors.New(lack)
	} else if tree.Files[inTree] == nil {
		return nil, errors.New("it is a link that leads out of its collection or folder")
	}
	loaded := &interpreter.Plugin{Kind: wanted.kind, Name: wanted.name, Main: code.Module(inTree, tree.Files[inTree]), View: f.view}
	loaded.Import = strings.ReplaceAll(strings.TrimSuffix(inTree, ".py"), "/", ".")
	if code.Kind == packages.Folder {
		loaded.Import = "ansible.plugins." + wanted.kind + "." + stem(f.name)
		if wanted.kind == protocol.KindModule {
			loaded.Import = "ansible.modules." + stem(f.name)
		}
	}
	if isFunction(wanted.kind) {
		loaded.Name = ""
	}
	return loaded, nil
}
