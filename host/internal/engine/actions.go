package engine

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/argspec"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

type action func(c *call, ctx context.Context) (*outcome, error)

// actions steer a play, and so run in the host. Everything else is a plugin.
var actions map[string]action

func init() {
	actions = map[string]action{
		"debug": (*call).debug, "fail": (*call).failTask, "assert": (*call).assert, "pause": (*call).pause,
		"set_fact": (*call).setFact, "set_stats": (*call).setStats, "include_vars": (*call).includeVars,
		"add_host": (*call).addHost, "group_by": (*call).groupBy, "validate_argument_spec": (*call).validateArguments,
		"include_tasks": (*call).include, "include_role": (*call).include,
	}
}

// allow refuses the arguments that an action does not have.
func (c *call) allow(names ...string) error {
	var unknown []string
	for _, key := range c.args.Keys() {
		if !slices.Contains(names, value.Str(key)) {
			unknown = append(unknown, value.Str(key))
		}
	}
	if unknown == nil {
		return nil
	}
	slices.Sort(unknown)
	return actionErrorf("Invalid options for %s: %s", c.task.Action, strings.Join(unknown, ","))
}

// arg returns the first of these arguments that has a value.
func (c *call) arg(names ...string) value.Value {
	for _, name := range names {
		if v := c.args.At(name); v != nil {
			return v
		}
	}
	return nil
}

func (c *call) flagArg(name string, fallback bool) (bool, error) {
	v := c.arg(name)
	if v == nil {
		return fallback, nil
	}
	b, ok := value.AsBool(v)
	if !ok {
		return false, actionErrorf("The value '%s' is not a valid boolean for %s", value.Str(v), name)
	}
	return b, nil
}

// variablePath is all that untrusted text may ask debug to show.
var variablePath = regexp.MustCompile(`^[A-Za-z_]\w*(\.\w+|\[\d+\]|\['[^'\\]*'\]|\["[^"\\]*"\])*$`)

func (c *call) debug(context.Context) (*outcome, error) {
	if err := c.allow("msg", "var", "verbosity"); err != nil {
		return nil, err
	}
	if c.args.Has("msg") && c.args.Has("var") {
		return nil, actionError("parameters are mutually exclusive: msg|var")
	}
	if level := c.arg("verbosity"); level != nil {
		if n, err := toNumber(level); err != nil {
			return nil, actionErrorf("argument 'verbosity': %s", err)
		} else if int(n) > c.options.Verbosity {
			return succeeded("skipped_reason", "Verbosity threshold not met.", "skipped", true), nil
		}
	}
	result := succeeded()
	result.alwaysShow = true
	name := c.arg("var")
	expression, isText := name.(string)
	switch {
	case !value.Truthy(name) && !c.args.Has("msg"):
		result.data.Set("msg", "Hello world!")
	case !value.Truthy(name):
		result.data.Set("msg", c.args.At("msg"))
	case !isText:
		result.data.Set("<class '"+value.TypeName(name)+"'>", name)
	case c.argMarks["var"]&value.Trusted == 0 && !variablePath.MatchString(expression):
		result.data.Set(expression, "{{"+expression+"}}")
	default:
		v, err := c.scope.Printed(expression)
		if undefined, ok := errors.AsType[value.Undefined](err); ok {
			if v, err = "VARIABLE IS NOT DEFINED!", nil; c.options.Verbosity > 0 {
				v = "VARIABLE IS NOT DEFINED!: " + undefined.Message
			}
		}
		result.data.Set(expression, v)
		return result, err
	}
	return result, nil
}

func (c *call) failTask(context.Context) (*outcome, error) {
	result := failure("Failed as requested from task")
	if msg, ok := c.args.Get("msg"); ok {
		result.data.Set("msg", msg)
	}
	return result, c.allow("msg")
}

func (c *call) assert(context.Context) (*outcome, error) {
	if err := c.allow("that", "fail_msg", "msg", "success_msg", "quiet"); err != nil {
		return nil, err
	}
	if !c.args.Has("that") {
		return nil, actionError(`conditional required in "that" string`)
	}
	for _, name := range []string{"fail_msg", "msg", "success_msg"} {
		if _, isText := c.arg(name).(string); c.arg(name) != nil && !isText && !isListValue(c.arg(name)) {
			return nil, actionErrorf("Incorrect type for %s, expected a string or list and got %s", name, value.TypeName(c.arg(name)))
		}
	}
	// As written, so that a template inside a condition is checked for trust.
	that := c.task.Args.At("that")
	if _, isList := c.args.At("that").(*value.List); that == nil || (isList && !isListValue(that)) {
		that = value.Mark(c.args.At("that"), c.argMarks["that"])
	}
	condition, found, err := firstFalse(c.scope, playbook.Listed(that))
	if err != nil {
		return nil, err
	}
	result, message := succeeded("changed", false, "msg", "All assertions passed"), c.arg("success_msg")
	if found {
		result = succeeded("failed", true, "evaluated_to", false, "assertion", condition, "msg", "Assertion failed")
		message = c.arg("fail_msg", "msg")
	}
	if message != nil {
		result.data.Set("msg", message)
	}
	quiet, _ := value.AsBool(c.arg("quiet"))
	result.alwaysShow = !quiet
	return result, nil
}

func isListValue(v value.Value) bool {
	_, ok := v.(*value.List)
	return ok
}

func (c *call) validateArguments(context.Context) (*outcome, error) {
	options, ok := c.arg("argument_spec").(*value.Dict)
	if !ok {
		return nil, actionError(`"argument_spec" arg is required in args, and must be a dict`)
	}
	spec, err := argspec.FromOptions(options)
	if err != nil {
		return nil, actionError(err.Error())
	}
	given := &value.Dict{}
	for _, name := range options.Keys() {
		v, found, err := c.scope.Get(value.Str(name))
		if err != nil {
			return nil, err
		}
		if found {
			given.Set(name, v)
		}
	}
	provided, _ := c.arg("provided_arguments").(*value.Dict)
	given.Update(provided)
	where, _ := c.arg("validate_args_context").(*value.Dict)
	result := succeeded("validate_args_context", where.Clone(), "changed", false, "msg", "The arg spec validation passed")
	var problems []string
	for _, problem := range argspec.Validate("", spec, given).Errors {
		problems = append(problems, problem.Error())
	}
	if problems != nil {
		result.data.Update(value.NewDict("failed", true, "argument_spec_data", options, "argument_errors", problems,
			"msg", "Validation of arguments failed:\n"+strings.Join(problems, "\n")))
	}
	return result, nil
}
