package galaxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

// CollectionsFolder is the ansible_collections folder that a configured path stands for.
func CollectionsFolder(path string) string {
	const name = "ansible_collections"
	if filepath.Base(path) == name {
		return path
	}
	return filepath.Join(path, name)
}

// InstallCollections installs collections and their dependencies under the
// first of paths. One that fits and lies under any of them is left as it is.
func (in *Installer) InstallCollections(ctx context.Context, wanted []Collection, paths []string) error {
	r := &resolver{
		installer: in, pinned: map[string]*candidate{}, installed: map[string]*candidate{}, chosen: map[string]*candidate{},
		requested: map[string]Collection{}, offered: map[string][]*candidate{},
	}
	for _, path := range slices.Backward(paths) {
		for _, c := range installedCollections(path) {
			r.installed[c.name] = c
		}
	}
	return in.withScratch(func() error {
		if err := r.resolve(ctx, wanted); err != nil {
			return err
		}
		nothingToDo := true
		for _, name := range slices.Sorted(maps.Keys(r.chosen)) {
			c, old := r.chosen[name], r.installed[name]
			if c.installed || old != nil && old.version == c.version && !r.forced(name) && c.server != nil {
				continue
			}
			nothingToDo = false
			if err := in.installCollection(ctx, c, CollectionsFolder(paths[0])); err != nil {
				err = fmt.Errorf("Failed to install collection %s:%s: %w", name, c.version, err)
				if !in.IgnoreErrors {
					return err
				}
				in.Warn(err.Error())
			}
		}
		if nothingToDo {
			in.Say("Nothing to do. All requested collections are already installed. If you want to reinstall them, consider using `--force`.")
		}
		return nil
	})
}

func (r *resolver) resolve(ctx context.Context, wanted []Collection) error {
	var needs []need
	for _, c := range wanted {
		if c.Kind == "galaxy" {
			r.requested[c.Name] = c
			needs = append(needs, need{c.Name, c.Versions, "direct request"})
			continue
		}
		pinned, err := r.pin(ctx, c, "direct request")
		if err != nil {
			return err
		}
		for _, n := range pinned {
			r.requested[n.name] = Collection{}
			// A repository's content can change while its version stays the same.
			if old := r.installed[n.name]; old != nil && old.version == n.versions && c.Kind != "git" && !r.forced(n.name) {
				r.pinned[n.name] = old
			}
		}
		needs = append(needs, pinned...)
	}
	return r.solve(ctx, needs, 0)
}

// fetchCollections returns the collection that a source holds, or those in its subfolders.
func (in *Installer) fetchCollections(ctx context.Context, source Collection) (found []*candidate, err error) {
	dir := source.Source
	switch source.Kind {
	case "git":
		url, folder, _ := strings.Cut(source.Source, "#")
		dir, err = in.clone(ctx, url, source.Versions)
		if err == nil {
			dir, err = subfolder(dir, folder)
		}
	case "url":
		dir, err = in.download(ctx, &Server{}, source.Source, "")
	case "file":
		dir, err = in.unpack(source.Source)
	}
	if err != nil {
		return nil, err
	}
	if c, err := readCollection(dir); !errors.Is(err, errNoCollection) {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", redact(source.Source), err)
		}
		return []*candidate{c}, nil
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		if c, err := readCollection(filepath.Join(dir, entry.Name())); err == nil {
			found = append(found, c)
		} else if !errors.Is(err, errNoCollection) {
			return nil, fmt.Errorf("%s: %w", redact(source.Source), err)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s: %w", redact(source.Source), cmp.Or(err, errNoCollection))
	}
	return found, nil
}

func subfolder(dir, name string) (string, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	name = filepath.Clean("./" + name)
	_, err = root.Stat(name)
	return filepath.Join(dir, name), err
}

var errNoCollection = errors.New("found no MANIFEST.json or galaxy.yml")

// readInfo returns a collection's description, and whether it is a built one, which has a manifest.
func readInfo(dir string) (info *value.Dict, built bool, err error) {
	built = isFile(filepath.Join(dir, manifestFile))
	content, err := loadFirst(dir, manifestFile, "galaxy.yml")
	info, _ = content.(*value.Dict)
	if built {
		info, _ = info.At("collection_info").(*value.Dict)
	}
	if info == nil {
		return nil, built, cmp.Or(err, errNoCollection)
	}
	return info, built, nil
}

func readCollection(dir string) (*candidate, error) {
	info, _, err := readInfo(dir)
	if err != nil {
		return nil, err
	}
	c := &candidate{name: field(info, "namespace") + "." + field(info, "name"), version: cmp.Or(field(info, "version"), anyVersion), dir: dir}
	if !IsCollectionName(c.name) {
		return nil, fmt.Errorf("%q cannot be the name of a collection", c.name)
	}
	dependencies, _ := info.At("dependencies").(*value.Dict)
	c.dependencies = map[string]string{}
	for name := range dependencies.All() {
		c.dependencies[value.Str(name)] = field(dependencies, value.Str(name))
	}
	return c, nil
}

func (in *Installer) installCollection(ctx context.Context, c *candidate, folder string) (err error) {
	dir := c.dir
	if c.server != nil {
		address := resolveURL(c.details, c.release.DownloadURL)
		in.sayf("Downloading %s", redact(address))
		if dir, err = in.download(ctx, c.server, address, c.release.Artifact.SHA256); err != nil {
			return err
		}
	}
	info, built, err := readInfo(dir)
	if err != nil {
		return err
	}
	if name := field(info, "namespace") + "." + field(info, "name"); name != c.name {
		return fmt.Errorf("the archive holds %s instead", name)
	}
	dest := filepath.Join(folder, strings.Replace(c.name, ".", "/", 1))
	if isDir(filepath.Join(dest, ".git")) && !in.Force && !in.ForceDeps {
		return fmt.Errorf("%s is a git checkout; use --force to replace it", dest)
	}
	in.sayf("Installing '%s:%s' to '%s'", c.name, c.version, dest)
	if built {
		err = place(dir, dest, func(name string) bool { return name == ".git" }, verifyFiles)
	} else {
		if info.Has("manifest") {
			in.Warn(c.name + ": the manifest directives in galaxy.yml are not supported, so the files that they exclude are installed too")
		}
		err = place(dir, dest, buildIgnore(info, dir, folder), func(root *os.Root) error { return writeManifest(root, info) })
	}
	if err == nil {
		in.sayf("%s:%s was installed successfully", c.name, c.version)
	}
	return err
}

func installedCollections(path string) (found []*candidate) {
	folder := CollectionsFolder(path)
	namespaces, _ := os.ReadDir(folder) // a path that is not there holds none
	for _, namespace := range namespaces {
		entries, _ := os.ReadDir(filepath.Join(folder, namespace.Name()))
		for _, entry := range entries {
			name, dir := namespace.Name()+"."+entry.Name(), filepath.Join(folder, namespace.Name(), entry.Name())
			if !IsCollectionName(name) || !isDir(dir) {
				continue
			}
			c, err := readCollection(dir)
			if err != nil {
				c = &candidate{version: anyVersion}
			}
			c.name, c.installed = name, true
			found = append(found, c)
		}
	}
	return found
}

// ListCollections returns the collections under a configured path, by name.
func ListCollections(path string) (list []Installed) {
	for _, c := range installedCollections(path) {
		list = append(list, Installed{c.name, c.version})
	}
	return list
}
