package packages

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// An index is what the metadata in one root says.
type index struct {
	byModule map[string]Metadata
	modules  map[string][]string // by normal name of distribution
}

var separators = regexp.MustCompile(`[-_.]+`)

// Normal returns the form in which the names of distributions are compared.
func Normal(distribution string) string {
	return strings.ToLower(separators.ReplaceAllString(distribution, "-"))
}

func (s *Search) index(root string) *index {
	read, _ := s.indexes.LoadOrStore(root, sync.OnceValue(func() *index { return readIndex(root) }))
	return read.(func() *index)()
}

func readIndex(root string) *index {
	all := &index{map[string]Metadata{}, map[string][]string{}}
	for _, info := range Children(root) {
		if !strings.HasSuffix(info, ".dist-info") && !strings.HasSuffix(info, ".egg-info") {
			continue
		}
		metadata := ParseMetadata(textOf(info+"/METADATA") + textOf(info+"/PKG-INFO") + textOf(info))
		if name := Normal(metadata.Distribution); name != "ansible" && name != "" { // that one lists 20,000 files, and is no library
			all.modules[name] = modulesOf(root, info, name)
			for _, module := range all.modules[name] {
				all.byModule[module] = metadata
			}
		}
	}
	return all
}

func textOf(file string) string {
	data, _ := os.ReadFile(file) // each installer leaves some of them out
	return string(data)
}

var requirement = regexp.MustCompile(`^[\w.-]+`)

// ParseMetadata reads the headers of a distribution's METADATA file.
func ParseMetadata(text string) (m Metadata) {
	for line := range strings.Lines(text) {
		key, rest, _ := strings.Cut(strings.TrimRight(line, "\r\n"), ": ")
		switch key {
		case "":
			return m
		case "Name":
			m.Distribution = rest
		case "Version":
			m.Version = rest
		case "Requires-Dist":
			if m.RequiresDist = append(m.RequiresDist, rest); !IsForExtra(rest) {
				m.Requires = append(m.Requires, requirement.FindString(rest))
			}
		}
	}
	return m
}

// IsForExtra reports whether a requirement counts only if an extra is asked for.
func IsForExtra(requirement string) bool {
	_, marker, _ := strings.Cut(requirement, ";")
	return strings.Contains(marker, "extra")
}

// modulesOf returns the names of a distribution's libraries.
func modulesOf(root, info, name string) (modules []string) {
	for line := range strings.Lines(textOf(info + "/RECORD")) {
		file, _, _ := strings.Cut(line, ",")
		if module, isPython := strings.CutSuffix(file, ".py"); isPython && filepath.IsLocal(file) {
			if module = libraryAt(root, module, modules); !slices.Contains(modules, module) {
				modules = append(modules, module)
			}
		}
	}
	if len(modules) == 0 { // Debian takes RECORD away
		modules = strings.Fields(textOf(info + "/top_level.txt"))
	}
	if len(modules) == 0 {
		modules = []string{strings.ReplaceAll(name, "-", "_")}
	}
	return modules
}

// libraryAt goes down a module's path to the first folder that is no mere namespace.
func libraryAt(root, path string, known []string) (name string) {
	for part := range strings.SplitSeq(path, "/") {
		name, root = strings.TrimPrefix(name+"."+part, "."), filepath.Join(root, part)
		if slices.Contains(known, name) || isFile(filepath.Join(root, "__init__.py")) {
			break
		}
	}
	return name
}

// Distribution returns the libraries of the first installed copy of a distribution.
func (s *Search) Distribution(name string) (libraries []*Package) {
	if all := s.copiesOf(name); len(all) > 0 {
		return all[0]
	}
	return nil
}

// Release is Distribution for one version.
func (s *Search) Release(name, version string) []*Package {
	for _, libraries := range s.copiesOf(name) {
		if libraries[0].Metadata().Version == version {
			return libraries
		}
	}
	return nil
}

// Releases describes every installed copy of a distribution.
func (s *Search) Releases(name string) (all []Metadata) {
	for _, libraries := range s.copiesOf(name) {
		all = append(all, libraries[0].Metadata())
	}
	return all
}

func (s *Search) copiesOf(distribution string) (copies [][]*Package) {
	if Normal(distribution) == CoreName {
		for _, core := range s.Cores() {
			copies = append(copies, []*Package{core})
		}
		return copies
	}
	for _, root := range s.roots() {
		var libraries []*Package
		for _, module := range s.index(root).modules[Normal(distribution)] {
			all, _ := s.Libraries(module)
			if at := slices.IndexFunc(all, func(p *Package) bool { return p.Dir == filepath.Join(root, p.Prefix) }); at >= 0 {
				libraries = append(libraries, all[at])
			}
		}
		if len(libraries) > 0 {
			copies = append(copies, libraries)
		}
	}
	return copies
}
