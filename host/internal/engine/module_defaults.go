package engine

import (
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

// moduleDefaults returns the nearest module_defaults entry for a module, over those of its action groups.
func (c *call) moduleDefaults(module string) *value.Dict {
	byName := &value.Dict{}
	for _, item := range c.task.Gathered("module_defaults") {
		entries, _ := item.(*value.Dict)
		for name, options := range entries.All() {
			byName.Set(c.catalog.CanonicalName(value.Str(name), siteOf(c.task)), options)
		}
	}
	if byName.Len() == 0 {
		return nil
	}
	site := siteOf(c.task)
	canonical := c.catalog.CanonicalName(module, site)
	var names []string
	for _, key := range byName.Keys() {
		group, isGroup := strings.CutPrefix(value.Str(key), "group/")
		if !isGroup {
			continue
		}
		listed, err := c.catalog.InGroup(canonical, group, site)
		c.note("module_defaults", err)
		if listed {
			names = append(names, value.Str(key))
		}
	}
	if found, _ := c.catalog.Module(module, site); found != nil { // an error is reported when the task runs
		if other := c.catalog.DefaultsOf(found); other != nil {
			names = append(names, other.FullName)
		}
	}
	defaults := &value.Dict{}
	for _, name := range append(names, canonical) {
		options, _ := byName.At(name).(*value.Dict)
		if _, isText := value.AsString(byName.At(name)); isText {
			rendered, err := c.scope.Render(byName.At(name))
			c.note("module_defaults", err)
			options, _ = asFinalOptions(rendered)
		}
		defaults.Update(options)
	}
	return defaults
}

// handoverDefaults renders the defaults of a module that the task's own hands over to.
func (c *call) handoverDefaults(module string) (*value.Dict, error) {
	own := *c // an async job calls this on its own goroutine
	own.scope = c.scope.Detached()
	rendered, err := own.scope.Render(own.moduleDefaults(module).Clone())
	if err != nil {
		return nil, err
	}
	defaults, _ := withoutOmitted(rendered.Value).(*value.Dict)
	return defaults, own.err
}
