package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// PluginFolders are where a project or a role keeps its plugins.
var PluginFolders = []string{"library", "filter_plugins", "test_plugins", "lookup_plugins"}

// MaxPluginSize is the size of the largest .wasm file, in bytes.
const MaxPluginSize = 64 << 20

// AddProject adds the plugin folders of a playbook's or a role's folder.
func (s *Sandbox) AddProject(dir string) error {
	for _, folder := range PluginFolders {
		if err := s.AddFolder(filepath.Join(dir, folder)); err != nil {
			return err
		}
	}
	return nil
}

// AddFolder adds every .wasm file in dir, which need not exist. Adding a folder
// again costs nothing. An error means that a plugin may not run at all, and
// should end the run: it is corrupt, changed, or not approved in the lock.
func (s *Sandbox) AddFolder(dir string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err, seen := s.folders[dir]
	if !seen {
		err = s.addFolder(dir)
		s.folders[dir] = err
	}
	return err
}

func (s *Sandbox) addFolder(dir string) error {
	files, err := PluginFiles(dir)
	for i := 0; err == nil && i < len(files); i++ {
		err = s.addCompiled(files[i])
	}
	return err
}

// PluginFiles returns the .wasm files in dir, which need not exist.
func PluginFiles(dir string) (files []string, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	for _, entry := range entries {
		if name := entry.Name(); strings.EqualFold(filepath.Ext(name), ".wasm") && name[0] != '.' {
			files = append(files, filepath.Join(dir, name))
		}
	}
	return files, err
}

