package approval

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/lock"
)

// List words all that a lock says of Python.
func List(locked *lock.File) (lines []string) {
	for _, key := range locked.PythonEntries() {
		common, own := GrantLines(key.Kind, locked.Python[key])
		lines = append(lines, key.Name+" (a Python "+noun(key.Kind)+")")
		for _, line := range common {
			lines = append(lines, "  may "+line)
		}
		for _, line := range own {
			lines = append(lines, "  "+line)
		}
		if locked.Python[key].Shadows {
			lines = append(lines, "  shadows the built-in of its name")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(locked.Packages)) {
		lines = append(lines, "Python package "+name+" "+Release(locked.Packages[name]))
	}
	return lines
}

// Remove takes out what a name stands for, and returns that: a plugin, or a package with the plugins in it. It deletes no file.
func Remove(locked *lock.File, name string) (removed []string) {
	within := func(other string) bool {
		return other == name || strings.HasPrefix(other, strings.TrimSuffix(name, "/")+"/")
	}
	for _, key := range locked.PythonEntries() {
		isFile := strings.Contains(key.Name, "/")
		if within(key.Name) || key.String() == name || isFile && strings.TrimSuffix(path.Base(key.Name), ".py") == name ||
			!isFile && strings.Count(name, ".") == 1 && strings.HasPrefix(key.Name, name+".") {
			delete(locked.Python, key)
			removed = append(removed, key.String())
		}
	}
	for _, other := range slices.Sorted(maps.Keys(locked.Packages)) {
		if within(other) || strings.EqualFold(locked.Packages[other].Distribution, name) {
			delete(locked.Packages, other)
			removed = append(removed, "package "+other)
		}
	}
	return removed
}
