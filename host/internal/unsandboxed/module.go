// Package unsandboxed runs an Ansible module on the target as Ansible would: a
// script, a binary, or Python with its module_utils. Nothing confines it, so it
// runs only by a name and a digest that the operator has put in the lock.
package unsandboxed

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/internal/fqcn"
)

// Module is a module's code, read once, so that what runs is what was checked.
type Module struct {
	Name string // that tasks use
	// File and Core are where it and its ansible-core were found. Core is empty if it needs none.
	File, Core string

	source []byte
	// library is the Python that the module can import, by its path in the payload.
	library map[string][]byte
	parts   map[string]*part
	main    string // the module's own name in Python
	payload func() ([]byte, error)
}

var (
	usesModuleUtils = regexp.MustCompile(`(?m)^\s*(from|import)\s+(ansible\.module_utils|ansible_collections\.\w+\.\w+\.plugins\.module_utils|\.+module_utils)`)
	usesCollection  = regexp.MustCompile(`(?m)^\s*(?:from|import)\s+ansible_collections\.(\w+)\.(\w+)\b`)
	inCollection    = regexp.MustCompile(`^(.*/ansible_collections)/(\w+)/(\w+)/plugins/modules/(.+)\.py$`)
)

// read reads a module and, for Python, all that it can import.
func (s Search) read(name, file, core string) (*Module, error) {
	source, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	m := &Module{Name: name, File: file, source: source}
	m.payload = sync.OnceValues(m.zip)
	if isBinary(source) || !usesModuleUtils.Match(source) {
		return m, nil
	}
	if core == "" {
		return nil, errors.New("it imports ansible.module_utils, which comes with ansible-core: install that, or name its folder with --ansible-core")
	}
	m.Core, m.library, m.parts = core, map[string][]byte{}, map[string]*part{}
	m.main = fqcn.Join(fqcn.Legacy, strings.TrimSuffix(filepath.Base(file), ".py"))
	coreUtils := filepath.Join(core, "module_utils")
	err = m.addTree(corePart, packages.CoreVersion(core), coreUtils, "ansible/module_utils")
	collections := filepath.Join(s.Project, "collections", "ansible_collections")
	if place := inCollection.FindStringSubmatch(file); place != nil {
		collections = place[1]
		m.main = strings.Join([]string{"ansible_collections", place[2], place[3], "plugins.modules", strings.ReplaceAll(place[4], "/", ".")}, ".")
		err = errors.Join(err, m.addCollection(collections, place[2], place[3]))
	} else if own := filepath.Join(filepath.Dir(file), "..", "module_utils"); exists(own) && own != coreUtils {
		err = errors.Join(err, m.addTree(ownPart, "", own, "ansible/module_utils"))
	}
	path := strings.ReplaceAll(m.main, ".", "/") + ".py"
	m.library[path], m.parts[modulePart] = source, &part{paths: []string{path}}
	return m, errors.Join(err, m.addImportedCollections(collections, source))
}

// CoreVersion is the version of the ansible-core in Core, or "".
func (m *Module) CoreVersion() string { return packages.CoreVersion(m.Core) }

func isBinary(source []byte) bool { return bytes.IndexByte(source[:min(len(source), 1024)], 0) >= 0 }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (m *Module) addTree(name, version, dir, prefix string) error {
	added := &part{version: version}
	m.parts[name] = added
	return fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasSuffix(path, ".py") {
			added.paths = append(added.paths, prefix+"/"+path)
			m.library[prefix+"/"+path], err = os.ReadFile(filepath.Join(dir, path))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		return nil
	})
}

func (m *Module) addCollection(root, namespace, name string) error {
	prefix := "ansible_collections/" + namespace + "/" + name + "/plugins/module_utils"
	dir := filepath.Join(root, namespace, name, "plugins", "module_utils")
	if _, seen := m.library[prefix+"/__init__.py"]; seen || !exists(dir) {
		return nil
	}
	m.library[prefix+"/__init__.py"] = nil
	version := packages.TextAt(filepath.Join(root, namespace, name, "MANIFEST.json"), "collection_info", "version")
	err := m.addTree(namespace+"."+name, version, dir, prefix)
	for _, path := range slices.Sorted(maps.Keys(m.library)) {
		if strings.HasPrefix(path, prefix) {
			err = errors.Join(err, m.addImportedCollections(root, m.library[path]))
		}
	}
	return err
}

func (m *Module) addImportedCollections(root string, source []byte) (err error) {
	for _, match := range usesCollection.FindAllSubmatch(source, -1) {
		err = errors.Join(err, m.addCollection(root, string(match[1]), string(match[2])))
	}
	return err
}

// Digest covers every byte that would be sent to a target.
func (m *Module) Digest() string {
	if m.library == nil {
		return lock.Digest(m.source)
	}
	return m.digestOf(slices.Sorted(maps.Keys(m.library)))
}

func (m *Module) digestOf(paths []string) string {
	sum := sha256.New()
	for _, path := range paths {
		fmt.Fprintf(sum, "%x  %s\n", sha256.Sum256(m.library[path]), path)
	}
	return "sha256:" + hex.EncodeToString(sum.Sum(nil))
}

// Files is how many files the module is made of.
func (m *Module) Files() int { return max(len(m.library), 1) }
