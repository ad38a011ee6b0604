package action

import (
	"cmp"
	"context"
	"slices"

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
	failMessage, given := c.Args.Get("fail_msg")
	if !given || failMessage == nil && c.Scope.Rules().TypedResults {
		failMessage = c.arg("msg")
	}
	if err := cmp.Or(checkMessage("fail_msg or msg", failMessage), checkMessage("success_msg", c.arg("success_msg"))); err != nil {
		return nil, err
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
		message = failMessage
	}
	if message != nil {
		result.Data.Set("msg", message)
	}
	quiet, _ := value.AsBool(c.arg("quiet"))
	result.AlwaysShow = !quiet
	return result, nil
}

// checkMessage accepts text, a list of texts, or nothing.
func checkMessage(name string, message value.Value) error {
	isNoText := func(v value.Value) bool { _, isText := value.AsString(v); return !isText }
	switch lines, _ := value.AsSlice(message); {
	case slices.ContainsFunc(lines, isNoText):
		return Refusef("Type of one of the elements in %s list is not string type", name)
	case message != nil && !isList(message) && isNoText(message):
		return Refusef("Incorrect type for %s, expected a string or list and got <class '%s'>", name, value.TypeName(message))
	}
	return nil
}
