package action

import (
	"context"
	"errors"
	"regexp"

	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/sdk/value"
)

// variablePath is all that untrusted text may ask debug to show.
var variablePath = regexp.MustCompile(`^[A-Za-z_]\w*(\.\w+|\[\d+\]|\['[^'\\]*'\]|\["[^"\\]*"\])*$`)

const notDefined = "VARIABLE IS NOT DEFINED!"

func debug(_ context.Context, c *Call) (*Result, error) {
	if err := c.allow("msg", "var", "verbosity"); err != nil {
		return nil, err
	}
	if c.Args.Has("msg") && c.Args.Has("var") {
		return nil, refuseOption("msg", "parameters are mutually exclusive: msg|var")
	}
	if c.Args.Has("verbosity") && c.arg("verbosity") == nil {
		return nil, refuseOption("verbosity", "argument 'verbosity' is of type <class 'NoneType'> and we were unable to convert to int: "+
			"<class 'NoneType'> cannot be converted to an int")
	}
	if level := c.arg("verbosity"); level != nil {
		if n, err := vars.Number(level); err != nil {
			return nil, refuseOption("verbosity", "argument 'verbosity': %s", err)
		} else if int(n) > c.Env.Verbosity {
			return returns("skipped_reason", "Verbosity threshold not met.", "skipped", true), nil
		}
	}
	result := returns()
	result.AlwaysShow = true
	name := c.arg("var")
	expression, isText := name.(string)
	switch {
	case !value.Truthy(name) && !c.Args.Has("msg"):
		result.Data.Set("msg", "Hello world!")
	case !value.Truthy(name):
		result.Data.Set("msg", c.Args.At("msg"))
	case c.Scope.Rules().ErrorsInPlace:
		return result, c.inspect(result.Data)
	case isList(name) || value.TypeName(name) == "dict":
		result.Data.Set("<class '"+value.TypeName(name)+"'>", notDefined)
	case !isText:
		result.Data.Set(name, notDefined)
	case c.Marks["var"]&value.Trusted == 0 && !variablePath.MatchString(expression):
		result.Data.Set(expression, "{{"+expression+"}}")
	default:
		v, err := c.show(expression)
		result.Data.Set(expression, v)
		return result, err
	}
	return result, nil
}

// show gives the value of debug's var, or says that it has none.
func (c *Call) show(expression string) (value.Value, error) {
	v, err := c.Scope.Printed(expression)
	undefined, isUndefined := errors.AsType[value.Undefined](err)
	switch {
	case !isUndefined:
		return v, err
	case c.Env.Verbosity > 0:
		return notDefined + ": " + undefined.Message, nil
	}
	return notDefined, nil
}

// inspect is show from ansible-core 2.19 on, where var is an expression like a condition.
func (c *Call) inspect(data *value.Dict) error {
	name := vars.Rendered{Value: c.arg("var"), Marks: c.Marks["var"]}
	if written, isText := c.Task.Args.At("var").(value.Text); isText {
		var err error
		if name, err = c.Scope.AsExpression(written); err != nil {
			return err
		}
	}
	expression, isText := name.Value.(string)
	if !isText {
		return refuseOption("var", "argument 'var' is of type %s, and must be an expression", value.TypeName(name.Value))
	} else if name.Marks&value.Trusted == 0 && !variablePath.MatchString(expression) {
		return errors.New("Encountered untrusted template or expression.")
	}
	v, err := c.Scope.Inspect(expression)
	if vars.IsOmit(v) {
		v = jinja.OmitText
	}
	data.Set(expression, v)
	return err
}
