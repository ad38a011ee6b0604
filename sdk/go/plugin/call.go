package plugin

import (
	"errors"
	"strconv"

	"github.com/wasible/wasible/sdk/value"
)

// Call is one use of a filter, test or lookup.
type Call struct {
	Host
	Name    string
	Args    []value.Value
	Options *value.Dict // keyword arguments
}

// Param is a function's parameter. One that is not Required takes Default.
type Param struct {
	Name     string
	Default  value.Value
	Required bool
}

// Bind matches positional and keyword arguments to params as Python does, and
// returns a value for each. A filter's or test's first parameter is its input.
func (c *Call) Bind(params ...Param) ([]value.Value, error) {
	if len(c.Args) > len(params) {
		return nil, errors.New(c.Name + "() takes " + strconv.Itoa(len(params)) +
			" positional arguments but " + strconv.Itoa(len(c.Args)) + " were given")
	}
	bound := make([]value.Value, len(params))
	var unused *value.Dict
	if c.Options.Len() > 0 {
		unused = c.Options.Clone()
	}
	for i, param := range params {
		var v value.Value
		named := false
		if unused.Len() > 0 { // most calls have none, and asking would allocate
			v, named = unused.Delete(param.Name)
		}
		switch {
		case i < len(c.Args) && named:
			return nil, errors.New(c.Name + "() got multiple values for argument '" + param.Name + "'")
		case i < len(c.Args):
			v = c.Args[i]
		case !named && param.Required:
			return nil, errors.New(c.Name + "() missing 1 required positional argument: '" + param.Name + "'")
		case !named:
			v = param.Default
		}
		bound[i] = v
	}
	if unused.Len() > 0 {
		return nil, errors.New(c.Name + "() got an unexpected keyword argument " + value.Repr(unused.Keys()[0]))
	}
	return bound, nil
}
