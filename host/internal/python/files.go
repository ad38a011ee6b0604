package python

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/wasible/wasible/sdk/protocol"
)

// CollectionDir returns the folder of an installed collection, or "".
func (p *Plugins) CollectionDir(collection, playDir string) string {
	return p.options.CollectionDir(collection, playDir)
}

// Files returns the files in the folders of a kind that have been added, in the order of the search.
func (p *Plugins) Files(kind string) (paths []string) {
	for _, f := range p.foldersOf(kind) {
		for _, file := range f.files {
			paths = append(paths, filepath.Join(f.code.Dir, file))
		}
	}
	return paths
}

// InFile returns the plugin in one of Files, though another may have its name. It has one for each filter or test that the file offers.
func (p *Plugins) InFile(kind, path string) ([]*Plugin, error) {
	for _, f := range p.foldersOf(kind) {
		at := slices.IndexFunc(f.files, func(file string) bool { return filepath.Join(f.code.Dir, file) == path })
		if at < 0 {
			continue
		}
		named := func(short string) *Plugin { return p.plugin(f.code, f.files[at], name{kind, short, f.playDir()}) }
		if kind == protocol.KindModule {
			plugin, err := p.among(f.code, f.files[at:at+1], name{kind, stem(path), f.playDir()})
			return []*Plugin{plugin}, err
		}
		all := []*Plugin{named(stem(path))}
		if !isFunction(kind) {
			return all, nil
		}
		description, err := all[0].Describe()
		if err != nil || len(description.Functions) == 0 {
			return all, err
		}
		all = nil
		for _, short := range slices.Sorted(maps.Keys(description.Functions)) {
			all = append(all, named(short))
		}
		return all, nil
	}
	return nil, fmt.Errorf("%s is no Python plugin", path)
}
