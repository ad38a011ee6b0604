package survey

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/python"
	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/protocol"
)

// Locked adds the plugins that a lock has and the project does not name. It returns their keys, and those of the ones that are gone.
func (f *Found) Locked(locked *lock.File) (unused, gone []string) {
	for _, key := range locked.PythonEntries() {
		isIt := func(plugin *python.Plugin) bool { return plugin.Key == key }
		if slices.ContainsFunc(f.Plugins, isIt) {
			continue
		}
		candidates := f.inCollection(key.Kind, key.Name)
		if strings.Contains(key.Name, "/") {
			candidates, _ = f.inFile(key.Kind, key.Name) // it is then gone
		}
		if at := slices.IndexFunc(candidates, isIt); at >= 0 {
			f.Plugins, unused = append(f.Plugins, candidates[at]), append(unused, key.Name)
		} else {
			gone = append(gone, key.Name)
		}
	}
	return unused, gone
}

// inCollection passes over the built-in of the name.
func (f *Found) inCollection(kind, name string) []*python.Plugin {
	for _, dir := range f.PlayDirs {
		if d, _ := f.parts.Check.Python.InCollection(kind, name, dir); d != nil { // Name reports the error
			return []*python.Plugin{f.parts.Check.Python.Of(d)}
		}
	}
	return nil
}

func (f *Found) inFile(kind, path string) ([]*python.Plugin, error) {
	path = config.AbsPath(path)
	if !slices.Contains(f.parts.Check.Python.Files(kind), path) {
		if dir := filepath.Dir(path); filepath.Base(dir) == catalog.FolderFor(kind) {
			f.addFolders(catalog.FoldersIn(filepath.Dir(dir)))
		} else {
			f.addFolders([]catalog.Folder{{Kind: kind, Dir: dir}})
		}
	}
	return f.parts.Check.Python.InFile(kind, path)
}

// Only leaves in a survey some plugins, and what the actions among them run.
func (f *Found) Only(plugins []*python.Plugin) {
	f.Plugins = nil
	for _, plugin := range plugins {
		f.Add(plugin.Definition, catalog.Site{PlayDir: f.PlayDirs[len(f.PlayDirs)-1]})
	}
}

// Name returns the plugins that answer to a name, of any of some kinds. With installed, a collection's comes before the built-in.
func (f *Found) Name(kinds []string, name string, installed bool) (all []*python.Plugin, err error) {
	for _, kind := range kinds {
		if builtin := f.parts.Check.Catalog.Find(asked(kind), name); installed && builtin != nil {
			all = append(all, f.inCollection(kind, builtin.FullName)...)
			continue
		}
		for _, dir := range f.PlayDirs {
			d, err := f.find(asked(kind), name, catalog.Site{PlayDir: dir, NoActions: kind == protocol.KindModule})
			if err != nil {
				return nil, err
			}
			if plugin := f.parts.Check.Python.Of(d); plugin != nil && plugin.Key.Kind == kind {
				all = append(all, plugin)
				break
			}
		}
	}
	return all, nil
}

// asked is the kind under which the catalog has a plugin.
func asked(kind string) string {
	if kind == protocol.KindAction {
		return protocol.KindModule
	}
	return kind
}

// File returns the plugins in a file, whose place tells their kind unless only one is given.
func (f *Found) File(kinds []string, path string) ([]*python.Plugin, error) {
	path = config.AbsPath(path)
	if _, rest, found := strings.Cut(path, "/ansible_collections/"); found {
		if parts := strings.Split(strings.TrimSuffix(rest, ".py"), "/"); len(parts) > 4 && parts[2] == "plugins" {
			return f.inCollectionFile(kinds, path, parts)
		}
	}
	for _, kind := range kinds {
		if len(kinds) == 1 || slices.Contains(f.parts.Check.Python.Files(kind), path) || filepath.Base(filepath.Dir(path)) == catalog.FolderFor(kind) {
			return f.inFile(kind, path)
		}
	}
	return nil, fmt.Errorf("%s is in no folder that is searched for plugins; move it to one such as library or filter_plugins, or give its kind with --type", relative(path))
}

