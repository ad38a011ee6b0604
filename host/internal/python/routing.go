package python

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/value"
)

// Moved implements catalog.Python.
func (p *Plugins) Moved(kind, short string) string {
	for _, core := range p.options.Search.Cores() {
		return p.routed(filepath.Join(core.Dir, "..", "config", "ansible_builtin_runtime.yml"), catalog.CollectionFolder(kind), short)
	}
	return ""
}

// movedUtility returns the Python module that stands for one of a collection's module_utils, or "".
func (p *Plugins) movedUtility(collection, name, playDir string) string {
	to := p.routed(filepath.Join(p.options.CollectionDir(collection, playDir), "meta", "runtime.yml"), "module_utils", name)
	if home, rest := fqcn.Split(to); to != "" && !strings.HasPrefix(to, "ansible_collections.") {
		return "ansible_collections." + home + ".plugins.module_utils." + rest
	}
	return to
}

func (p *Plugins) routed(file, folder, name string) string {
	routing, err := p.options.LoadVars(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		p.warn(err.Error())
	}
	for _, key := range []string{"plugin_routing", folder, name} {
		routing, _ = routing.At(key).(*value.Dict)
	}
	to, _ := value.AsString(routing.At("redirect"))
	return to
}
