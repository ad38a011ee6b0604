package action

import (
	"context"

	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// include only says what to include. The engine loads it, once for all hosts that ask for the same.
func include(_ context.Context, c *Call) (*Result, error) {
	if !c.Task.IsInclude() {
		return nil, Refusef("%s cannot be named by a variable", c.Name)
	}
	result := returns()
	if !c.InLoop {
		result.Data.Set("changed", false)
	}
	result.IncludeArgs = c.Args
	args := c.Args.Clone()
	if c.Name == "include_tasks" {
		file, ok := args.Delete(playbook.RawParams)
		if !ok {
			file, _ = args.Delete("file")
		}
		if !value.Truthy(file) {
			return nil, Refusef("No include file was specified to the include")
		}
		result.Data.Set("include", file)
	}
	result.Data.Set("include_args", args)
	return result, nil
}