func (f *Found) inCollectionFile(kinds []string, path string, parts []string) (all []*python.Plugin, err error) {
	name := fqcn.Join(parts[0]+"."+parts[1], strings.Join(parts[4:], "."))
	for _, kind := range kinds {
		if catalog.CollectionFolder(kind) == parts[3] {
			all = append(all, f.inCollection(kind, name)...)
		}
	}
	all = slices.DeleteFunc(append(all, f.Plugins...), func(plugin *python.Plugin) bool { return plugin.Path() != path })
	if len(all) == 0 {
		return nil, fmt.Errorf("the project finds no plugin %s in that file; give the full name of one", name)
	}
	return all, nil
}

// Folder returns the packages in a folder of plugins, a role or a collection, and the plugins that are to be approved with them.
func (f *Found) Folder(dir string) (codes []*packages.Package, all []*python.Plugin, err error) {
	dir = config.AbsPath(dir)
	if namespace := filepath.Dir(dir); filepath.Base(filepath.Dir(namespace)) == "ansible_collections" {
		code := f.parts.Check.Python.Search().Collection(filepath.Base(namespace)+"."+filepath.Base(dir), dir)
		return []*packages.Package{code}, f.In(code), nil
	}
	folders := catalog.FoldersIn(dir)
	if catalog.IsFolderName(filepath.Base(dir)) {
		folders = slices.DeleteFunc(catalog.FoldersIn(filepath.Dir(dir)), func(folder catalog.Folder) bool { return folder.Dir != dir })
	}
	f.addFolders(folders)
	for _, folder := range folders {
		for _, path := range f.parts.Check.Python.Files(folder.Kind) {
			if !strings.HasPrefix(path, folder.Dir+string(os.PathSeparator)) {
				continue
			}
			codes = append(codes, f.parts.Check.Python.Search().Folder(folder.Dir))
			if !slices.Contains(lock.PythonKinds, folder.Kind) {
				break
			}
			if plugins, err := f.parts.Check.Python.InFile(folder.Kind, path); err == nil { // else it is in another language
				all = append(all, plugins...)
			}
		}
	}
	if len(codes) == 0 {
		return nil, nil, fmt.Errorf("%s is not a .wasm file, and has no folder with Python plugins, such as library or filter_plugins", relative(dir))
	}
	return slices.Compact(codes), all, nil
}

// In returns those of the plugins found that a package holds.
func (f *Found) In(code *packages.Package) []*python.Plugin {
	return slices.DeleteFunc(slices.Clone(f.Plugins), func(plugin *python.Plugin) bool { return plugin.Package().Name != code.Name })
}

// LockedFolders adds the folders, such as those of roles, from which a lock has plugins. It loads none.
func (f *Found) LockedFolders(locked *lock.File) {
	for _, key := range locked.PythonEntries() {
		if dir := filepath.Dir(key.Name); filepath.Base(dir) == catalog.FolderFor(key.Kind) {
			f.addFolders(catalog.FoldersIn(config.AbsPath(filepath.Dir(dir))))
		}
	}
}

// Offered returns the names that the files of a collection suggest, which for filters and tests are those that have documentation.
func (f *Found) Offered(kind, collection string) (names []string) {
	dir := f.parts.Check.Python.CollectionDir(collection, f.PlayDirs[0])
	for _, path := range packages.Children(filepath.Join(dir, "plugins", catalog.CollectionFolder(kind))) {
		if short, extension, _ := strings.Cut(filepath.Base(path), "."); dir != "" && short != "" && short[0] != '_' && (extension == "py" || isYAML(path)) {
			names = append(names, fqcn.Join(collection, short))
		}
	}
	return slices.Compact(names)
}
