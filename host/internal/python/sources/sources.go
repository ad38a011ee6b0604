// Package sources runs Python's inventory and vars plugins for package inventory.
//
//   - sources.go: which plugins a run uses.
//   - runner.go, inventory.go, vars.go: a call, and that of each kind. content.go: the form in which hosts and groups pass.
//   - controller.go: what they may ask of a run that has no task. passwords.go: what they may not learn.
//   - marks.go: which text in an answer is the operator's.
package sources

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/python"
	"github.com/wasible/wasible/host/internal/templating"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Parts are what Plugins work with.
type Parts struct {
	Config    *config.Config
	Files     *datafile.Loader
	Project   func() []string // its folders
	Catalog   *catalog.Catalog
	Python    *python.Plugins
	Templates *templating.Templates
	ExtraVars *value.Dict
	Verbosity int
	Warn      func(message string)
	// Surveying lets no plugin run: each gives no hosts and no variables.
	Surveying bool
}

// Plugins are those of one run. They are safe for concurrent use.
type Plugins struct {
	parts     Parts
	runners   sync.Map // by the file and kind
	passwords atomic.Pointer[passwords]
}

// New loads nothing.
func New(parts Parts) *Plugins { return &Plugins{parts: parts} }

func (p *Plugins) find(kind, name string) (*python.Plugin, error) {
	d, err := p.parts.Catalog.Function(kind, name)
	return p.parts.Python.Of(d), err
}

func (p *Plugins) runnerOf(plugin *python.Plugin) *runner {
	found, _ := p.runners.LoadOrStore([2]string{plugin.Key.Kind, plugin.Path()}, &runner{Plugins: p, plugin: plugin, definition: plugin.Definition, written: written{}})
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

// Vars returns the vars plugins of the settings, and of the folders that have been added so far. As in Ansible,
// those that load by themselves come first, and then the others in the order of vars_plugins_enabled.
func (p *Plugins) Vars() (inventory.VarsPlugins, error) {
	if p.parts.Surveying {
		return inventory.VarsPlugins{}, nil
	}
	return p.varsInOrder()
}

func (p *Plugins) varsInOrder() (all inventory.VarsPlugins, err error) {
	if all.Before, err = p.unaskedVars(); err != nil {
		return all, err
	}
	next := &all.Before
	for _, name := range p.parts.Config.List("VARIABLE_PLUGINS_ENABLED") {
		if fqcn.Short(name) == inventory.HostGroupVars {
			next = &all.After
			continue
		}
		plugin, err := p.find(protocol.KindVars, name)
		if err != nil {
			return all, err
		}
		var enabled inventory.VarsPlugin = missingVarsPlugin(name)
		if plugin != nil {
			enabled = varsPlugin{p.runnerOf(plugin)}
		}
		if !slices.Contains(all.Before, enabled) && !slices.Contains(all.After, enabled) {
			*next = append(*next, enabled)
		}
	}
	return all, nil
}

func (p *Plugins) unaskedVars() (all []inventory.VarsPlugin, err error) {
	found, err := p.parts.Python.InOrderOfLoading(protocol.KindVars, p.parts.Config.List(catalog.SettingFor(protocol.KindVars)))
	for _, plugin := range found {
		onlyIfEnabled, err := plugin.Trait("REQUIRES_ENABLED", "REQUIRES_WHITELIST")
		if err != nil {
			return nil, err
		}
		if !value.Truthy(onlyIfEnabled) {
			all = append(all, varsPlugin{p.runnerOf(plugin)})
		}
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

// Used returns the vars plugins that would run, and the inventory plugins of some names. Missing are those not installed.
func (p *Plugins) Used(inventoryPlugins []string) (all []*python.Plugin, missing []string, err error) {
	for _, name := range inventoryPlugins {
		switch plugin, err := p.find(protocol.KindInventory, name); {
		case err != nil:
			return nil, nil, err
		case plugin == nil:
			missing = append(missing, name)
		default:
			all = append(all, plugin)
		}
	}
	enabled, err := p.varsInOrder()
	for _, used := range slices.Concat(enabled.Before, enabled.After) {
		switch used := used.(type) {
		case varsPlugin:
			all = append(all, used.plugin)
		case missingVarsPlugin:
			missing = append(missing, string(used))
		}
	}
	return all, missing, err
}
