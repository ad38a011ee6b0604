// Package sources runs Python's inventory and vars plugins for package inventory.
//
//   - sources.go: which plugins a run uses.
//   - inventory.go, vars.go: a call of each kind. content.go: the form in which hosts and groups pass.
//   - controller.go: what they may ask of a run that has no task. passwords.go: what they may not learn.
//   - marks.go: which text in an answer is the operator's.
package sources

import (
	"fmt"
	"slices"
	"sync"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/python"
	"github.com/wasible/wasible/host/internal/templating"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Parts are what Plugins work with.
type Parts struct {
	Config    *config.Config
	Catalog   *catalog.Catalog
	Python    *python.Plugins
	Templates *templating.Templates
	ExtraVars *value.Dict
	Warn      func(message string)
	// Surveying lets no plugin run: each gives no hosts and no variables.
	Surveying bool
}

// Plugins are those of one run. They are safe for concurrent use.
type Plugins struct {
	parts   Parts
	runners sync.Map // by the file and kind
}

// New loads nothing.
func New(parts Parts) *Plugins { return &Plugins{parts: parts} }

func (p *Plugins) find(kind, name string) (*python.Plugin, error) {
	d, err := p.parts.Catalog.Function(kind, name)
	return p.parts.Python.Of(d), err
}

func (p *Plugins) runnerOf(plugin *python.Plugin) *runner {
	found, _ := p.runners.LoadOrStore([2]string{plugin.Key.Kind, plugin.Path()}, &runner{parts: &p.parts, definition: plugin.Definition})
	return found.(*runner)
}

// Inventory returns an inventory plugin, or nil if there is none such.
func (p *Plugins) Inventory(name string) (inventory.Plugin, error) {
	plugin, err := p.find(protocol.KindInventory, name)
	if plugin == nil {
		return nil, err
	}
	return inventoryPlugin{p.runnerOf(plugin)}, nil
}

// Vars returns the vars plugins of the settings, and of the folders that have been added so far.
func (p *Plugins) Vars() (all inventory.VarsPlugins, err error) {
	if p.parts.Surveying {
		return all, nil
	}
	inFolders, inCollections, missing, err := p.varsPlugins()
	for _, plugin := range inFolders {
		all.Before = append(all.Before, varsPlugin{p.runnerOf(plugin)})
	}
	for _, plugin := range inCollections {
		all.After = append(all.After, varsPlugin{p.runnerOf(plugin)})
	}
	for _, name := range missing {
		all.After = append(all.After, missingVarsPlugin(name))
	}
	return all, err
}

// missingVarsPlugin fails only when it is asked, since a role may yet bring it.
type missingVarsPlugin string

func (name missingVarsPlugin) Vars(_ inventory.Entity, _ string, stage inventory.Stage, _ *inventory.View) (*value.Dict, error) {
	if stage == inventory.InventoryStage {
		return nil, nil
	}
	return nil, fmt.Errorf("the vars plugin %s is not installed, and its variables would be missing; install it, or take it out of vars_plugins_enabled", name)
}

func (p *Plugins) varsPlugins() (inFolders, inCollections []*python.Plugin, missing []string, err error) {
	var enabled []*python.Plugin
	for _, name := range p.parts.Config.List("VARIABLE_PLUGINS_ENABLED") {
		if fqcn.Short(name) == inventory.HostGroupVars {
			continue
		}
		switch plugin, err := p.find(protocol.KindVars, name); {
		case err != nil:
			return nil, nil, nil, err
		case plugin == nil:
			missing = append(missing, name)
		default:
			enabled = append(enabled, plugin)
		}
	}
	found, err := p.parts.Python.InOrderOfLoading(protocol.KindVars, p.parts.Config.List(catalog.SettingFor(protocol.KindVars)))
	for _, plugin := range found {
		onlyIfEnabled, err := plugin.Trait("REQUIRES_ENABLED", "REQUIRES_WHITELIST")
		if err != nil {
			return nil, nil, nil, err
		}
		if slices.Contains(enabled, plugin) || !value.Truthy(onlyIfEnabled) {
			inFolders = append(inFolders, plugin)
		}
	}
	return inFolders, slices.DeleteFunc(enabled, func(plugin *python.Plugin) bool { return slices.Contains(found, plugin) }), missing, err
}

// Used returns the vars plugins that would run, and the inventory plugins of some names. Missing are those not installed.
func (p *Plugins) Used(inventoryPlugins []string) (all []*python.Plugin, missing []string, err error) {
	inFolders, inCollections, missing, err := p.varsPlugins()
	for i := 0; i < len(inventoryPlugins) && err == nil; i++ {
		var plugin *python.Plugin
		if plugin, err = p.find(protocol.KindInventory, inventoryPlugins[i]); plugin != nil {
			all = append(all, plugin)
		} else {
			missing = append(missing, inventoryPlugins[i])
		}
	}
	return slices.Concat(all, inFolders, inCollections), missing, err
}
