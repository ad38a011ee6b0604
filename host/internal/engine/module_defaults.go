package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// moduleDefaults returns the nearest module_defaults entry for a module, over those of its action groups.
func (c *call) moduleDefaults(module string) *value.Dict {
	byName := &value.Dict{}
	for _, item := range c.task.Gathered("module_defaults") {
		entries, _ := item.(*value.Dict)
		for name, options := range entries.All() {
			byName.Set(c.canonicalName(value.Str(name), c.task), options)
		}
	}
	if byName.Len() == 0 {
		return nil
	}
	canonical := c.canonicalName(module, c.task)
	var names []string
	for _, key := range byName.Keys() {
		if group, isGroup := strings.CutPrefix(value.Str(key), "group/"); isGroup && c.inGroup(canonical, group, nil) {
			names = append(names, value.Str(key))
		}
	}
	if module == "gather_facts" {
		names = append(names, c.canonicalName("setup", c.task))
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

// inGroup reports whether an action group, or one that it extends, lists a module.
func (c *call) inGroup(module, group string, seen []string) bool {
	dot := strings.LastIndexByte(group, '.')
	if dot < 0 || slices.Contains(seen, group) {
		return false
	}
	collection := group[:dot]
	groups, _ := c.collectionRuntime(collection, c.task).At("action_groups").(*value.Dict)
	if !groups.Has(group[dot+1:]) {
		if found, _ := c.find(protocol.KindModule, module, c.task); found != nil && !found.Builtin && strings.HasPrefix(module, collection+".") {
			c.note("module_defaults", fmt.Errorf("no meta/runtime.yml defines the action group '%s'; name the module instead", group))
		}
		return false
	}
	qualify := func(name value.Value) string {
		if text := value.Str(name); strings.Count(text, ".") >= 2 {
			return text
		}
		return collection + "." + value.Str(name)
	}
	return slices.ContainsFunc(playbook.Listed(groups.At(group[dot+1:])), func(entry value.Value) bool {
		if _, isName := value.AsString(entry); isName {
			return c.canonicalName(qualify(entry), c.task) == module
		}
		return slices.ContainsFunc(playbook.Listed(dig(entry, "metadata", "extend_group")), func(other value.Value) bool {
			return c.inGroup(module, qualify(other), append(seen, group))
		})
	})
}

// collectionRuntime returns the meta/runtime.yml of an installed collection, or nil.
func (e *Engine) collectionRuntime(collection string, at *playbook.Task) *value.Dict {
	dir := e.loader.CollectionDir(collection, at.Play.Dir)
	if dir == "" {
		return nil
	}
	runtime, err := e.files.LoadVars(filepath.Join(dir, "meta", "runtime.yml"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		e.warn(err.Error())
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
