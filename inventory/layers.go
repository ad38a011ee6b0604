package inventory

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/value"
)

// Layer is one set of variables, and the level of precedence that it stands at.
type Layer struct {
	Level string
	Vars  *value.Dict
	// Group is the group whose variables they are, if any.
	Group string
	// Replaced are earlier definitions in the sources that later ones in Vars overrode, first to last.
	Replaced []*value.Dict

	question *question
}

func layerOf(level string, of Entity, vars *value.Dict) Layer {
	if of.IsGroup {
		return Layer{Level: level, Vars: vars, Group: of.Name}
	}
	return Layer{Level: level, Vars: vars}
}

// Layers returns a host's variables, lowest precedence first, with those of
// group_vars and host_vars beside the sources and in playbookDirs. They include
// inventory_file and inventory_dir, and no other magic variable.
func (inv *Inventory) Layers(hostName string, playbookDirs []string) ([]Layer, error) {
	return inv.collect(func(s *stack) {
		if h := s.lookup(hostName); h != nil {
			s.addGroupsOf(h, playbookDirs)
			s.addHost(h, playbookDirs)
		} else {
			s.err = fmt.Errorf("%s cannot be matched in inventory", hostName)
		}
	})
}

// collect holds the lock while layers are added, but not while plugins run, whose operations may need it.
func (inv *Inventory) collect(add func(*stack)) ([]Layer, error) {
	inv.mu.Lock()
	s := stack{graph: inv.graph, plugins: inv.varsPlugins}
	add(&s)
	inv.mu.Unlock()
	return s.answered()
}

func (s *stack) addGroupsOf(h *host, playbookDirs []string) {
	all, ranked := []*group{s.all}, h.rankedGroups()
	for _, step := range s.Precedence {
		switch step {
		case "all_inventory":
			s.addInline(all)
		case "groups_inventory":
			s.addInline(ranked)
		case "all_plugins_inventory":
			s.addFiles("inventory group_vars/all", s.files.sourceDirs, "group_vars", "all")
		case "all_plugins_play":
			s.addFiles("playbook group_vars/all", playbookDirs, "group_vars", "all")
		case "groups_plugins_inventory":
			s.addFiles("inventory group_vars", s.files.sourceDirs, "group_vars", groupNames(ranked)...)
		case "groups_plugins_play":
			s.addFiles("playbook group_vars", playbookDirs, "group_vars", groupNames(ranked)...)
		case "plugins_by_group":
			for _, g := range ranked {
				s.addGroupFiles(g.name, playbookDirs)
			}
		default:
			s.warnf("Ignoring unknown variable precedence entry: %s", step)
		}
	}
}

// OwnLayers is Layers without what the host gets from its groups.
func (inv *Inventory) OwnLayers(hostName string, playbookDirs []string) ([]Layer, error) {
	return inv.collect(func(s *stack) {
		if h := s.lookup(hostName); h != nil {
			s.addHost(h, playbookDirs)
		}
	})
}

// GroupLayers returns the variables that are set on a group itself.
func (inv *Inventory) GroupLayers(groupName string, playbookDirs []string) ([]Layer, error) {
	return inv.collect(func(s *stack) {
		if g := s.groups[groupName]; g != nil {
			s.addInline([]*group{g})
			s.addGroupFiles(g.name, playbookDirs)
		}
	})
}

// stack collects layers, and the first error on the way.
type stack struct {
	*graph
	plugins VarsPlugins
	layers  []Layer
	err     error
}

func (s *stack) add(layer Layer) {
	if layer.Vars.Len() > 0 {
		layer.Replaced = s.replaced[layer.Vars]
		s.layers = append(s.layers, layer)
	}
}

func (s *stack) addInline(groups []*group) {
	for _, g := range groups {
		s.add(Layer{Level: "inventory group vars", Vars: g.vars, Group: g.name})
		s.askAtInventoryStage("inventory group vars", Entity{g.name, true})
	}
}

func (s *stack) addGroupFiles(name string, playbookDirs []string) {
	s.addFiles("inventory group_vars", s.files.sourceDirs, "group_vars", name)
	s.addFiles("playbook group_vars", playbookDirs, "group_vars", name)
}

