package action

import (
	"context"

	"github.com/wasible/wasible/host/internal/failure"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

func fail(_ context.Context, c *Call) (*Result, error) {
	result := returns("failed", true, "msg", "Failed as requested from task")
	if msg, ok := c.Args.Get("msg"); ok {
		result.Data.Set("msg", msg)
	}
	return result, c.allow("msg")
}

func assert(_ context.Context, c *Call) (*Result, error) {
	if err := c.allow("that", "fail_msg", "msg", "success_msg", "quiet"); err != nil {
		return nil, err
	}
	if !c.Args.Has("that") {
		return nil, Refusef(`conditional required in "that" string`)
	}
	for _, name := range []string{"fail_msg", "msg", "success_msg"} {
		if _, isText := c.arg(name).(string); c.arg(name) != nil && !isText && !isList(c.arg(name)) {
			return nil, Refusef("Incorrect type for %s, expected a string or list and got %s", name, value.TypeName(c.arg(name)))
		}
	}
	// As written, so that a template inside a condition is checked for trust.
	that := c.Task.Args.At("that")
	if that == nil || (isList(c.Args.At("that")) && !isList(that)) {
		that = value.Mark(c.Args.At("that"), c.Marks["that"])
	}
	condition, found, err := c.Scope.FirstFalse(playbook.Listed(that))
	if err != nil {
		return nil, err
	}
	result, message := returns("changed", false, "msg", "All assertions passed"), c.arg("success_msg")
	if found {
		result = returns("failed", true, "evaluated_to", false, "assertion", condition, "msg", "Assertion failed")
		result.Blame = failure.Blame{Option: "that", Text: value.Str(condition)}
		message = c.arg("fail_msg", "msg")
	}
	if message != nil {
		result.Data.Set("msg", message)
	}
	quiet, _ := value.AsBool(c.arg("quiet"))
	result.AlwaysShow = !quiet
	return result, nil
}
