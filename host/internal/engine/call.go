package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/playbook"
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
	// cutOff is set if a change of the latest attempt has got no answer. A job sets it from its own goroutine.
	cutOff *atomic.Bool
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
			c.trace()
			result, err = c.attempts(ctx)
		}
	}
	if err != nil {
		return nil, err
	}
	problem := c.err
	result.args = c.args
	c.creditEarlierAttempt(result)
	c.annotate(result)
	c.explainFailure(result, nil)
	if result.status() == event.Skipped {
		return result, nil
	}
	result.showDiff, _ = c.flagOr("diff", c.options.Diff)
	for _, name := range playbook.Listed(c.value("notify")) {
		result.notify = append(result.notify, value.Str(name))
	}
	if c.delegate != "" && c.flag("delegate_facts") {
		if result.factsFor = c.delegate; c.action != "set_fact" {
			result.visible = nil
		}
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
		for written := range c.task.Inherited("delegate_to") {
			if probe.value("delegate_to") == "" && vars.HasTemplate(written) {
				return fmt.Errorf("Empty hostname produced from delegate_to: \"%s\"", value.Str(written))
			}
		}
		return probe.err
	}
	where, err := c.scopeFor(ctx, c.Engine.host(c.delegate))
	if err != nil {
		return err
	}
	c.scope = c.scope.With(c.delegateVariables(where))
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
		c.action = fqcn.Short(value.Str(action.Value))
	}
	c.args, c.argMarks = &value.Dict{}, map[string]value.Marks{}
	sources := []*value.Dict{c.moduleDefaults(c.action)}
	if template := c.task.ArgsTemplate; template != nil {
		rendered, err := c.scope.Render(template)
		if err != nil {
			return undefinedOption(err)
		}
		options, ok := asFinalOptions(rendered)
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
	if err == nil && isOmit(rendered.Value) {
		c.args.Delete(name) // its module default goes too
	} else if err == nil {
		c.args.Set(name, withoutOmitted(rendered.Value))
		c.argMarks[name] = rendered.Marks
	}
	return err
}

// asFinalOptions keeps options that came from one variable from being rendered again.
func asFinalOptions(rendered vars.Settled) (*value.Dict, bool) {
	options, ok := rendered.Value.(*value.Dict)
	final := &value.Dict{}
	for name, v := range options.All() {
		final.Set(name, vars.Settled{Value: v, Marks: rendered.Marks &^ value.Trusted})
	}
	return final, ok
}

func undefinedOption(err error) error {
	if errors.As(err, new(value.Undefined)) {
		return fmt.Errorf("The task includes an option with an undefined variable.. %w", err)
	}
	return err
}
