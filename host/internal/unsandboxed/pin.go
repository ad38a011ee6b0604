package unsandboxed

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/internal/fqcn"
)

var moduleName = regexp.MustCompile(`^[\w-]+(\.[\w-]+)*$`)

// Pin finds a module and returns it with its entry for the lock, under the module's Name.
// File and core are absolute, or empty to search. Allowed is what the lock has so far.
func (s Search) Pin(name, file, core string, allowed map[string]*lock.Unsandboxed) (*Module, *lock.Unsandboxed, error) {
	if !moduleName.MatchString(name) {
		return nil, nil, fmt.Errorf("%q is not a module's name. There are no wildcards: name each module that may leave the sandbox", name)
	}
	if core != "" && !packages.IsCore(core) {
		return nil, nil, fmt.Errorf("%s is not the Python package ansible: it has no module_utils/basic.py", core)
	}
	old := cmp.Or(allowed[name], &lock.Unsandboxed{})
	cores := append(s.named(cmp.Or(core, old.Core), packages.IsCore), s.cores()...)
	installed := s.installedName(name, cores)
	if kept := s.named(old.File, isFile); file == "" && kept != nil {
		file = kept[0]
	}
	if file == "" && installed == "" {
		full, err := s.fullName(name)
		if err != nil {
			return nil, nil, err
		}
		return s.Pin(full, "", core, allowed)
	}
	found := s.files(cmp.Or(installed, name), cores)
	if file == "" {
		file = found[0]
	}
	m, err := s.read(name, file, cmp.Or(cores...))
	if err == nil && m.isOnlyDocumentation() {
		err = errors.New("it is only the documentation of an action plugin, which runs on the controller and cannot be allowed")
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", file, err)
	}
	entry := &lock.Unsandboxed{
		File: s.hint(m.File, found), Core: s.hint(m.Core, s.cores()), Digest: m.Digest(), Parts: m.describeParts(),
		Local: old.Local, CheckMode: old.CheckMode,
	}
	if installed != name && slices.Contains(found, file) {
		entry.Module = installed
	}
	return m, entry, nil
}

// named returns the place that a lock or the operator names, if it is there.
func (s Search) named(path string, isThere func(string) bool) []string {
	if path == "" {
		return nil
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.Project, path)
	}
	if !isThere(path) {
		return nil
	}
	return []string{path}
}

// hint returns what the lock says of a place: nothing if it lies outside the project and a search finds it.
func (s Search) hint(path string, found []string) string {
	relative, err := filepath.Rel(s.Project, path)
	if err != nil || !filepath.IsLocal(relative) && slices.Contains(found, path) {
		return ""
	}
	return relative
}

// ReadPinned returns the module whose bytes the lock pins, wherever this machine has them.
func (s Search) ReadPinned(name string, pinned *lock.Unsandboxed) (*Module, error) {
	cores := append(s.named(pinned.Core, packages.IsCore), s.cores()...)
	files := append(s.named(pinned.File, isFile), s.files(cmp.Or(pinned.Module, name), cores)...)
	if len(cores) == 0 {
		cores = []string{""} // a script needs none
	}
	var failure error
	for _, file := range files {
		for _, core := range cores {
			m, err := s.read(name, file, core)
			if err == nil && m.Digest() == pinned.Digest {
				return m, nil
			} else if err == nil {
				err = errors.New("its files have changed since it was allowed: " + strings.Join(m.Changes(pinned), "; "))
			}
			failure = cmp.Or(failure, err)
		}
	}
	return nil, fmt.Errorf("%s: the module %s: %w. Install what was pinned, or allow it as it is now: wasible plugin allow %s",
		lock.Name, name, cmp.Or(failure, errors.New("it is not installed")), name)
}

// ActionPlugin returns the file of the action plugin that Ansible would run around the module, or "".
func (m *Module) ActionPlugin() string {
	dir, base := filepath.Dir(m.File), fqcn.Base(m.Name)+".py"
	for _, folder := range []string{"action", "action_plugins", "plugins/action"} {
		if file := filepath.Join(dir, "..", folder, base); isFile(file) {
			return file
		}
	}
	return ""
}
