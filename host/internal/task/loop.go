package task

import (
	"context"
	"errors"
	"fmt"

	"github.com/wasible/wasible/host/internal/clock"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/keyword"
	"github.com/wasible/wasible/host/internal/templating"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// loop runs the task for each item. Before ansible-core 2.19, an error in one item ends the loop.
func (c *Call) loop(ctx context.Context) (*Result, error) {
	items, err := c.loopItems()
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
	c.runner.options.Secrets.AddNamed("", value.NewList(items.Values...))
	journal := c.journal
	if c.step.native.Run != nil && !c.step.native.Waits {
		journal = NoJournal{} // such items are simply worked out again
	}
	journal.BeginLoop(items.Values)
	if len(items.Values) == 0 {
		return newResult("changed", false, "skipped", true, "skipped_reason", "No items in the list", "results", value.NewList()), nil
	}
	control, err := c.readLoopControl()
	if err != nil {
		return nil, err
	}
	return c.runItems(ctx, items, control, journal)
}

func (c *Call) runItems(ctx context.Context, items templating.Items, control loopControl, journal Journal) (*Result, error) {
	var results []*Result
	carried := &value.Dict{} // what earlier items have defined
	for i := range items.Values {
		if i > 0 && !journal.HasItem(i) && !clock.Sleep(ctx, control.pause) {
			return nil, ctx.Err()
		}
		loopVars := control.variables(c.Scope(), items, i)
		item := c.item(carried, loopVars)
		result, err := item.runItem(ctx, journal, i)
		if diag.IsInterrupted(err) {
			return nil, err
		} else if err != nil {
			if result = item.errorResult(err); !c.Scope().Rules().LoopsGoOn {
				return result, nil
			}
		}
		control.addVariables(result, loopVars, items.Values[i])
		if name := c.source.Own("register"); name != nil {
			carried.Set(value.Str(name), vars.Rendered{Value: result.Data.Clone()})
		}
		carried.Update(result.Visible)
		c.learnSecrets(result)
		after := item.Scope().With(carried).With(loopVars) // with the item's own result
		control.addLabel(result, after)
		if !item.defersAddedHosts() {
			c.step.reportItem(c.host.Name, result)
		}
		results = append(results, result)
		if ends, err := control.breaks(after); err != nil {
			return nil, err
		} else if ends {
			break
		}
	}
	if c.step.AddsHosts() {
		c.addDeferredHosts(results)
	}
	return summarize(results, c.runner.options.Check), nil
}

// item returns the call for one item of this one's loop.
func (c *Call) item(carried, loopVars *value.Dict) *Call {
	locals := carried.Clone()
	locals.Update(loopVars)
	return &Call{
		runner: c.runner, step: c.step, source: c.source, host: c.host, journal: c.journal, turn: c.turn, locals: locals,
		keywords: keyword.Reader{Task: c.source, Scope: c.Scope().With(locals)}, targetScope: c.targetScope.With(locals),
	}
}

func (c *Call) runItem(ctx context.Context, journal Journal, i int) (*Result, error) {
	if restored := journal.BeginItem(i); restored != nil {
		return restored, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result, err := c.run(ctx)
	if err != nil {
		result = nil
	}
	journal.EndItem(ctx, result)
	return result, err
}

// defersAddedHosts is true for the items of a loop, which all see the inventory as it was before the task.
func (c *Call) defersAddedHosts() bool { return c.locals != nil && c.step.AddsHosts() }

func (c *Call) addDeferredHosts(items []*Result) {
	for _, item := range items {
		decided := item.Data.At("changed")
		if err := c.step.addHost(item); err != nil {
			item.Data.Update(failed(err.Error()).Data)
		}
		if c.source.Own("changed_when") != nil {
			item.Data.Set("changed", decided)
		}
		c.step.reportItem(c.host.Name, item)
	}
}

// Items returns a call for each item of the loop, with its arguments rendered. None sees what another would define.
func (c *Call) Items() (calls []*Call, err error) {
	items, err := c.loopItems()
	if err != nil {
		return nil, err
	}
	control, err := c.readLoopControl()
	if err != nil {
		return nil, err
	}
	for i := range items.Values {
		item := c.item(nil, control.variables(c.Scope(), items, i))
		if err := item.RenderArguments(); err != nil {
			return calls, err
		}
		calls = append(calls, item)
	}
	return calls, nil
}

// IsLoopVariable reports whether the call is an item's, and has a variable of that name from its loop.
func (c *Call) IsLoopVariable(name string) bool { return c.locals.Has(name) }

func (c *Call) loopItems() (templating.Items, error) {
	if c.source.LoopWith != "" {
		return c.runner.options.Templates.LookupItems(c.source, c.Scope())
	}
	written, render := c.source.Own("loop"), c.Scope().Render
	_, writtenAsList := written.(*value.List)
	if writtenAsList {
		render = c.Scope().RenderDefinition
	}
	rendered, err := render(written)
	if err != nil {
		return templating.Items{}, err
	}
	list, ok := rendered.Value.(*value.List)
	if !ok {
		return templating.Items{}, diag.AtKeyword("loop", fmt.Errorf("Invalid data passed to 'loop', it requires a list, got this instead: %s. "+
			"Hint: If you passed a list/dict of just one element, try adding wantlist=True to your lookup invocation or use "+
			"q/query instead of lookup.", value.Str(rendered.Value)))
	}
	plain := value.Value(list)
	if writtenAsList {
		plain, _ = value.Strip(list)
	}
	return templating.Items{Values: playbook.Listed(plain), Marks: rendered.Marks, Defined: list.Items}, nil
}

// summarize makes the result of a whole loop. runCheck is whether the run is in check mode.
func summarize(items []*Result, runCheck bool) *Result {
	list := value.NewList()
	summary := newResult("results", list, "skipped", true, "changed", false, "msg", "All items skipped")
	summary.Items, summary.IgnoreErrors, summary.IgnoreUnreachable = items, true, true
	summary.OtherMode = loopInCheckMode(items, runCheck) != runCheck
	anyFailed := false
	for _, item := range items {
		list.Items = append(list.Items, item.Data)
		summary.NoLog = summary.NoLog || item.NoLog
		summary.Delegate = item.Delegate
		if item.Is("changed") {
			summary.Data.Set("changed", true)
		}
		switch item.Status() {
		case event.Skipped:
			continue
		case event.Failed:
			anyFailed, summary.IgnoreErrors = true, summary.IgnoreErrors && item.IgnoreErrors
		case event.Unreachable:
			summary.Data.Set("unreachable", true)
			summary.IgnoreUnreachable = summary.IgnoreUnreachable && item.IgnoreUnreachable
		}
		summary.Data.Set("skipped", false)
		summary.Data.Set("msg", "All items completed")
	}
	if anyFailed {
		summary.Data.Update(failed("One or more items failed").Data)
	}
	return summary
}

// loopInCheckMode is false as soon as one item has really changed something.
func loopInCheckMode(items []*Result, runCheck bool) (check bool) {
	for _, item := range items {
		itemCheck := runCheck != item.OtherMode
		if !itemCheck && item.Is("changed") {
			return false
		}
		check = check || itemCheck
	}
	return check
}
