package packages

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/value"
)

// Search finds packages, and reads each once. It is safe for concurrent use.
type Search struct {
	project string
	roots   func() []string
	strays  func() []string // those among the roots that hold no Ansible, while another does
	known   sync.Map        // by Dir
	indexes sync.Map        // a root → func() *index
}

// NewSearch takes the lock's folder, and Ansible's COLLECTIONS_PATHS, where ansible-core may lie too.
func NewSearch(project string, collectionsPaths []string) *Search {
	find := sync.OnceValues(func() (roots, strays []string) { return findRoots(collectionsPaths) })
	return &Search{
		project: project,
		roots:   func() []string { roots, _ := find(); return roots },
		strays:  func() []string { _, strays := find(); return strays },
	}
}

// SearchIn looks in one folder only.
func SearchIn(root string) *Search {
	return &Search{roots: func() []string { return []string{root} }, strays: func() []string { return nil }}
}

// Store is the folder in which each wheel that was fetched has a folder of its own.
func Store() string {
	home, _ := os.UserHomeDir()
	return filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "wasible", "python")
}

// findRoots returns what would be on sys.path: PYTHONPATH, the environments that hold an Ansible, the Store, and the environments of other programs on PATH.
func findRoots(collectionsPaths []string) (roots, strays []string) {
	var environments []string
	for _, bin := range filepath.SplitList(os.Getenv("PATH")) {
		if program, err := filepath.EvalSymlinks(filepath.Join(bin, "ansible-playbook")); err == nil {
			bin = filepath.Dir(program) // pipx links to its own environment
		}
		matches, _ := filepath.Glob(filepath.Join(bin, "..", "lib", "python3*", "*-packages")) // a bad pattern matches nothing
		environments = append(environments, matches...)
	}
	withAnsible := slices.DeleteFunc(slices.Concat(environments, collectionsPaths), func(root string) bool { return !IsCore(filepath.Join(root, "ansible")) })
	seen := map[string]bool{}
	chosen := slices.Concat(filepath.SplitList(os.Getenv("PYTHONPATH")), withAnsible, Children(Store()))
	for i, root := range slices.Concat(chosen, environments) {
		for _, dir := range append([]string{root}, linkedFrom(root)...) {
			if real := searchpath.Real(dir); dir != "" && !seen[real] {
				dir, _ = filepath.Abs(dir)
				roots, seen[real] = append(roots, dir), true
				if i >= len(chosen) && len(withAnsible) > 0 {
					strays = append(strays, dir)
				}
			}
		}
	}
	return roots, strays
}

