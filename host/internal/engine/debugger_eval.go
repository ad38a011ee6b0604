package engine

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

var (
	assignment = regexp.MustCompile(`^(set +)?([\w.]+(?:\[[^\]]*\][\w.]*)*) *=([^=].*)$`)
	hostChoice = regexp.MustCompile(`^host +([^\s|]+)$`)
)

// perform carries out a command that has more to it than a word.
func (p *debugPrompt) perform(ctx context.Context, line string) error {
	if m := hostChoice.FindStringSubmatch(line); m != nil {
		return p.turnTo(m[1])
	}
	c, err := p.call(ctx)
	if err != nil {
		return err
	}
	if m := assignment.FindStringSubmatch(line); m != nil {
		v, err := p.evaluate(c, m[3])
		if err != nil {
			return err
		}
		return p.change(c, m[2], &v, m[1] != "")
	}
	switch command, rest, _ := strings.Cut(line, " "); command {
	case "del":
		return p.change(c, strings.TrimSpace(rest), nil, false)
	case "p", "pprint":
		line = strings.TrimSpace(rest)
	}
	return p.show(c, line)
}

// call is the task as it would run now, with the variables of the item that failed.
func (p *debugPrompt) call(ctx context.Context) (*call, error) {
	c, err := p.newCall(ctx, p.host, edits{args: p.args, vars: p.vars[p.host]})
	if err == nil && p.result != nil {
		part := p.faultyPart()
		locals := part.loopVars.Clone()
		for name, v := range part.loopVars.All() {
			if part.noLog {
				v, _ = value.Transform(v, markSecret)
				locals.Set(name, v)
			}
		}
		c.scope = c.scope.With(locals)
	}
	return c, err
}

func (p *debugPrompt) show(c *call, expression string) error {
	switch expression {
	case "":
		return errors.New("p needs an expression")
	case "task":
		p.say("TASK: " + p.banner.Name)
		return nil
	case "host":
		p.say(p.host.name)
		return nil
	case "task_vars": // to render them all would run every lookup in them
		expression = "task_vars.keys() | sort"
	}
	found, err := p.evaluate(c, expression)
	if err != nil {
		return err
	}
	shown := p.secrets.set.Value(found.Value)
	if _, isText := shown.(string); found.Marks&value.Secret != 0 && (isText || value.Equal(shown, found.Value)) {
		shown = masked // what was made from a secret cannot be told from the text
	}
	text, err := p.renderer.NewScope([]*value.Dict{settle("v", shown)}, c.scope.Caller).Expression("v | pprint")
	if err == nil {
		p.say(value.Str(text))
	}
	return err
}

// evaluate gives an expression the prompt's own names, which the variables' definitions do not see.
func (p *debugPrompt) evaluate(c *call, expression string) (vars.Settled, error) {
	variables := &value.Dict{}
	for _, name := range c.scope.Names() {
		variables.Set(name, c.scope.Variable(name))
	}
	own := value.NewDict("host", vars.Trusted(p.host.name), "task_vars", c.scope.AsView())
	own.Set("task", vars.Lazy(func(e *vars.Evaluation) value.Value {
		e.Read(0)
		c.renderWhatCanBe()
		task := c.describeTask(&outcome{})
		task.Set("args", c.shownArguments())
		if c.isNoLog() {
			return value.NewDict("name", task.At("name"), "action", task.At("action"), "args", task.At("args"))
		}
		return task
	}))
	if p.result != nil {
		own.Set("result", vars.Settled{Value: resultView{p.result.shown()}})
	}
	scope := p.renderer.NewScope([]*value.Dict{own, variables, p.functions}, c.scope.Caller)
	found, err := scope.Evaluate(func(e *vars.Evaluation) (value.Value, error) { return p.renderer.Jinja.Eval(expression, e) })
	if err == nil {
		return found, nil
	}
	if found.Marks&value.Secret != 0 && !errors.As(err, new(value.Undefined)) {
		return found, errors.New("that fails, for a reason that may quote a secret")
	}
	trail, lines := c.scope.Trail(err), []string{err.Error()}
	if !c.isNoLog() {
		lines = append(lines, p.explainer().describeLinks(nil, trail, 1)...)
	}
	return found, errors.New(strings.Join(append(lines, advise(c.scope, trail)...), "\n"))
}

