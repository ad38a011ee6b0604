package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// loop runs the task for each item. An error in one item ends the loop.
func (c *call) loop(ctx context.Context) (*outcome, error) {
	items, err := c.loopItems(ctx)
	if errors.As(err, new(value.Undefined)) {
		// A condition may guard the variable that the loop uses.
		if skipped, conditionErr := c.skipUnlessWanted(); skipped != nil && conditionErr == nil {
			c.annotate(skipped)
			return skipped, nil
		}
	}
	if err != nil {
		return nil, err
	}
	keys := c.itemKeys(items.values)
	if len(items.values) == 0 {
		return succeeded("changed", false, "skipped", true, "skipped_reason", "No items in the list", "results", value.NewList()), nil
	}
	control, err := c.readLoopControl()
	if err != nil {
		return nil, err
	}
	var results []*outcome
	carried := &value.Dict{} // what earlier items have defined
	for i := range items.values {
		if i > 0 && !c.isItemRestored(keys, i) && !sleep(ctx, control.pause) {
			return nil, ctx.Err()
		}
		loopVars := control.variables(items, i)
		item := &call{step: c.step, host: c.host, locals: carried.Clone()}
		item.locals.Update(loopVars)
		item.settings = settings{of: c.task, scope: c.scope.With(item.locals)}
		item.where = c.where.With(item.locals)
		result, err := item.runItem(ctx, keys, i)
		if err != nil {
			return item.errorOutcome(err), nil
		}
		addLoopVariables(result, control, loopVars, withoutTuples(items.values[i]))
		if name := c.task.Own("register"); name != nil {
			carried.Set(value.Str(name), vars.Settled{Value: result.data.Clone()})
		}
		carried.Update(result.visible)
		item.scope = item.scope.With(carried).With(loopVars) // the label may use the item's own result
		item.finishItem(result, control)
		results = append(results, result)
	}
	summary := summarize(results)
	summary.otherMode = loopInCheckMode(results, c.options.Check) != c.options.Check
	return summary, nil
}

func addLoopVariables(result *outcome, control loopControl, loopVars *value.Dict, item value.Value) {
	result.loopVars, result.label = loopVars, item
	for name, definition := range loopVars.All() {
		plain, _ := value.Strip(definition)
		if settled, ok := definition.(vars.Settled); ok {
			plain = settled.Value
		}
		result.data.Set(name, plain)
	}
	result.data.Set(control.item, item)
}

// finishItem labels an item's result, and reports it.
func (c *call) finishItem(result *outcome, control loopControl) {
	if value.Truthy(control.label) {
		label, err := c.scope.Render(control.label)
		if result.label = label.Value; err != nil {
			result.data.Set("failed", true)
			result.data.Set("msg", "Failed to template loop_control.label: "+err.Error())
		}
	}
	report := c.resultEvent(c.host.name, result)
	report.Item = true
	c.emit(result.reported(report))
}

func summarize(items []*outcome) *outcome {
	list := value.NewList()
	summary := succeeded("results", list, "skipped", true, "changed", false, "msg", "All items skipped")
	summary.items, summary.ignoreErrors, summary.ignoreUnreachable = items, true, true
	failed := false
	for _, item := range items {
		list.Items = append(list.Items, item.data)
		summary.noLog = summary.noLog || item.noLog
		summary.delegate = item.delegate
		if item.is("changed") {
			summary.data.Set("changed", true)
		}
		switch item.status() {
		case event.Skipped:
			continue
		case event.Failed:
			failed, summary.ignoreErrors = true, summary.ignoreErrors && item.ignoreErrors
		case event.Unreachable:
			summary.data.Set("unreachable", true)
			summary.ignoreUnreachable = summary.ignoreUnreachable && item.ignoreUnreachable
		}
		summary.data.Set("skipped", false)
		summary.data.Set("msg", "All items completed")
	}
	if failed {
		summary.data.Set("failed", true)
		summary.data.Set("msg", "One or more items failed")
	}
	return summary
}

