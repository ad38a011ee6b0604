package unsandboxed

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/fqcn"
)

// Find returns the file of a module: a full name in the collections, any other in the library folders.
func Find(name string, libraries, collections []string) string {
	var patterns []string
	if collection, rest := fqcn.Split(name); collection != "" {
		for _, root := range collections {
			dir := filepath.Join(strings.TrimSuffix(root, "ansible_collections"), "ansible_collections", strings.ReplaceAll(collection, ".", "/"), "plugins", "modules")
			patterns = append(patterns, filepath.Join(dir, strings.ReplaceAll(rest, ".", "/")))
		}
	} else {
		for _, dir := range libraries {
			patterns = append(patterns, filepath.Join(dir, name))
		}
	}
	for _, pattern := range patterns {
		for _, extension := range []string{".py", "", ".*"} {
			matches, _ := filepath.Glob(pattern + extension) // a bad pattern matches nothing
			for _, path := range matches {
				info, err := os.Stat(path)
				if err == nil && !info.IsDir() && !slices.Contains([]string{".wasm", ".yml", ".yaml", ".md", ".pyc", ".ps1"}, filepath.Ext(path)) {
					return path
				}
			}
		}
	}
	return ""
}

// SitePackages lists the folders in which Python's packages may be, ansible-core among them.
func SitePackages() []string {
	dirs := filepath.SplitList(os.Getenv("PYTHONPATH"))
	for _, bin := range filepath.SplitList(os.Getenv("PATH")) {
		if program, err := filepath.EvalSymlinks(filepath.Join(bin, "ansible-playbook")); err == nil {
			bin = filepath.Dir(program) // pipx links to its own environment
		}
		matches, _ := filepath.Glob(filepath.Join(bin, "..", "lib", "python3*", "*-packages"))
		dirs = append(dirs, matches...)
	}
	return dirs
}

// FindCore returns the folder of an installed ansible-core, or "".
func FindCore(dirs []string) string {
	for _, dir := range dirs {
		if core := filepath.Join(dir, "ansible"); exists(filepath.Join(core, "module_utils", "basic.py")) {
			return core
		}
	}
	return ""
}