// AddLocked adds the plugins that the lock names, so that they serve a playbook wherever it lies.
func (s *Sandbox) AddLocked() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(s.lock.Plugins)) {
		file := s.lock.Plugins[name].File
		if file == "" {
			continue
		}
		if err := s.addCompiled(filepath.Join(s.options.ProjectDir, file)); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s names the plugin %s, but there is no %s; restore it with: wasible plugin install", lock.Name, name, file)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// addCompiled finds corrupt code before a play has changed anything.
func (s *Sandbox) addCompiled(file string) error {
	p, err := s.addFile(file)
	if err != nil {
		return err
	}
	p.start()
	if <-p.ready; p.err != nil {
		return diag.Errorf(value.Pos{File: file}, "the plugin's code is corrupt or cannot be run: %w", p.err)
	}
	return nil
}

// AddFile adds one plugin as AddFolder does, but leaves its code unchecked until it is used.
func (s *Sandbox) AddFile(file string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.addFile(file)
	return err
}

// ReadPlugin returns a .wasm file and its checked manifest.
func ReadPlugin(file string) ([]byte, *protocol.Manifest, error) {
	info, err := os.Stat(file)
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > MaxPluginSize {
		return nil, nil, diag.Errorf(value.Pos{File: file}, "a plugin must be a regular file of at most %d MiB", MaxPluginSize>>20)
	}
	wasm, err := os.ReadFile(file)
	if err != nil {
		return nil, nil, err
	}
	m, err := manifest.Read(wasm)
	if err != nil {
		return nil, nil, diag.Errorf(value.Pos{File: file}, "%w", err)
	}
	return wasm, m, nil
}

func (s *Sandbox) addFile(file string) (*program, error) {
	wasm, m, err := ReadPlugin(file)
	if err != nil {
		return nil, err
	}
	digest := lock.Digest(wasm)
	p := s.programOf(wasm, digest)
	definitions := s.define(m, p, file)
	if err := s.approve(file, m.Name, digest, definitions); err != nil {
		return nil, diag.Errorf(value.Pos{File: file}, "%w", err)
	}
	for _, d := range definitions {
		for _, name := range d.Names() {
			key := lock.Entry{Kind: d.Kind, Name: name}
			if first := s.outside[key]; first == nil {
				s.outside[key] = d
			} else if first.program.digest != digest && name == d.Name {
				s.options.Warn(fmt.Sprintf("the %s of %s hides the one of %s", key, first.File, file))
			}
		}
	}
	return p, nil
}

// programOf has a file compiled once, though the lock and a folder may both lead to it.
func (s *Sandbox) programOf(wasm []byte, digest string) *program {
	if i := slices.IndexFunc(s.programs, func(p *program) bool { return p.digest == digest }); i >= 0 {
		return s.programs[i]
	}
	// The bytes that were hashed are the bytes that run.
	p := s.newProgram(func() ([]byte, error) { return wasm, nil }, false)
	p.digest, s.programs = digest, append(s.programs, p)
	return p
}

// approve gives each definition its grant from the lock.
func (s *Sandbox) approve(file, name, digest string, definitions []*Definition) error {
	for pinnedName, pinned := range s.lock.Plugins {
		if pinned.Digest != digest && (pinnedName == name || s.isInstalledAt(pinned, file)) {
			return fmt.Errorf("plugin %s has changed: its digest is %s, but %s pins %s; "+
				"restore it with \"wasible plugin install\", or approve the change with \"wasible plugin add\"", pinnedName, digest, lock.Name, pinned.Digest)
		}
	}
	pinned := s.lock.Plugins[name]
	if pinned == nil {
		pinned = &lock.Plugin{}
	}
	for _, d := range definitions {
		grant, granted := pinned.Grants[lock.Entry{Kind: d.Kind, Name: d.Name}]
		if !granted && !d.Needs.Empty() {
			needs, _ := protocol.Append(nil, &d.Needs) // it was read from the same form
			return fmt.Errorf("%s needs %s and has no grant in %s; approve it with: wasible plugin add %s", d, needs, lock.Name, file)
		}
		d.grant, d.local = grant, pinned.Local
		if err := d.checkNames(); err != nil {
			return err
		}
		for _, entry := range s.shadowedBy(d) {
			if !slices.Contains(pinned.Shadows, entry) {
				return fmt.Errorf("%s shadows the built-in %s, and %s does not approve that with \"shadows: [%s]\"; approve it with: wasible plugin add %s",
					d, entry, lock.Name, entry, file)
			}
		}
	}
	return nil
}

func (d *Definition) checkNames() error {
	for _, name := range d.Names() {
		if fqcn.IsReserved(name) {
			return fmt.Errorf("%s cannot answer to %s, a name that is reserved", d, name)
		}
		if native := d.sandbox.options.Native; d.Kind == protocol.KindModule && native != nil && native(d.Kind, name) {
			return fmt.Errorf("%s shadows the built-in module %s, which steers the play and cannot be replaced", d, name)
		}
	}
	return nil
}

// Describe returns what a plugin offers, to be shown and not to be run.
func (s *Sandbox) Describe(m *protocol.Manifest, file string) []*Definition {
	return s.define(m, nil, file)
}

// Try reports why a plugin could not be loaded whatever its grant. It compiles the plugin, and runs none of it.
func (s *Sandbox) Try(ctx context.Context, wasm []byte, m *protocol.Manifest, origin string) error {
	p := s.newProgram(func() ([]byte, error) { return wasm, nil }, false)
	for _, d := range s.define(m, p, origin) {
		if err := errors.Join(d.checkNames(), d.Compile(ctx)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sandbox) isInstalledAt(pinned *lock.Plugin, file string) bool {
	there, err := os.Stat(filepath.Join(s.options.ProjectDir, pinned.File))
	if err != nil {
		return false
	}
	here, err := os.Stat(file)
	return err == nil && os.SameFile(here, there)
}

// Shadowed returns the built-ins that a plugin would replace, as a lock must list them.
func (s *Sandbox) Shadowed(m *protocol.Manifest) []lock.Entry {
	var all []lock.Entry
	for _, d := range s.define(m, nil, "") {
		all = append(all, s.shadowedBy(d)...)
	}
	return all
}

func (s *Sandbox) shadowedBy(d *Definition) []lock.Entry {
	var shadowed []lock.Entry
	for _, name := range d.Names() {
		entry := lock.Entry{Kind: d.Kind, Name: name}
		if builtin := s.builtin[entry]; builtin != nil {
			entry.Name = builtin.Name
		} else if s.options.Native == nil || !s.options.Native(d.Kind, name) {
			continue
		}
		if !slices.Contains(shadowed, entry) {
			shadowed = append(shadowed, entry)
		}
	}
	return shadowed
}
