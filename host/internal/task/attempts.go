package task

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wasible/wasible/host/internal/action"
	"github.com/wasible/wasible/host/internal/clock"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// attempts runs the action or module until its until condition holds or its retries run out.
func (c *Call) attempts(ctx context.Context) (*Result, error) {
	retries, delay := c.readRetries()
	for attempt := 1; ; attempt++ {
		result, final, err := c.attempt(ctx)
		if err != nil || final {
			return result, err
		}
		if retries > 0 {
			result.Data.Set("attempts", attempt)
		}
		scope := c.applyConditions(result)
		if retries == 0 {
			return result, nil
		}
		if accepted, err := c.accepts(result, scope); accepted || err != nil {
			return result, err
		}
		switch {
		case attempt > retries:
			result.Data.Set("attempts", retries)
		case result.InDoubt:
			c.runner.warn(fmt.Sprintf("%s: the task '%s' is not tried again, as its outcome is unknown", c.host.Name, c.source.Title(c.source.RawName())))
		default:
			c.reportRetry(result, retries, attempt)
			if !clock.Sleep(ctx, delay) {
				return nil, ctx.Err()
			}
			continue
		}
		result.Data.Set("failed", true)
		return result, nil
	}
}

func (c *Call) readRetries() (retries int, delay time.Duration) {
	if until := c.source.Own("until"); c.keywords.Own("retries") != nil {
		retries = max(int(c.keywords.Number("retries", 0)), 0)
	} else if value.Truthy(until) || until == false {
		retries = 3
	}
	delay = clock.Seconds(c.keywords.Number("delay", 5))
	if delay < 0 {
		delay = time.Second
	}
	return retries, delay
}

func (c *Call) accepts(result *Result, scope *vars.Scope) (bool, error) {
	if until := c.source.Own("until"); until != nil {
		return scope.AllHold(playbook.Listed(until))
	}
	return !result.Is("failed"), nil
}

func (c *Call) reportRetry(result *Result, retries, attempt int) {
	c.annotate(result)
	result.Data.Set("retries", retries+1)
	c.runner.emit(event.Retry{
		Task: c.step.Banner, Host: c.host.Name, Left: retries + 1 - attempt, Data: result.Shown(), AlwaysShow: result.AlwaysShow && !result.NoLog,
	})
}

// attempt runs the action or module once. A final result is past any retry or condition.
func (c *Call) attempt(ctx context.Context) (result *Result, final bool, err error) {
	limit := c.keywords.Number("timeout", c.runner.settings.timeout)
	if err := c.keywords.Err(); err != nil {
		return nil, true, err
	}
	if _, isNative := action.Find(c.action); isNative {
		return c.within(ctx, limit, c.runNative)
	}
	if c.isCheck() && leavesCheckMode(c.manifest()) {
		message := fmt.Sprintf("This action (%s) does not support check mode.", c.moduleName())
		return newResult("changed", false, "skipped", true, "msg", message), true, nil
	}
	standIn, err := c.journal.BeginAttempt(!c.isCheck() && !c.traits().ReadOnly)
	if err != nil {
		return nil, true, err
	}
	if standIn != nil {
		standIn.Set("changed", c.canChange())
		return resultOf(standIn), true, nil
	}
	result, final, err = c.within(ctx, limit, c.runModule)
	if result != nil {
		c.journal.EndAttempt(result)
	}
	return result, final, err
}

func (c *Call) isCheck() bool { return c.keywords.FlagOr("check_mode", c.runner.options.Check) }

// within runs an attempt for at most limit seconds, if that is above 0.
func (c *Call) within(ctx context.Context, limit float64, run func(context.Context) (*Result, error)) (result *Result, final bool, err error) {
	limited := ctx
	if limit > 0 {
		var cancel context.CancelFunc
		limited, cancel = clock.Limit(ctx, clock.Seconds(limit))
		defer cancel()
	}
	result, err = run(limited)
	refusal, refused := errors.AsType[*action.Refusal](err)
	switch {
	case limited.Err() != nil && ctx.Err() == nil:
		result = failed(fmt.Sprintf("The %s action failed to execute in the expected time frame (%d) and was terminated", c.source.Action, int(limit)))
		result.Data.Set("timedout", value.NewDict("period", int(limit)))
		result.InDoubt = true
	case refused:
		result = failed(refusal.Message)
		result.Blame = refusal.Blame
	case err != nil:
		return nil, true, err
	case c.source.IsInclude():
		return result, true, nil
	case !result.Is("unreachable"):
		complete(result.Data)
		result.InDoubt = result.InDoubt && result.Is("failed")
		return result, false, nil
	}
	result.Data.Set("changed", false)
	return result, true, nil
}

func (c *Call) runNative(ctx context.Context) (*Result, error) {
	if c.keywords.Number("async", 0) > 0 {
		return nil, action.Refusef("This action (%s) does not support async.", c.source.Action)
	}
	result, err := c.RunAction(ctx)
	if err == nil && !c.defersAddedHosts() {
		err = c.step.addHost(result)
	}
	return result, err
}

// RunAction runs a task of package action whose arguments have been rendered. It leaves the effect to the caller.
func (c *Call) RunAction(ctx context.Context) (*Result, error) {
	native, _ := action.Find(c.action)
	made, err := native.Run(ctx, &action.Call{
		Env: c.runner.actions, Task: c.source, Name: c.action, Title: c.step.Banner.Name, Host: c.host.Name, Scope: c.Scope(),
		Args: c.args, Marks: c.marks, InLoop: c.locals != nil,
	})
	if err != nil {
		return nil, err
	}
	return &Result{Result: *made}, nil
}

// complete adds the keys that every result has.
func complete(data *value.Dict) {
	for _, stream := range []string{"stdout", "stderr"} {
		if text, ok := data.At(stream).(string); ok && !data.Has(stream+"_lines") {
			data.Set(stream+"_lines", py.SplitLines(text, false))
		}
	}
	if !data.Has("failed") {
		rc := data.At("rc")
		data.Set("failed", data.Has("rc") && rc != int64(0) && rc != "0")
	}
	if !data.Has("changed") {
		data.Set("changed", false)
	}
}

// applyConditions applies changed_when and failed_when, and returns the scope in which they saw the result.
func (c *Call) applyConditions(result *Result) *vars.Scope {
	locals := result.Visible.Clone()
	if name := c.source.Own("register"); name != nil {
		locals.Set(value.Str(name), vars.Rendered{Value: result.Data})
	}
	if result.Is("skipped") {
		return c.Scope().With(locals)
	}
	for _, rule := range []struct{ keyword, key string }{{"changed_when", "changed"}, {"failed_when", "failed"}} {
		conditions := playbook.Listed(c.source.Own(rule.keyword))
		if len(conditions) == 0 {
			continue
		}
		holds, err := c.Scope().With(locals).AllHold(conditions) // a new scope, since the result has changed
		if err != nil {
			result.Data.Set("failed", true)
			result.Data.Set(rule.keyword+"_result", err.Error())
			result.cause = err
			break
		}
		result.Data.Set(rule.key, holds)
		if rule.key == "failed" {
			result.Data.Set("failed_when_result", holds)
		}
	}
	return c.Scope().With(locals)
}
