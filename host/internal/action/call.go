package action

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/failure"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Call is an action on one host, for one item of its loop if it has one.
type Call struct {
	Env   *Env
	Task  *playbook.Task
	Name  string // of the action, short
	Title string // of the task, as shown
	Host  string
	Scope *vars.Scope
	// Args are rendered, and Marks says for each whether it is trusted or secret.
	Args   *value.Dict
	Marks  map[string]value.Marks
	InLoop bool
}

// allow refuses all arguments but these.
func (c *Call) allow(names ...string) error {
	var unknown []string
	for _, key := range c.Args.Keys() {
		if !slices.Contains(names, value.Str(key)) {
			unknown = append(unknown, value.Str(key))
		}
	}
	if unknown == nil {
		return nil
	}
	slices.Sort(unknown)
	return &Refusal{
		Message: fmt.Sprintf("Invalid options for %s: %s", c.Task.Action, strings.Join(unknown, ",")),
		Blame:   failure.Blame{Option: unknown[0], Known: names},
	}
}

// arg returns the first of these arguments that has a value.
func (c *Call) arg(names ...string) value.Value {
	for _, name := range names {
		if v := c.Args.At(name); v != nil {
			return v
		}
	}
	return nil
}

func (c *Call) flag(name string, fallback bool) (bool, error) {
	v := c.arg(name)
	if v == nil {
		return fallback, nil
	}
	b, ok := value.AsBool(v)
	if !ok {
		return false, refuseOption(name, "The value '%s' is not a valid boolean for %s", value.Str(v), name)
	}
	return b, nil
}

func isList(v value.Value) bool {
	_, ok := v.(*value.List)
	return ok
}