func (s *stack) addHost(h *host, playbookDirs []string) {
	s.add(Layer{Level: "inventory source", Vars: h.source})
	s.add(Layer{Level: "inventory host vars", Vars: h.vars})
	if !h.implicit {
		s.askAtInventoryStage("inventory host vars", Entity{Name: h.name})
	}
	s.addFiles("inventory host_vars", s.files.sourceDirs, "host_vars", h.name)
	s.addFiles("playbook host_vars", playbookDirs, "host_vars", h.name)
}

func (s *stack) addFiles(level string, dirs []string, kind string, names ...string) {
	entities := make([]Entity, len(names))
	for i, name := range names {
		entities[i] = Entity{name, kind == "group_vars"}
	}
	for _, dir := range dirs {
		s.ask(s.plugins.Before, level, dir, TaskStage, entities...)
		folder := s.varsFolder(dir, kind)
		for _, of := range entities {
			if s.err != nil {
				return
			}
			var files []*value.Dict
			files, s.err = folder.load(of.Name, s.Options)
			for _, vars := range files {
				s.add(layerOf(level, of, vars))
			}
		}
		s.ask(s.plugins.After, level, dir, TaskStage, entities...)
	}
}

// varsFiles remembers what group_vars and host_vars folders hold.
type varsFiles struct {
	sourceDirs []string
	folders    map[[2]string]*varsFolder
}

// varsFolder is listed once, so that a host without files costs no system call.
type varsFolder struct {
	path   string
	err    error
	names  map[string]bool
	loaded map[string][]*value.Dict
}

func (g *graph) varsFolder(dir, kind string) *varsFolder {
	key := [2]string{dir, kind}
	if folder := g.files.folders[key]; folder != nil {
		return folder
	}
	folder := &varsFolder{path: filepath.Join(dir, kind), names: map[string]bool{}, loaded: map[string][]*value.Dict{}}
	g.files.folders[key] = folder
	if !g.readsVarsFolders() {
		return folder
	}
	var entries []os.DirEntry
	if info, err := os.Stat(folder.path); err == nil && info.IsDir() {
		entries, folder.err = os.ReadDir(folder.path)
	} else if err == nil {
		g.warnf("Found %s that is not a directory, skipping: %s", kind, folder.path)
	}
	for _, entry := range entries {
		// Lower case, as the file system may ignore case; FindVars has the last word.
		name := strings.ToLower(entry.Name())
		folder.names[name] = true
		for _, extension := range g.VarsExtensions {
			folder.names[strings.TrimSuffix(name, extension)] = true
		}
	}
	return folder
}

func (f *varsFolder) load(name string, options *Options) ([]*value.Dict, error) {
	if files, ok := f.loaded[name]; ok || !f.names[strings.ToLower(name)] {
		return files, f.err
	}
	paths, err := (&datafile.Loader{Extensions: options.VarsExtensions}).FindVars(f.path, name)
	if err != nil {
		return nil, err
	}
	files := make([]*value.Dict, len(paths))
	for i, path := range paths {
		content, err := options.load(path)
		if err == nil {
			files[i], err = datafile.AsVars(content, path)
		}
		if err != nil {
			return nil, err
		}
	}
	f.loaded[name] = files
	return files, nil
}

func (o *Options) load(path string) (value.Value, error) {
	data, secret, err := o.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return yaml.Load(data, path, datafile.Marks(secret))
}

// SourceDir returns the folder beside which a source's variables lie, or "" for a list of hosts.
func SourceDir(source string) string {
	info, err := os.Stat(source)
	if err != nil && strings.Contains(source, ",") {
		return ""
	}
	if err != nil || !info.IsDir() {
		return filepath.Dir(source)
	}
	return source
}

// addSourceDir counts a folder that comes twice at its later place.
func (f *varsFiles) addSourceDir(source string) {
	if added := SourceDir(source); added != "" {
		f.sourceDirs = append(slices.DeleteFunc(f.sourceDirs, func(dir string) bool { return dir == added }), added)
	}
}
