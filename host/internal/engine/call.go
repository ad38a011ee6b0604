package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// call is a task on one host, for one item of its loop if it has one.
type call struct {
	*step
	settings
	host   *host
	locals *value.Dict // the loop's variables

	action        string // rendered, without ansible.builtin in front
	args          *value.Dict
	argMarks      map[string]value.Marks
	delegate      string
	delegateLabel string
	// where holds the variables of the host that the task runs on.
	where *vars.Scope
}

// run returns an error for a mistake in the task itself, which no failed_when can overrule.
func (c *call) run(ctx context.Context) (*outcome, error) {
	delegateErr := c.resolveDelegate(ctx)
	result, err := c.skipUnlessWanted()
	if result == nil && err == nil {
		if err = delegateErr; err == nil {
			err = c.renderArguments()
		}
		if err == nil {
			result, err = c.attempts(ctx)
		}
	}
	if err != nil {
		return nil, err
	}
	problem := c.err
	c.annotate(result)
	if result.status() == event.Skipped {
		return result, nil
	}
	result.showDiff, _ = c.flagOr("diff", c.options.Diff)
	for _, name := range playbook.Listed(c.value("notify")) {
		result.notify = append(result.notify, value.Str(name))
	}
	if c.delegate != "" && c.flag("delegate_facts") {
		result.factsFor, result.visible = c.delegate, nil
	}
	if problem == nil {
		problem = c.err
	}
	return result, problem
}

func (c *call) skipUnlessWanted() (*outcome, error) {
	condition, found, err := firstFalse(c.scope, c.task.Gathered("when"))
	if !found {
		return nil, err
	}
	return succeeded("changed", false, "skipped", true, "skip_reason", "Conditional result was False", "false_condition", condition), nil
}

func (c *call) resolveDelegate(ctx context.Context) error {
	probe := c.settings // an error counts only if the task is not skipped
	if c.delegate = probe.text("delegate_to"); c.delegate == "" {
		return probe.err
	}
	where, err := c.scopeFor(ctx, c.Engine.host(c.delegate))
	if err != nil {
		return err
	}
	// Even the delegate's own variables see the original inventory_hostname.
	c.where = where.With(c.locals).With(settle("inventory_hostname", c.host.name))
	c.scope = c.scope.With(value.NewDict("ansible_delegated_vars", c.where.AsHost(c.delegate)))
	if c.delegate != c.host.name {
		c.delegateLabel = c.delegate
		if address, _, _ := c.where.Get("ansible_host"); address != nil && value.Str(address) != c.delegate {
			c.delegateLabel += "(" + value.Str(address) + ")"
		}
	}
	return nil
}

// renderArguments renders the task's arguments over its module defaults, and drops omitted ones.
func (c *call) renderArguments() error {
	c.action = c.task.Builtin
	if strings.Contains(c.action, "{{") {
		action, err := c.scope.Render(value.Text{S: c.task.Action, Marks: value.Trusted})
		if err != nil {
			return err
		}
		c.action = strings.TrimPrefix(strings.TrimPrefix(value.Str(action.Value), "ansible.builtin."), "ansible.legacy.")
	}
	c.args, c.argMarks = &value.Dict{}, map[string]value.Marks{}
	sources := []*value.Dict{c.moduleDefaults()}
	if template := c.task.ArgsTemplate; template != nil {
		rendered, err := c.scope.Render(template)
		if err != nil {
			return undefinedOption(err)
		}
		options, ok := value.Mark(rendered.Value, rendered.Marks&^value.Trusted).(*value.Dict)
		if !ok && rendered.Value != value.Omit {
			return fmt.Errorf("invalid or malformed argument: '%s'", value.Str(rendered.Value))
		}
		sources = append(sources, options)
	}
	for _, source := range append(sources, c.task.Args) {
		for key, written := range source.All() {
			if err := c.renderArgument(value.Str(key), written); err != nil {
				return undefinedOption(err)
			}
		}
	}
	return nil
}

func (c *call) renderArgument(name string, written value.Value) error {
	if name == "apply" && c.task.IsInclude() {
		return nil // keywords, which the included tasks render
	}
	render := c.scope.Render
	if c.action == "set_fact" {
		render = c.scope.RenderDefinition
	}
	rendered, err := render(written)
	if err == nil && !isOmit(rendered.Value) {
		c.args.Set(name, withoutOmitted(rendered.Value))
		c.argMarks[name] = rendered.Marks
	}
	return err
}

func undefinedOption(err error) error {
	if errors.As(err, new(value.Undefined)) {
		return fmt.Errorf("The task includes an option with an undefined variable.. %w", err)
	}
	return err
}

func isOmit(v value.Value) bool {
	text, _ := value.AsString(v)
	return text == value.Omit
}

// withoutOmitted drops omitted keys at every depth. It copies only what it changes.
func withoutOmitted(v value.Value) value.Value {
	if !holdsOmit(v) {
		return v
	}
	switch v := v.(type) {
	case *value.Dict:
		out := &value.Dict{}
		for key, item := range v.All() {
			if !isOmit(item) {
				out.Set(key, withoutOmitted(item))
			}
		}
		return out
	case *value.List:
		out := value.NewList()
		for _, item := range v.Items {
			out.Items = append(out.Items, withoutOmitted(item))
		}
		return out
	}
	return v
}

func holdsOmit(v value.Value) bool {
	switch v := v.(type) {
	case *value.Dict:
		for _, item := range v.All() {
			if isOmit(item) || holdsOmit(item) {
				return true
			}
		}
	case *value.List:
		for _, item := range v.Items {
			if holdsOmit(item) {
				return true
			}
		}
	}
	return false
}

// moduleDefaults returns the nearest module_defaults entry for the task's module.
func (c *call) moduleDefaults() *value.Dict {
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
	names := []string{c.canonicalName(c.action, c.task)}
	if c.action == "gather_facts" {
		names = []string{c.canonicalName("setup", c.task), names[0]}
	}
	for _, key := range byName.Keys() {
		group, isGroup := strings.CutPrefix(value.Str(key), "group/")
		collection := group[:strings.LastIndexByte(group, '.')+1]
		if found, _ := c.find(protocol.KindModule, c.action, c.task); isGroup && found != nil && !found.Builtin &&
			strings.HasPrefix(found.FullName, collection) {
			c.note("module_defaults", fmt.Errorf("action groups such as '%s' are not supported; name the module instead", group))
		}
	}
	defaults := &value.Dict{}
	for _, name := range names {
		written := byName.At(name)
		if _, isText := value.AsString(written); isText {
			rendered, err := c.scope.Render(written)
			c.note("module_defaults", err)
			written = value.Mark(rendered.Value, rendered.Marks&^value.Trusted)
		}
		options, _ := written.(*value.Dict)
		defaults.Update(options)
	}
	return defaults
}