// loopInCheckMode is false as soon as one item has really changed something.
func loopInCheckMode(items []*outcome, runCheck bool) (check bool) {
	for _, item := range items {
		itemCheck := runCheck != item.otherMode
		if !itemCheck && item.is("changed") {
			return false
		}
		check = check || itemCheck
	}
	return check
}

type loopItems struct {
	values []value.Value
	marks  value.Marks
	// defined are the same values, with the marks that keep the text of to_json and its like as text.
	defined []value.Value
}

func (c *call) loopItems(ctx context.Context) (loopItems, error) {
	if c.task.LoopWith != "" {
		return c.lookupItems(ctx)
	}
	written, render := c.task.Own("loop"), c.scope.Render
	if isListValue(written) {
		render = c.scope.RenderDefinition
	}
	rendered, err := render(written)
	if err != nil {
		return loopItems{}, err
	}
	list, ok := rendered.Value.(*value.List)
	if !ok {
		return loopItems{}, fmt.Errorf("Invalid data passed to 'loop', it requires a list, got this instead: %s. Hint: If you "+
			"passed a list/dict of just one element, try adding wantlist=True to your lookup invocation or use "+
			"q/query instead of lookup.", value.Str(rendered.Value))
	}
	plain := value.Value(list)
	if isListValue(written) {
		plain, _ = value.Strip(list)
	}
	return loopItems{playbook.Listed(plain), rendered.Marks, list.Items}, nil
}

type loopControl struct {
	item, index        string
	label              value.Value
	pause              time.Duration
	extended, allItems bool
}

func (c *call) readLoopControl() (loopControl, error) {
	written, _ := c.task.Own("loop_control").(*value.Dict)
	written = written.Clone()
	label, _ := written.Delete("label")
	rendered, err := c.scope.Render(written)
	if err != nil {
		return loopControl{}, err
	}
	options, _ := rendered.Value.(*value.Dict)
	control := loopControl{item: "item", label: label, allItems: true}
	if name := options.At("loop_var"); value.Truthy(name) {
		control.item = value.Str(name)
	}
	if name := options.At("index_var"); value.Truthy(name) {
		control.index = value.Str(name)
	}
	if pause := options.At("pause"); pause != nil {
		n, err := toNumber(pause)
		if control.pause = seconds(n); err != nil {
			return control, err
		}
	}
	control.extended, _ = value.AsBool(options.At("extended"))
	if all, ok := value.AsBool(options.At("extended_allitems")); ok {
		control.allItems = all
	}
	if _, taken := c.scope.Definition(control.item); taken {
		c.warn(fmt.Sprintf("TASK: %s: The loop variable '%s' is already in use. You should set the `loop_var` value in the "+
			"`loop_control` option for the task to something else to avoid variable collisions and unexpected behavior.",
			c.banner.Name, control.item))
	}
	return control, nil
}

// variables defines the loop's variables for item i.
func (control loopControl) variables(items loopItems, i int) *value.Dict {
	all := items.values
	d := value.NewDict(control.item, definition(vars.Settled{Value: items.defined[i], Marks: items.marks}), "ansible_loop_var", vars.Trusted(control.item))
	if control.index != "" {
		d.Set(control.index, i)
		d.Set("ansible_index_var", vars.Trusted(control.index))
	}
	if control.extended {
		n := len(all)
		loop := value.NewDict("index", i+1, "index0", i, "first", i == 0, "last", i == n-1, "length", n, "revindex", n-i, "revindex0", n-i-1)
		if control.allItems {
			loop.Set("allitems", value.NewList(all...))
		}
		if i+1 < n {
			loop.Set("nextitem", all[i+1])
		}
		if i > 0 {
			loop.Set("previtem", all[i-1])
		}
		d.Set("ansible_loop", vars.Settled{Value: loop, Marks: items.marks})
	}
	return d
}