// renderWhatCanBe leaves the arguments as written that cannot be rendered.
func (c *call) renderWhatCanBe() {
	if c.renderArguments() == nil {
		return
	}
	if c.args == nil {
		c.args, c.argMarks = &value.Dict{}, map[string]value.Marks{}
	}
	for key, written := range c.task.Args.All() {
		if name := value.Str(key); !c.args.Has(name) && c.renderArgument(name, written) != nil {
			plain, marks := showableValue(written)
			c.args.Set(name, plain)
			c.argMarks[name] = marks
		}
	}
}

func showableValue(v value.Value) (value.Value, value.Marks) {
	plain, marks := showable(value.NewDict("", v))
	return plain.(*value.Dict).At(""), marks //nolint:forcetypeassert // it keeps the shape
}

// resultView is a result, which Ansible's debugger calls result._result.
type resultView struct{ data *value.Dict }

func (r resultView) Keys() (keys []string) {
	for key := range r.data.All() {
		keys = append(keys, value.Str(key))
	}
	return keys
}

func (r resultView) Lookup(key string) (value.Value, bool, error) {
	if key == "_result" {
		return r.data, true, nil
	}
	v, found := r.data.Get(key)
	return v, found, nil
}

// change sets an argument, a variable or a part of one. A nil v deletes it.
func (p *debugPrompt) change(c *call, target string, v *vars.Settled, lasting bool) error {
	path, err := vars.ParsePath(target)
	if err != nil {
		return err
	}
	switch {
	case lasting:
		return p.changeVariable(c, path, v, true)
	case len(path) > 2 && path[0] == "task" && path[1] == "args":
		return p.changeArgument(c, path[2:], v)
	case len(path) > 2 && path[0] == "task" && path[1] == "vars":
		return p.changeVariable(c, path[2:], v, false)
	case len(path) > 1 && path[0] == "task_vars":
		return p.changeVariable(c, path[1:], v, false)
	}
	return fmt.Errorf("%s cannot be changed; use task.args['NAME'], task_vars['NAME'] or set NAME", target)
}

func (p *debugPrompt) changeArgument(c *call, path vars.Path, v *vars.Settled) error {
	name := value.Str(path[0])
	if v == nil || len(path) > 1 {
		if c.renderWhatCanBe(); !c.args.Has(name) {
			return fmt.Errorf("the task has no argument '%s'", name)
		}
	}
	var written value.Value = value.Omit // which drops a module default too
	if len(path) > 1 {
		// What is written out stays a template, so that each host and item still has its own value.
		current := c.task.Args.At(name)
		if _, isDict := current.(*value.Dict); !isDict && !isListValue(current) {
			current = value.Mark(c.args.At(name), c.argMarks[name])
		}
		var err error
		if written, err = withPart(current, path[1:], v); err != nil {
			return err
		}
	} else if v != nil {
		written = vars.Marked(v.Value, v.Marks)
	}
	p.args = c.task.Args.Clone()
	p.args.SetAt(name, written, c.task.Args.KeyPos(name))
	return nil
}

func (p *debugPrompt) changeVariable(c *call, path vars.Path, v *vars.Settled, lasting bool) error {
	name := value.Str(path[0])
	if !playbook.IsVariableName(name) {
		return fmt.Errorf("'%s' is not a valid variable name", name)
	}
	var written value.Value = vars.Settled{Value: value.Undefined{Message: "'" + name + "' is undefined"}}
	if len(path) > 1 {
		current, err := c.scope.Render(value.Text{S: "{{ " + name + " }}", Marks: value.Trusted})
		if err == nil {
			written, err = withPart(value.Mark(current.Value, current.Marks), path[1:], v)
		}
		if err != nil {
			return err
		}
	} else if v != nil {
		written = definition(*v)
	}
	if p.vars[p.host] = without(p.vars[p.host], name).Clone(); lasting {
		p.debugger.assign(p.host, name, written)
	} else {
		p.vars[p.host].Set(name, written)
	}
	return nil
}

// withPart returns a copy of whole in which what path leads to is v, or is gone if v is nil.
func withPart(whole value.Value, path vars.Path, v *vars.Settled) (part value.Value, err error) {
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
			return without(d, value.Str(path[0])), nil
		}
		d = d.Clone()
		d.Set(path[0], part)
		return d, nil
	}
	items, _ := value.AsSlice(whole)
	index, _ := path[0].(int64)
	items = slices.Clone(items)
	if items[index] = part; deletes {
		items = slices.Delete(items, int(index), int(index)+1)
	}
	return value.NewList(items...), nil
}
