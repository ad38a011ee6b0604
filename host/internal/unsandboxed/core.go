package unsandboxed

import (
	"path/filepath"
	"regexp"

	"github.com/wasible/wasible/host/internal/python/packages"
)

func (s Search) packages() *packages.Search {
	return packages.NewSearch(s.Project, s.Setting("COLLECTIONS_PATHS"))
}

// cores returns the folders of every installed ansible-core.
func (s Search) cores() (dirs []string) {
	for _, core := range s.packages().Cores() {
		dirs = append(dirs, filepath.Dir(core.Dir))
	}
	return dirs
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
