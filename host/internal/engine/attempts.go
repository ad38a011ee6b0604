package engine

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/sdk/value"
)

// attempts runs the action until its until condition holds or its retries run out.
func (c *call) attempts(ctx context.Context) (*outcome, error) {
	until := c.task.Own("until")
	retries := 0
	if c.own("retries") != nil {
		retries = max(int(c.number("retries", 0)), 0)
	} else if value.Truthy(until) || until == false {
		retries = 3
	}
	delay := c.number("delay", 5)
	if delay < 0 {
		delay = 1
	}
	for attempt := 1; ; attempt++ {
		result, final, err := c.attempt(ctx)
		if err != nil || final {
			return result, err
		}
		if retries > 0 {
			result.data.Set("attempts", attempt)
		}
		scope := c.judge(result)
		if retries == 0 {
			return result, nil
		}
		done := !result.is("failed")
		if until != nil {
			if done, err = allHold(scope, until); err != nil {
				return nil, err
			}
		}
		if done {
			return result, nil
		}
		if attempt > retries {
			result.data.Set("attempts", retries)
			result.data.Set("failed", true)
			return result, nil
		}
		if result.inDoubt {
			c.warn(fmt.Sprintf("%s: %s is not tried again, as its outcome is unknown", c.host.name, title(c.task)))
			result.data.Set("failed", true)
			return result, nil
		}
		c.annotate(result)
		result.data.Set("retries", retries+1)
		c.emit(event.Retry{
			Task: c.banner, Host: c.host.name, Left: retries + 1 - attempt, Data: result.shown(), AlwaysShow: result.alwaysShow && !result.noLog,
		})
		if !sleep(ctx, seconds(delay)) {
			return nil, ctx.Err()
		}
	}
}

// attempt runs the action once. A final result is past any retry or condition.
func (c *call) attempt(ctx context.Context) (result *outcome, final bool, err error) {
	limit := c.number("timeout", float64(c.config.Int("TASK_TIMEOUT")))
	if c.err != nil {
		return nil, true, c.err
	}
	if ctx, result, err = c.announce(ctx); result != nil || err != nil {
		return result, true, err
	}
	defer func() { c.noteDoubt(result) }()
	c.cutOff = new(atomic.Bool)
	limited := ctx
	if limit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, seconds(limit))
		defer cancel()
	}
	if act, ok := actions[c.action]; ok && c.number("async", 0) > 0 {
		err = actionErrorf("This action (%s) does not support async.", c.task.Action)
	} else if ok {
		result, err = act(c, limited)
	} else {
		result, err = c.runModule(limited)
	}
	refusal, refused := errors.AsType[actionError](err)
	switch {
	case limited.Err() != nil && ctx.Err() == nil:
		result = failure(fmt.Sprintf("The %s action failed to execute in the expected time frame (%d) and was terminated",
			c.task.Action, int(limit)))
		result.data.Set("timedout", value.NewDict("period", int(limit)))
	case refused:
		result = failure(string(refusal))
	case err != nil:
		return nil, true, err
	case c.task.IsInclude():
		return result, true, nil
	case !result.is("unreachable"):
		completeResult(result.data)
		result.inDoubt = c.cutOff.Load() && result.is("failed") && !c.traits().ReadOnly
		return result, false, nil
	}
	result.data.Set("changed", false)
	return result, true, nil
}

// actionError fails a task because of its arguments.
type actionError string

func (e actionError) Error() string { return string(e) }

func actionErrorf(format string, args ...any) error { return actionError(fmt.Sprintf(format, args...)) }

// completeResult adds the keys that every result has.
func completeResult(data *value.Dict) {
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

// judge applies changed_when and failed_when, and returns the scope in which they saw the result.
func (c *call) judge(result *outcome) *vars.Scope {
	locals := result.visible.Clone()
	if name := c.task.Own("register"); name != nil {
		locals.Set(value.Str(name), vars.Settled{Value: result.data})
	}
	if result.is("skipped") {
		return c.scope.With(locals)
	}
	for _, rule := range []struct{ keyword, key string }{{"changed_when", "changed"}, {"failed_when", "failed"}} {
		conditions := c.task.Own(rule.keyword)
		if list, isList := conditions.(*value.List); conditions == nil || (isList && len(list.Items) == 0) {
			continue
		}
		holds, err := allHold(c.scope.With(locals), conditions)
		if err != nil {
			result.data.Set("failed", true)
			result.data.Set(rule.keyword+"_result", err.Error())
			break
		}
		if result.data.Set(rule.key, holds); rule.key == "failed" {
			result.data.Set("failed_when_result", holds)
		}
	}
	return c.scope.With(locals)
}
