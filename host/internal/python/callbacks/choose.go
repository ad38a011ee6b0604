// Package callbacks runs Python's callback plugins as formats of a run's events.
//
//   - choose.go: which of them a run uses, and which names are those of wasible's own formats.
//   - running.go: those that have started, and what they display. calls.go: the methods that each event stands for.
//   - paths.go: what one may write.
package callbacks

import (
	"slices"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/python"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// builtinCollections says where each callback that wasible has lives in Ansible.
var builtinCollections = map[string]string{
	"default": "ansible.builtin", "minimal": "ansible.builtin", "oneline": "ansible.builtin", "junit": "ansible.builtin",
	"json": "ansible.posix", "debug": "ansible.posix", "profile_tasks": "ansible.posix", "yaml": "community.general",
}

// Builtin returns the short name of a callback, or "" if it is not one of wasible's own.
func Builtin(name string) string {
	short := fqcn.Base(name)
	home := builtinCollections[short]
	if home != "" && (fqcn.Short(name) == short || name == fqcn.Join(home, short)) {
		return short
	}
	return ""
}

// Names are the callbacks that a command asks for, built in or not.
type Names struct {
	Stdout  string
	Enabled []string
	// Unasked adds those in folders that load by themselves.
	Unasked    bool
	configured []string // the folders that the settings name
}

// Named returns those of a playbook's run.
func Named(c *config.Config) Names {
	names := Names{c.String("DEFAULT_STDOUT_CALLBACK"), c.List("CALLBACKS_ENABLED"), true, c.List(catalog.SettingFor(protocol.KindCallback))}
	if !c.Given("CALLBACKS_ENABLED") {
		names.Enabled = c.List("CALLBACK_WHITELIST")
	}
	return names
}

// HasBuiltin reports whether one of wasible's own is asked for.
func (n Names) HasBuiltin(short string) bool {
	return Builtin(n.Stdout) == short || slices.ContainsFunc(n.Enabled, func(name string) bool { return Builtin(name) == short })
}

// Chosen are the Python callbacks of a run.
type Chosen struct {
	Stdout  *python.Plugin // nil if that is built in, or not installed
	Others  []*python.Plugin
	Missing []string // enabled, and not installed
}

// All lists them in the order in which they get each event.
func (c Chosen) All() []*python.Plugin {
	if c.Stdout == nil {
		return c.Others
	}
	return append([]*python.Plugin{c.Stdout}, c.Others...)
}

// Choose finds callbacks in collections, and in the folders that have been added. It runs none.
func Choose(c *catalog.Catalog, plugins *python.Plugins, names Names) (chosen Chosen, err error) {
	find := func(name string) (*python.Plugin, error) {
		if Builtin(name) != "" {
			return nil, nil
		}
		d, err := c.Function(protocol.KindCallback, name)
		return plugins.Of(d), err
	}
	if chosen.Stdout, err = find(names.Stdout); err != nil {
		return chosen, err
	}
	var candidates, enabled []*python.Plugin
	for _, name := range names.Enabled {
		switch plugin, err := find(name); {
		case err != nil:
			return chosen, err
		case plugin != nil:
			enabled = append(enabled, plugin)
		case Builtin(name) == "":
			chosen.Missing = append(chosen.Missing, name)
		}
	}
	if names.Unasked {
		if candidates, err = plugins.InOrderOfLoading(protocol.KindCallback, names.configured); err != nil {
			return chosen, err
		}
	}
	for _, plugin := range append(candidates, enabled...) {
		isEnabled := slices.Contains(enabled, plugin)
		isTaken := slices.ContainsFunc(chosen.All(), func(other *python.Plugin) bool { return other.Path() == plugin.Path() })
		if isTaken || !isEnabled && names.HasBuiltin(plugin.Definition.Name) {
			continue
		}
		if runs, err := runsBeside(plugin, isEnabled); err != nil {
			return chosen, err
		} else if runs {
			chosen.Others = append(chosen.Others, plugin)
		}
	}
	return chosen, nil
}

// runsBeside reports whether a callback runs beside the one on standard output.
func runsBeside(plugin *python.Plugin, isEnabled bool) (bool, error) {
	kind, err := plugin.Trait("CALLBACK_TYPE")
	if err != nil || kind == "stdout" {
		return false, err
	}
	onlyIfEnabled, err := plugin.Trait("CALLBACK_NEEDS_ENABLED", "CALLBACK_NEEDS_WHITELIST")
	return isEnabled || !value.Truthy(onlyIfEnabled), err
}
