package task

import (
	"errors"
	"fmt"
	"strings"

	"github.com/wasible/wasible/host/internal/action"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/value"
)

// Arguments returns the arguments that have been rendered, and the marks of each.
func (c *Call) Arguments() (*value.Dict, map[string]value.Marks) { return c.args, c.marks }

// RenderArguments renders the task's arguments over its module defaults, and drops omitted ones.
func (c *Call) RenderArguments() error {
	c.action, c.args, c.marks = c.source.ShortAction, &value.Dict{}, map[string]value.Marks{}
	if hasTemplatedAction(c.source) {
		action, err := c.Scope().Render(value.Text{S: c.source.Action, Marks: value.Trusted})
		if err != nil {
			return err
		}
		c.action = fqcn.Short(value.Str(action.Value))
	}
	sources := []*value.Dict{c.moduleDefaults(c.action)}
	if template := c.source.ArgsTemplate; template != nil {
		rendered, err := c.Scope().Render(template)
		if err != nil {
			return undefinedOption(err)
		}
		options, ok := asFinalOptions(rendered)
		if !ok && rendered.Value != value.Omit {
			return fmt.Errorf("invalid or malformed argument: '%s'", value.Str(rendered.Value))
		}
		sources = append(sources, options)
	}
	for _, source := range append(sources, c.source.Args) {
		for key, written := range source.All() {
			if err := c.renderArgument(value.Str(key), written); err != nil {
				return undefinedOption(err)
			}
		}
	}
	return nil
}

// RenderWhatCanBe is RenderArguments, but leaves those as written that cannot be rendered.
func (c *Call) RenderWhatCanBe() {
	if c.RenderArguments() == nil {
		return
	}
	for key, written := range c.source.Args.All() {
		if name := value.Str(key); !c.args.Has(name) && c.renderArgument(name, written) != nil {
			plain, marks := vars.Showable(written)
			c.args.Set(name, plain)
			c.marks[name] = marks
		}
	}
}

func (c *Call) renderArgument(name string, written value.Value) error {
	if name == "apply" && c.source.IsInclude() {
		return nil // keywords, which the included tasks render
	}
	render := c.Scope().Render
	if native, _ := action.Find(c.action); native.DefinesArguments {
		render = c.Scope().RenderDefinition
	}
	rendered, err := render(written)
	if err == nil && vars.IsOmit(rendered.Value) {
		c.args.Delete(name) // its module default goes too
	} else if err == nil {
		c.args.Set(name, vars.WithoutOmitted(rendered.Value))
		c.marks[name] = rendered.Marks
	}
	return err
}

// asFinalOptions keeps options that came from one variable from being rendered again.
func asFinalOptions(rendered vars.Rendered) (*value.Dict, bool) {
	options, ok := rendered.Value.(*value.Dict)
	final := &value.Dict{}
	for name, v := range options.All() {
		final.Set(name, vars.Rendered{Value: v, Marks: rendered.Marks &^ value.Trusted})
	}
	return final, ok
}
func undefinedOption(err error) error {
	if errors.As(err, new(value.Undefined)) {
		return fmt.Errorf("The task includes an option with an undefined variable.. %w", err)
	}
	return err
}

// moduleDefaults returns the nearest module_defaults entry for a module, over those of its action groups.
func (c *Call) moduleDefaults(module string) *value.Dict {
	written := c.source.Gathered("module_defaults")
	if len(written) == 0 {
		return nil
	}
	byName := &value.Dict{}
	for _, item := range written {
		entries, _ := item.(*value.Dict)
		for name, options := range entries.All() {
			byName.Set(c.runner.options.Catalog.CanonicalName(value.Str(name), scope.SiteOf(c.source)), options)
		}
	}
	defaults := &value.Dict{}
	for _, name := range c.defaultsThatApply(module, byName.Keys()) {
		options, _ := byName.At(name).(*value.Dict)
		if _, isText := value.AsString(byName.At(name)); isText {
			rendered, err := c.Scope().Render(byName.At(name))
			c.keywords.Invalid("module_defaults", err)
			options, _ = asFinalOptions(rendered)
		}
		defaults.Update(options)
	}
	return defaults
}

// defaultsThatApply names the entries of module_defaults that count for a module, the weakest first.
func (c *Call) defaultsThatApply(module string, entries []value.Value) (names []string) {
	plugins, site := c.runner.options.Catalog, scope.SiteOf(c.source)
	canonical := plugins.CanonicalName(module, site)
	for _, entry := range entries {
		group, isGroup := strings.CutPrefix(value.Str(entry), "group/")
		if !isGroup {
			continue
		}
		listed, err := plugins.InGroup(canonical, group, site)
		c.keywords.Invalid("module_defaults", err)
		if listed {
			names = append(names, value.Str(entry))
		}
	}
	if found, _ := plugins.Module(module, site); found != nil { // an error is reported when the task runs
		if other := plugins.DefaultsOf(found); other != nil {
			names = append(names, other.FullName)
		}
	}
	return append(names, canonical)
}

// handoverDefaults renders the defaults of a module that the task's own hands over to.
func (c *Call) handoverDefaults(module string) (*value.Dict, error) {
	own := *c // so that an error goes to the module that asks
	rendered, err := own.Scope().Render(own.moduleDefaults(module).Clone())
	if err != nil {
		return nil, err
	}
	defaults, _ := vars.WithoutOmitted(rendered.Value).(*value.Dict)
	return defaults, own.keywords.Err()
}
