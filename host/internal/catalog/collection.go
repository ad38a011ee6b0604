package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/value"
)

// actionKinds are the kinds of a collection's plugins that a task can name.
var actionKinds = []string{"modules", "action"}

// collectionOffers reports whether an installed collection has a module of this name, in any language, or routes the name.
func (c *Catalog) collectionOffers(collection, name string, at Site) bool {
	dir := c.options.CollectionDir(collection, at.PlayDir)
	if dir == "" {
		return false
	}
	runtime := c.runtime(collection, at)
	return slices.ContainsFunc(actionKinds, func(kind string) bool {
		folder, base := filepath.Split(filepath.Join(dir, "plugins", kind, strings.ReplaceAll(name, ".", "/")))
		entries, _ := os.ReadDir(folder) // it need not exist
		return dig(runtime, "plugin_routing", kind, name) != nil || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
			return !entry.IsDir() && strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name())) == base
		})
	})
}

// InGroup reports whether an action group, or one that it extends, lists a module by its canonical name.
// It fails if the group is not defined and belongs to the collection of an outside plugin's module, whose defaults would be lost.
func (c *Catalog) InGroup(module, group string, at Site) (bool, error) {
	short := fqcn.Short(group)
	for collection := range strings.FieldsSeq(shortGroups[short]) {
		if found, err := c.inGroup(module, collection+"."+short, at, nil); found || err != nil {
			return found, err
		}
	}
	return c.inGroup(module, group, at, nil)
}

// shortGroups are older than collections. Each stands for the group of its name in these.
var shortGroups = map[string]string{
	"acme": "community.crypto", "aws": "amazon.aws community.aws", "azure": "azure.azcollection", "cpm": "wti.remote",
	"docker": "community.docker", "gcp": "google.cloud", "k8s": "kubernetes.core community.okd", "os": "openstack.cloud",
	"ovirt": "ovirt.ovirt", "vmware": "community.vmware",
}

func (c *Catalog) inGroup(module, group string, at Site, seen []string) (bool, error) {
	short := fqcn.Base(group)
	if short == group || slices.Contains(seen, group) {
		return false, nil
	}
	collection := strings.TrimSuffix(group, "."+short)
	groups, _ := c.runtime(collection, at).At("action_groups").(*value.Dict)
	if !groups.Has(short) {
		d, _ := c.confinedModule(module, at)
		if d != nil && d.Trust != Builtin && strings.HasPrefix(module, collection+".") {
			return false, fmt.Errorf("no meta/runtime.yml defines the action group '%s'; name the module instead", group)
		}
		return false, nil
	}
	qualify := func(v value.Value) string {
		name := value.Str(v)
		if own, _ := fqcn.Split(name); own != "" {
			return name
		}
		return fqcn.Join(collection, name)
	}
	for _, entry := range listed(groups.At(short)) {
		if _, isName := value.AsString(entry); isName && c.CanonicalName(qualify(entry), at) == module {
			return true, nil
		}
		for _, other := range listed(dig(entry, "metadata", "extend_group")) {
			if found, err := c.inGroup(module, qualify(other), at, append(seen, group)); found || err != nil {
				return found, err
			}
		}
	}
	return false, nil
}

// runtime returns the meta/runtime.yml of an installed collection, or nil.
func (c *Catalog) runtime(collection string, at Site) *value.Dict {
	dir := c.options.CollectionDir(collection, at.PlayDir)
	if dir == "" {
		return nil
	}
	runtime, err := c.options.LoadVars(filepath.Join(dir, "meta", "runtime.yml"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.options.Warn(err.Error())
	}
	return runtime
}

func dig(v value.Value, keys ...string) value.Value {
	for _, key := range keys {
		d, _ := v.(*value.Dict)
		v = d.At(key)
	}
	return v
}

func listed(v value.Value) []value.Value {
	if items, isList := value.AsSlice(v); isList || v == nil {
		return items
	}
	return []value.Value{v}
}

// routing returns what an installed collection says of one of its names, or nil.
func (c *Catalog) routing(kind, name string, at Site) value.Value {
	collection, short := fqcn.Split(name)
	if collection == "" {
		return nil
	}
	return dig(c.runtime(collection, at), "plugin_routing", CollectionFolder(kind), short)
}
