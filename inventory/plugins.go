package inventory

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/value"
)

// Plugin is an inventory plugin that is not built in.
type Plugin interface {
	// Parse returns what the inventory holds once a source is read, or nil if the source is not one of its own.
	// isNamed says that the source is a file that names the plugin.
	Parse(source string, isNamed bool, soFar *View) (*Content, error)
}

var builtinReaders = []string{"host_list", "advanced_host_list", "script", "yaml", "ini", "toml", "constructed", "auto"}

// readByEnabled gives any source to a plugin that enable_plugins names. Without the plugin, only its own file is an error.
func (g *graph) readByEnabled(name, source string, isYAML bool) error {
	var settings *value.Dict
	if isYAML {
		content, _ := g.load(source) // it may be another reader's
		settings, _ = content.(*value.Dict)
	}
	named, _ := value.AsString(settings.At("plugin"))
	if fqcn.Base(named) == fqcn.Base(name) {
		return g.readByNamed(name, source, settings)
	}
	plugin, err := g.FindPlugin(name)
	if err != nil {
		return refusal{err}
	} else if plugin == nil {
		return errNotMine
	}
	return g.readBy(plugin, source, false)
}

// readPluginFile reads a YAML file that names its plugin, for auto or constructed.
func (g *graph) readPluginFile(path, reader string) error {
	content, err := g.load(path)
	settings, _ := content.(*value.Dict)
	named, _ := value.AsString(settings.At("plugin"))
	switch plugin := fqcn.Short(named); {
	case err != nil && reader == "constructed":
		return err
	case plugin == "" || reader != "auto" && fqcn.Base(plugin) != reader:
		return errNotMine
	case plugin == "constructed":
		return g.readConstructed(settings)
	}
	return g.readByNamed(named, path, settings)
}

func (g *graph) readByNamed(name, path string, settings *value.Dict) error {
	plugin, err := g.FindPlugin(name)
	if plugin == nil && err == nil {
		err = fmt.Errorf("the inventory plugin %s is not supported or not installed; install its collection, "+
			"or save its hosts with `ansible-inventory --list --yaml` or call that from an inventory script", name)
	}
	if err == nil {
		err = g.readBy(plugin, path, true)
	}
	if errors.Is(err, errNotMine) {
		err = fmt.Errorf("the inventory plugin %s does not take this file; most want its name to end in a certain way", name)
	}
	if err != nil {
		return refusal{diag.Errorf(settings.KeyPos("plugin"), "%w", err)}
	}
	return nil
}

func (g *graph) readBy(plugin Plugin, source string, isNamed bool) error {
	content, err := plugin.Parse(source, isNamed, &View{g})
	if err == nil && content == nil {
		return errNotMine
	}
	if err == nil {
		err = g.become(content)
	}
	if err != nil {
		return refusal{err}
	}
	return nil
}

// PluginsFor returns the names of the inventory plugins, other than those built in, to which Load might give a source.
// It runs no script and no plugin.
func PluginsFor(sources []string, options Options) (names []string, err error) {
	options.setDefaults()
	note := func(name string) {
		if name != "" && !slices.Contains(builtinReaders, fqcn.Short(name)) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range options.Plugins {
		note(name)
	}
	if !slices.ContainsFunc(options.Plugins, func(name string) bool { return fqcn.Short(name) == "auto" }) {
		return names, nil
	}
	for pending := absoluteSources(sources); len(pending) > 0; pending = pending[1:] {
		if info, err := os.Stat(pending[0]); err == nil && info.IsDir() {
			inside, err := options.sourcesIn(pending[0])
			if err != nil {
				return nil, err
			}
			pending = append(pending, inside...)
		} else if err == nil && mayNamePlugin(pending[0]) {
			content, _ := options.load(pending[0]) // a run reports it
			settings, _ := content.(*value.Dict)
			named, _ := value.AsString(settings.At("plugin"))
			note(named)
		}
	}
	return names, nil
}
