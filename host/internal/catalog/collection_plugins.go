package catalog

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/protocol"
)

type collectionEntry struct{ dir, kind, name string }

// inCollection finds what a .wasm file of an installed collection offers under a full name. Such a file is
// read only once a name leads to it, so a collection that the project does not use needs no approval.
func (c *Catalog) inCollection(kind, name string, playDirs ...string) (*Definition, error) {
	collection, _ := fqcn.Split(name)
	if collection == "" || fqcn.IsReserved(name) {
		return nil, nil
	}
	for _, playDir := range playDirs {
		if dir := c.options.CollectionDir(collection, playDir); dir != "" {
			entry := collectionEntry{dir, kind, name}
			find, _ := c.inCollections.LoadOrStore(entry, sync.OnceValues(func() (*Definition, error) { return c.openEntry(entry) }))
			return find.(func() (*Definition, error))()
		}
	}
	return nil, nil
}

func (c *Catalog) openEntry(entry collectionEntry) (*Definition, error) {
	folder := entry.kind
	if entry.kind == protocol.KindModule {
		folder = "modules"
	}
	files, err := Folder{Dir: filepath.Join(entry.dir, "plugins", folder)}.Files()
	if err != nil {
		return nil, err
	}
	collection, short := fqcn.Split(entry.name)
	for _, file := range files {
		wasm, m, err := ReadPlugin(file)
		if err != nil {
			return nil, err
		}
		definitions := Describe(m, file)
		at := slices.IndexFunc(definitions, func(d *Definition) bool { return d.Kind == entry.kind && slices.Contains(d.Names(), short) })
		if at < 0 {
			continue
		}
		c.mu.RLock()
		runner, err := c.openApproved(file, wasm, m, definitions)
		c.mu.RUnlock()
		if err == nil {
			err = checkCode(runner, file)
		}
		if err != nil {
			return nil, err
		}
		found := definitions[at]
		found.FullName = fqcn.Join(collection, found.Name)
		return found, nil
	}
	return nil, nil
}