// linkedFrom returns the folders that a root's .pth files add, as pip does for a package that is being worked on.
func linkedFrom(root string) (dirs []string) {
	files, _ := filepath.Glob(filepath.Join(root, "*.pth"))
	for _, file := range files {
		text, _ := os.ReadFile(file)
		for line := range strings.Lines(string(text)) {
			if dir := strings.TrimSpace(line); filepath.IsAbs(dir) && isDir(dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// Roots are the folders in which Python's packages may be.
func (s *Search) Roots() []string { return s.roots() }

func (s *Search) once(dir string, describe func() *Package) *Package {
	p, ok := s.known.Load(dir)
	if !ok {
		p, _ = s.known.LoadOrStore(dir, describe())
	}
	return p.(*Package)
}

// IsCore reports whether a folder is ansible-core's package, ansible.
func IsCore(dir string) bool { return isFile(filepath.Join(dir, "module_utils", "basic.py")) }

var releaseLine = regexp.MustCompile(`(?m)^__version__\s*=\s*['"]([\w.+-]+)['"]`)

// CoreVersion returns that of the ansible-core in a folder, or "".
func CoreVersion(dir string) string {
	text, _ := os.ReadFile(filepath.Join(dir, "release.py"))
	if match := releaseLine.FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return ""
}

// InstalledCore returns the version and the folder of the ansible-core that the user runs, or "". One that wasible has fetched does not count.
func InstalledCore(collectionsPaths []string) (version, root string) {
	roots, _ := findRoots(collectionsPaths)
	for _, root := range roots {
		if _, isFetched := within(Store(), root); !isFetched && IsCore(filepath.Join(root, "ansible")) {
			return CoreVersion(filepath.Join(root, "ansible")), root
		}
	}
	return "", ""
}

// Cores returns every ansible-core, the one that Python would take first.
func (s *Search) Cores() (all []*Package) {
	for _, root := range s.roots() {
		if core, dir := filepath.Join(root, "ansible"), filepath.Join(root, "ansible", "module_utils"); IsCore(core) {
			all = append(all, s.once(dir, func() *Package {
				return newPackage(Core, CoreName, dir, "ansible/module_utils", func() Metadata { return Metadata{Distribution: CoreName, Version: CoreVersion(core)} })
			}))
		}
	}
	return all
}

// CollectionDir returns the folder of a collection that lies among Python's packages, as those of the package ansible do, or "".
func (s *Search) CollectionDir(name string) string {
	for _, root := range s.roots() {
		if dir := filepath.Join(root, collectionPath(name)); isDir(dir) {
			return dir
		}
	}
	return ""
}

// OrInstalled returns a search for collections that goes on to CollectionDir.
func (s *Search) OrInstalled(find func(name, playDir string) string) func(name, playDir string) string {
	return func(name, playDir string) string {
		if dir := find(name, playDir); dir != "" {
			return dir
		}
		return s.CollectionDir(name)
	}
}

func collectionPath(name string) string {
	return "ansible_collections/" + strings.Replace(name, ".", "/", 1)
}

// Collection returns the collection in a folder.
func (s *Search) Collection(name, dir string) *Package {
	plugins := filepath.Join(dir, "plugins")
	return s.once(plugins, func() *Package {
		return newPackage(Collection, name, plugins, collectionPath(name)+"/plugins", func() Metadata {
			return Metadata{Version: cmp.Or(TextAt(filepath.Join(dir, "MANIFEST.json"), "collection_info", "version"), TextAt(filepath.Join(dir, "galaxy.yml"), "version"))}
		})
	})
}

// Folder returns a folder of plugins. Its name is the same on a teammate's machine.
func (s *Search) Folder(dir string) *Package {
	dir, _ = filepath.Abs(dir)
	return s.once(dir, func() *Package {
		parent := filepath.Dir(dir)
		name, inProject := within(s.project, dir)
		elements := strings.Split(filepath.Dir(cmp.Or(name, dir)), "/")
		isShared := slices.Contains(elements, "roles") || slices.Contains(elements, "ansible_collections") || parent != s.project && isRole(parent)
		if mine, ok := within(filepath.Join(os.Getenv("HOME"), ".ansible", "plugins"), dir); !inProject && ok {
			name = "~/.ansible/plugins/" + mine
		} else if !inProject {
			name = ".../" + filepath.Base(parent) + "/" + filepath.Base(dir)
		}
		p := newPackage(Folder, name+"/", dir, ".", func() Metadata { return Metadata{} })
		p.IsBesidePlaybooks = inProject && !isShared
		return p
	})
}

func within(dir, path string) (string, bool) {
	way, err := filepath.Rel(dir, path)
	if err != nil || dir == "" || !filepath.IsLocal(way) {
		return "", false
	}
	return way, true
}

func isRole(dir string) bool {
	mains, _ := filepath.Glob(filepath.Join(dir, "*", "main.y*ml"))
	return slices.ContainsFunc(mains, func(main string) bool {
		return slices.Contains([]string{"tasks", "meta"}, filepath.Base(filepath.Dir(main)))
	})
}

// Libraries returns every copy of the library that holds a module, the one that Python would take first.
// The parts of a namespace package, as in ruamel.yaml, are libraries of their own, and isNamespace is set for what only holds some.
func (s *Search) Libraries(module string) (all []*Package, isNamespace bool) {
	for _, root := range s.roots() {
		prefix := ""
		for part := range strings.SplitSeq(module, ".") {
			prefix = filepath.Join(prefix, part)
			dir := filepath.Join(root, prefix)
			if isFile(filepath.Join(dir, "__init__.py")) {
				all = append(all, s.library(root, prefix, ""))
			} else if native, _ := filepath.Glob(dir + ".*so"); isFile(dir + ".py") {
				all = append(all, s.library(root, prefix, ".py"))
			} else if len(native) > 0 {
				all = append(all, s.library(root, prefix, strings.TrimPrefix(native[0], dir)))
			} else if isDir(dir) {
				isNamespace = isNamespace || prefix == strings.ReplaceAll(module, ".", "/")
				continue
			}
			break
		}
	}
	all = slices.DeleteFunc(all, (*Package).IsStrayInstaller)
	return all, isNamespace && len(all) == 0
}

func (s *Search) library(root, path, extension string) *Package {
	dir := filepath.Join(root, path+extension)
	return s.once(dir, func() *Package {
		name := strings.ReplaceAll(path, "/", ".")
		p := newPackage(Library, name, dir, path+extension, func() Metadata { return s.index(root).byModule[name] })
		p.IsStray = slices.Contains(s.strays(), root)
		return p
	})
}

// TextAt returns the text under some keys of a YAML or JSON file, or "" if there is none or the file is bad.
func TextAt(file string, keys ...string) string {
	data, readErr := os.ReadFile(file)
	v, err := yaml.Load(data, file, 0)
	if cmp.Or(readErr, err) != nil {
		return ""
	}
	for _, key := range keys {
		dict, _ := v.(*value.Dict)
		v = dict.At(key)
	}
	text, _ := value.AsString(v)
	return text
}

// Children returns the paths in a folder, which need not exist.
func Children(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return paths
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
