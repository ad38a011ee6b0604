package catalog

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/wasible/wasible/internal/fqcn"
)

type collectionEntry struct{ dir, kind, name string }

// inCollection finds what a .wasm file of an installed collection offers under a full name. Such a file is
// read only once a name leads to it, so a collection that the project does not use needs no approval.
func (c *Catalog) inCollection(kind, name, playDir string) (*Definition, error) {
	collection, _ := fqcn.Split(name)
	if collection == "" || fqcn.IsReserved(name) {
		return nil, nil
	}
	find, _ := c.inCollections.LoadOrStore([3]string{kind, name, playDir}, sync.OnceValues(func() (*Definition, error) {
		if dir := c.options.CollectionDir(collection, playDir); dir != "" {
			return c.openEntry(collectionEntry{dir, kind, name})
		}
		return nil, nil
	}))
	return find.(func() (*Definition, error))()
}

func (c *Catalog) openEntry(entry collectionEntry) (*Definition, error) {
	files, err := Folder{Dir: filepath.Join(entry.dir, "plugins", CollectionFolder(entry.kind))}.Files()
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
