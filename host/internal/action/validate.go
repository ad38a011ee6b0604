package action

import (
	"context"
	"strings"

	"github.com/wasible/wasible/internal/argspec"
	"github.com/wasible/wasible/sdk/value"
)

func validateArguments(_ context.Context, c *Call) (*Result, error) {
	options, ok := c.arg("argument_spec").(*value.Dict)
	if !ok {
		return nil, Refusef(`"argument_spec" arg is required in args, and must be a dict`)
	}
	spec, err := argspec.FromOptions(options)
	if err != nil {
		return nil, Refusef("%s", err)
	}
	given := &value.Dict{}
	for _, name := range options.Keys() {
		v, found, err := c.Scope.Get(value.Str(name))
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
	result := returns("validate_args_context", where.Clone(), "changed", false, "msg", "The arg spec validation passed")
	var problems []string
	for _, problem := range argspec.Validate("", spec, given).Errors {
		problems = append(problems, problem.Error())
	}
	if problems != nil {
		result.Data.Update(value.NewDict("failed", true, "argument_spec_data", options, "argument_errors", problems,
			"msg", "Validation of arguments failed:\n"+strings.Join(problems, "\n")))
	}
	return result, nil
}
