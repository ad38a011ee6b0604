package unsandboxed

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// sitePackages lists the folders in which Python's packages may be, ansible-core among them.
func sitePackages() []string {
	dirs := filepath.SplitList(os.Getenv("PYTHONPATH"))
	for _, bin := range filepath.SplitList(os.Getenv("PATH")) {
		if program, err := filepath.EvalSymlinks(filepath.Join(bin, "ansible-playbook")); err == nil {
			bin = filepath.Dir(program) // pipx links to its own environment
		}
		matches, _ := filepath.Glob(filepath.Join(bin, "..", "lib", "python3*", "*-packages")) // a bad pattern matches nothing
		dirs = append(dirs, matches...)
	}
	return dirs
}

// cores returns the folders of every installed ansible-core.
func (s Search) cores() []string {
	dirs := below(slices.Concat(sitePackages(), s.Setting("COLLECTIONS_PATHS")), "ansible")
	return slices.DeleteFunc(dirs, func(dir string) bool { return !isCore(dir) })
}

func isCore(dir string) bool { return isFile(filepath.Join(dir, "module_utils", "basic.py")) }

var releaseLine = regexp.MustCompile(`(?m)^__version__\s*=\s*['"]([\w.+-]+)['"]`)

func coreVersion(core string) string {
	text, _ := os.ReadFile(filepath.Join(core, "release.py")) // the version is only shown
	if match := releaseLine.FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return ""
}

var inEnvironment = regexp.MustCompile(`^(.*)/lib(?:64)?/(python3[\d.]*)/(?:site|dist)-packages/ansible$`)

// pythonOf returns the interpreter of the environment that holds an ansible-core, or "".
func pythonOf(core string) string {
	if place := inEnvironment.FindStringSubmatch(core); place != nil {
		for _, name := range []string{place[2], "python3"} {
			if python := filepath.Join(place[1], "bin", name); isFile(python) {
				return python
			}
		}
	}
	return ""
}
