package unsandboxed

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/protocol"
)

// Search finds modules on this machine, so that a lock need not say where they are.
type Search struct {
	Project string                     // the lock's folder
	Setting func(name string) []string // a list from Ansible's configuration
}

// collectionRoots returns the folders named ansible_collections.
func (s Search) collectionRoots() (roots []string) {
	for _, dir := range slices.Concat([]string{filepath.Join(s.Project, "collections")}, s.Setting("COLLECTIONS_PATHS"), s.packages().Roots()) {
		roots = append(roots, filepath.Join(strings.TrimSuffix(dir, "ansible_collections"), "ansible_collections"))
	}
	return roots
}

func (s Search) collectionDirs(collection string) []string {
	return below(s.collectionRoots(), strings.ReplaceAll(collection, ".", "/"))
}

func (s Search) libraries() []string {
	library := catalog.FolderFor(protocol.KindModule)
	dirs := append([]string{filepath.Join(s.Project, library)}, s.Setting(catalog.SettingFor(protocol.KindModule))...)
	for _, roles := range append([]string{filepath.Join(s.Project, "roles")}, s.Setting("DEFAULT_ROLES_PATH")...) {
		dirs = append(dirs, below(packages.Children(roles), library)...)
	}
	return dirs
}

var notModules = strings.Fields(".wasm .yml .yaml .md .pyc .ps1")

// files returns every installed file of a module, the one that Ansible would take first.
func (s Search) files(name string, cores []string) (files []string) {
	var dirs []string
	collection, rest := fqcn.Split(fqcn.TrimLegacy(name))
	switch collection {
	case "":
		dirs = s.libraries()
	case fqcn.Builtin:
		dirs = below(cores, "modules")
	default:
		dirs, rest = below(s.collectionDirs(collection), "plugins/modules"), strings.ReplaceAll(rest, ".", "/")
	}
	for _, stem := range below(dirs, rest) {
		others := slices.DeleteFunc(packages.Children(filepath.Dir(stem)), func(file string) bool {
			extension, ok := strings.CutPrefix(file, stem+".")
			return !ok || extension == "py" || slices.Contains(notModules, filepath.Ext(file))
		})
		files = append(append(files, stem+".py", stem), others...)
	}
	return slices.DeleteFunc(files, func(file string) bool { return !isFile(file) })
}

// installedName follows the redirects of ansible-core and of collections to a name that has a file, or returns "".
func (s Search) installedName(name string, cores []string) string {
	for seen := []string{""}; !slices.Contains(seen, name); {
		if len(s.files(name, cores)) > 0 {
			return name
		}
		seen = append(seen, name)
		switch collection, rest := fqcn.Split(fqcn.TrimLegacy(name)); collection {
		case "":
			name = fqcn.Join(fqcn.Builtin, rest)
		case fqcn.Builtin:
			name = redirect(below(cores, "config/ansible_builtin_runtime.yml"), rest)
		default:
			name = redirect(below(s.collectionDirs(collection), "meta/runtime.yml"), rest)
		}
	}
	return ""
}

func redirect(routingFiles []string, name string) string {
	for _, file := range routingFiles {
		if isFile(file) {
			return packages.TextAt(file, "plugin_routing", "modules", name, "redirect")
		}
	}
	return ""
}

// fullName returns the one collection's module that a short name can mean, as under the collections keyword.
func (s Search) fullName(short string) (string, error) {
	var names []string
	for _, root := range s.collectionRoots() {
		for _, namespace := range packages.Children(root) {
			for _, dir := range packages.Children(namespace) {
				name := filepath.Base(namespace) + "." + filepath.Base(dir) + "." + short
				if isFile(filepath.Join(dir, "plugins", "modules", short+".py")) && len(s.files(name, nil)) > 0 && !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
		}
	}
	switch len(names) {
	case 0:
		return "", fmt.Errorf("the module %s is in no library folder or collection: install its collection, or name its file with --file", short)
	case 1:
		return names[0], nil
	}
	return "", fmt.Errorf("%s could be %s: give the full name", short, strings.Join(names, " or "))
}

func below(dirs []string, path string) (paths []string) {
	for _, dir := range dirs {
		paths = append(paths, filepath.Join(dir, path))
	}
	return paths
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
