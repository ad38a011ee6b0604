package python

import (
	"path/filepath"
	"regexp"
	"slices"

	"github.com/wasible/wasible/sdk/value"
)

// Trait returns an attribute in capitals of the plugin's class, under the first of some names that it has, or nil.
// If the plugin does not load, a plain assignment in its source counts, so that one that nobody uses stops no run.
func (p *Plugin) Trait(names ...string) (value.Value, error) {
	description, err := p.Describe()
	if err != nil {
		return nil, err
	}
	source, _ := p.Source() // Describe has read it
	for _, name := range names {
		if v := description.Traits.At(name); v != nil {
			return v, nil
		}
		if found := regexp.MustCompile(`(?m)^\s+` + name + `\s*=\s*(?:True|['"](\w+)['"])`).FindSubmatch(source); found != nil && description.Traits == nil {
			if found[1] == nil {
				return true, nil
			}
			return string(found[1]), nil
		}
	}
	return nil, nil
}

// InOrderOfLoading is InAllFolders as Ansible orders the plugins that all run: those of the configured folders come last.
func (p *Plugins) InOrderOfLoading(kind string, configured []string) ([]*Plugin, error) {
	all, err := p.InAllFolders(kind)
	isConfigured := func(plugin *Plugin) bool {
		return slices.ContainsFunc(configured, func(dir string) bool { return filepath.Clean(dir) == plugin.Package().Dir })
	}
	last := slices.DeleteFunc(slices.Clone(all), func(plugin *Plugin) bool { return !isConfigured(plugin) })
	return append(slices.DeleteFunc(all, isConfigured), last...), err
}
