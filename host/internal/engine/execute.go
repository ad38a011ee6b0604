package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wasible/wasible/host/internal/reshape"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// execute runs the task on one host: once, or for each item of its loop. The debugger may ask for that again.
func (st *step) execute(ctx context.Context, h *host) *outcome {
	for changes := st.editsFor(h); ; {
		if ctx.Err() != nil {
			return failure(ctx.Err().Error())
		}
		call, err := st.newCall(ctx, h, changes)
		if err != nil {
			st.abort(err)
			return failure(err.Error())
		}
		var result *outcome
		if st.task.Own("loop") == nil {
			result, err = call.run(ctx)
		} else {
			result, err = call.loop(ctx)
		}
		if err != nil {
			result = call.errorOutcome(err)
		}
		if ctx.Err() != nil || !call.stopsAfter(result, changes) || !st.review(ctx, h, result, &changes) {
			return result
		}
	}
}

func (st *step) newCall(ctx context.Context, h *host, changes edits) (*call, error) {
	scope, err := st.scopeFor(ctx, h)
	if err != nil {
		return nil, err
	}
	if changes.vars != nil {
		scope = scope.With(changes.vars)
	}
	if changes.args != nil {
		edited := *st
		edited.task, st = st.task.WithArgs(changes.args), &edited
	}
	return &call{step: st, host: h, where: scope, settings: settings{of: st.task, scope: scope.Over(st.loginVariables(h, scope))}}, nil
}

// errorOutcome reports an error that came before or instead of any result.
func (c *call) errorOutcome(err error) *outcome {
	message := err.Error()
	if pos := c.task.Pos; pos.Line > 0 && errors.As(err, new(value.Undefined)) { // playbooks compare other messages whole
		message += fmt.Sprintf("\n\nThe error appears to be in '%s': line %d, column %d", pos.File, pos.Line, pos.Col)
	}
	result := failure(message)
	c.annotate(result)
	c.explainFailure(result, err)
	result.loopVars = c.locals
	return result
}

// annotate adds the keywords that say how a result is to be taken.
func (c *call) annotate(result *outcome) {
	result.ignoreErrors, result.ignoreUnreachable = c.flag("ignore_errors"), c.flag("ignore_unreachable")
	noLog, err := c.flagOr("no_log", c.config.Bool("DEFAULT_NO_LOG"))
	result.noLog = noLog || err != nil || result.secret
	result.delegate = c.delegateLabel
	probe := c.settings // a bad check_mode counts only where a module reads it
	check, _ := probe.flagOr("check_mode", c.options.Check)
	result.otherMode = check != c.options.Check
}

// definition keeps a rendered value as a variable. Trusted text that still
// holds a template is rendered again when it is used, as in Ansible.
func definition(rendered vars.Settled) value.Value {
	rendered.Value = withoutTuples(rendered.Value)
	if rendered.Marks&value.Trusted == 0 {
		return rendered
	}
	marked, _ := value.Transform(rendered.Value, func(leaf value.Value) (value.Value, error) {
		if _, isVerbatim := leaf.(value.Text); isVerbatim {
			return vars.Settled{Value: leaf, Marks: rendered.Marks}, nil
		}
		return value.Mark(leaf, rendered.Marks), nil
	})
	if vars.HasTemplate(marked) {
		return marked
	}
	return rendered
}

// withoutTuples turns tuples into lists, as Ansible does to whatever it keeps as a variable.
func withoutTuples(v value.Value) value.Value {
	return reshape.Copy(v, nil)
}

// firstFalse returns the first of the conditions that does not hold.
func firstFalse(scope *vars.Scope, conditions []value.Value) (condition value.Value, found bool, err error) {
	for _, condition := range conditions {
		if holds, err := scope.Condition(condition); err != nil || !holds {
			plain, _ := value.Strip(condition)
			return plain, err == nil, err
		}
	}
	return nil, false, nil
}

func allHold(scope *vars.Scope, conditions value.Value) (bool, error) {
	_, found, err := firstFalse(scope, playbook.Listed(conditions))
	return !found && err == nil, err
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	if d > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		}
	}
	return ctx.Err() == nil
}
