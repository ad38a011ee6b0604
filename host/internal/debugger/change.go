package debugger

import (
	"fmt"
	"slices"

	"github.com/wasible/wasible/host/internal/reshape"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/task"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// change sets an argument, a variable or a part of one. A nil v deletes it.
func (s *session) change(c *task.Call, target string, v *vars.Rendered, wholeRun bool) error {
	path, err := vars.ParsePath(target)
	if err != nil {
		return err
	}
	switch {
	case wholeRun:
		return s.changeVariable(c, path, v, true)
	case len(path) > 2 && path[0] == "task" && path[1] == "args":
		return s.changeArgument(c, path[2:], v)
	case len(path) > 2 && path[0] == "task" && path[1] == "vars":
		return s.changeVariable(c, path[2:], v, false)
	case len(path) > 1 && path[0] == "task_vars":
		return s.changeVariable(c, path[1:], v, false)
	}
	return fmt.Errorf("%s cannot be changed; use task.args['NAME'], task_vars['NAME'] or set NAME", target)
}

func (s *session) changeArgument(c *task.Call, path vars.Path, v *vars.Rendered) error {
	name := value.Str(path[0])
	if v == nil || len(path) > 1 {
		c.RenderWhatCanBe()
		if args, _ := c.Arguments(); !args.Has(name) {
			return fmt.Errorf("the task has no argument '%s'", name)
		}
	}
	var written value.Value = value.Omit // which drops a module default too
	if len(path) > 1 {
		// What is written out stays a template, so that each host and item still has its own value.
		current := c.Source().Args.At(name)
		switch current.(type) {
		case *value.Dict, *value.List:
		default:
			args, marks := c.Arguments()
			current = value.Mark(args.At(name), marks[name])
		}
		var err error
		if written, err = withPart(current, path[1:], v); err != nil {
			return err
		}
	} else if v != nil {
		written = vars.Marked(v.Value, v.Marks)
	}
	s.args = c.Source().Args.Clone()
	s.args.SetAt(name, written, c.Source().Args.KeyPos(name))
	return nil
}

func (s *session) changeVariable(c *task.Call, path vars.Path, v *vars.Rendered, wholeRun bool) error {
	name := value.Str(path[0])
	if !playbook.IsVariableName(name) {
		return fmt.Errorf("'%s' is not a valid variable name", name)
	}
	var written value.Value = vars.Rendered{Value: value.Undefined{Message: "'" + name + "' is undefined"}}
	if len(path) > 1 {
		current, err := c.Scope().Render(value.Text{S: "{{ " + name + " }}", Marks: value.Trusted})
		if err == nil {
			written, err = withPart(value.Mark(current.Value, current.Marks), path[1:], v)
		}
		if err != nil {
			return err
		}
	} else if v != nil {
		written = c.Scope().Kept(*v)
	}
	s.vars[s.host] = s.vars[s.host].Clone()
	if wholeRun {
		s.vars[s.host].Delete(name)
		s.debugger.parts.Scopes.Define(s.host, scope.Overrides, value.NewDict(name, written))
	} else {
		s.vars[s.host].Set(name, written)
	}
	return nil
}

// withPart returns a copy of whole in which what path leads to is v, or is gone if v is nil.
func withPart(whole value.Value, path vars.Path, v *vars.Rendered) (part value.Value, err error) {
	if len(path) == 0 {
		if v == nil {
			return nil, nil
		}
		return vars.Marked(v.Value, v.Marks), nil
	}
	current, found := path[:1].In(whole)
	d, isDict := whole.(*value.Dict)
	if !found && (!isDict || len(path) > 1 || v == nil) {
		return nil, fmt.Errorf("there is no %s in that %s", value.Repr(path[0]), value.TypeName(whole))
	}
	if part, err = withPart(current, path[1:], v); err != nil {
		return nil, err
	}
	deletes := v == nil && len(path) == 1
	if isDict {
		if deletes {
			return reshape.Without(d, value.Str(path[0])), nil
		}
		d = d.Clone()
		d.Set(path[0], part)
		return d, nil
	}
	items, _ := value.AsSlice(whole)
	index, _ := path[0].(int64)
	items = slices.Clone(items)
	items[index] = part
	if deletes {
		items = slices.Delete(items, int(index), int(index)+1)
	}
	return value.NewList(items...), nil
}
