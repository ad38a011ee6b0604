package sandbox

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/sdk/protocol"
)

// Definition is one module, filter, test or lookup of a plugin.
type Definition struct {
	*protocol.Entry
	Kind     string
	Name     string // as in the manifest
	FullName string // with its collection, if it has one
	Plugin   string // the name of the plugin or pack
	File     string // empty for a built-in
	Builtin  bool

	grant   protocol.Needs
	local   bool // the grant covers a local target
	program *program
	sandbox *Sandbox
}

// Module is a module that can be run.
type Module struct{ *Definition }

// Function is a filter, test or lookup that can be called.
type Function struct{ *Definition }

// Module finds a module by any of its names. It returns nil if there is none.
func (s *Sandbox) Module(name string) *Module {
	if d := s.Find(protocol.KindModule, name); d != nil {
		return &Module{d}
	}
	return nil
}

// Function finds a filter, test or lookup by any of its names. It returns nil if there is none.
func (s *Sandbox) Function(kind, name string) *Function {
	if d := s.Find(kind, name); d != nil {
		return &Function{d}
	}
	return nil
}

// Find looks a name up: short, full, under ansible.legacy, or an alias. An outside
// plugin comes before a built-in, but never under ansible.builtin.
func (s *Sandbox) Find(kind, name string) *Definition {
	key := lock.Entry{Kind: kind, Name: fqcn.TrimLegacy(name)}
	s.mu.RLock()
	defer s.mu.RUnlock()
	if d := s.outside[key]; d != nil {
		return d
	}
	if d := s.builtin[key]; d != nil {
		return d
	}
	// Ansible redirects what has moved to a collection from its old name.
	if short, ok := fqcn.CutBuiltin(name); ok {
		return s.builtin[lock.Entry{Kind: kind, Name: short}]
	}
	return nil
}

// All returns every definition of a kind, sorted by full name.
func (s *Sandbox) All(kind string) []*Definition {
	s.mu.RLock()
	defer s.mu.RUnlock()
	all := map[*Definition]bool{}
	for _, names := range []map[lock.Entry]*Definition{s.builtin, s.outside} {
		for key, d := range names {
			if key.Kind == kind {
				all[d] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(all), func(a, b *Definition) int {
		return cmp.Or(cmp.Compare(a.FullName, b.FullName), cmp.Compare(a.File, b.File))
	})
}

// Preload starts compiling the definition's plugin in the background.
func (d *Definition) Preload() { d.program.start() }

// Names returns all that a definition answers to, its main name first.
func (d *Definition) Names() []string {
	names := []string{d.Name, d.FullName}
	collection := strings.TrimSuffix(d.FullName, d.Name)
	for _, alias := range d.Aliases {
		if names = append(names, alias); !strings.Contains(alias, ".") {
			names = append(names, collection+alias)
		}
	}
	return names
}

func (d *Definition) String() string {
	if d.Builtin {
		return "the built-in " + d.Kind + " " + d.Name
	}
	return fmt.Sprintf("plugin %s (%s %s)", d.Plugin, d.Kind, d.Name)
}

func (s *Sandbox) define(m *protocol.Manifest, p *program, file string) []*Definition {
	var all []*Definition
	for _, kind := range manifest.Kinds {
		entries := *manifest.Entries(m, kind)
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			d := &Definition{Entry: entries[name], Kind: kind, Name: name, FullName: name, Plugin: m.Name, File: file, program: p, sandbox: s}
			if collection := cmp.Or(d.Collection, m.Collection); collection != "" {
				d.FullName = collection + "." + name
			}
			all = append(all, d)
		}
	}
	return all
}

func (s *Sandbox) addPacks() error {
	packs := s.options.Packs
	files, err := fs.Glob(packs, "*.wasm")
	if err != nil {
		return err
	}
	for _, file := range files {
		m, err := readPackManifest(packs, file)
		if err != nil {
			return fmt.Errorf("the built-in pack %s: %w", file, err)
		}
		p := s.newProgram(func() ([]byte, error) { return fs.ReadFile(packs, file) }, true)
		s.programs = append(s.programs, p)
		for _, d := range s.define(m, p, "") {
			d.Builtin, d.local, d.grant = true, true, d.Needs
			for _, name := range d.Names() {
				// Two collections can have one short name. It goes to ansible.builtin's.
				if key := (lock.Entry{Kind: d.Kind, Name: name}); s.builtin[key] == nil || d.FullName == fqcn.Join(fqcn.Builtin, name) {
					s.builtin[key] = d
				}
			}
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
