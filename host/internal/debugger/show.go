package debugger

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/task"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/sdk/value"
)

var (
	assignment = regexp.MustCompile(`^(set +)?([\w.]+(?:\[[^\]]*\][\w.]*)*) *=([^=].*)$`)
	hostChoice = regexp.MustCompile(`^host +([^\s|]+)$`)
)

// perform carries out a command that has more to it than a word.
func (s *session) perform(ctx context.Context, line string) error {
	if m := hostChoice.FindStringSubmatch(line); m != nil {
		return s.turnTo(m[1])
	}
	c, err := s.call(ctx)
	if err != nil {
		return err
	}
	if m := assignment.FindStringSubmatch(line); m != nil {
		v, err := s.evaluate(c, m[3])
		if err != nil {
			return err
		}
		return s.change(c, m[2], &v, m[1] != "")
	}
	switch command, rest, _ := strings.Cut(line, " "); command {
	case "del":
		return s.change(c, strings.TrimSpace(rest), nil, false)
	case "p", "pprint":
		line = strings.TrimSpace(rest)
	}
	return s.show(c, line)
}

// call is the task as it would run now, with the variables of the item that failed.
func (s *session) call(ctx context.Context) (*task.Call, error) {
	c, err := s.step.NewCall(ctx, s.host, s.editsFor(s.host))
	if err == nil && s.result != nil {
		part := s.faultyPart()
		locals := part.LoopVars.Clone()
		if part.NoLog {
			locals = vars.MarkedSecret(locals).(*value.Dict)
		}
		c.Define(locals)
	}
	return c, err
}

func (s *session) show(c *task.Call, expression string) error {
	switch expression {
	case "":
		return errors.New("p needs an expression")
	case "task":
		s.say("TASK: " + s.step.Banner.Name)
		return nil
	case "host":
		s.say(s.host.Name)
		return nil
	case "task_vars": // to render them all would run every lookup in them
		expression = "task_vars.keys() | sort"
	}
	found, err := s.evaluate(c, expression)
	if err != nil {
		return err
	}
	secrets := s.debugger.parts.Secrets
	shown := secrets.Value(found.Value)
	if _, isText := shown.(string); found.Marks&value.Secret != 0 && !secrets.IsPlain(found.Value) && (isText || value.Equal(shown, found.Value)) {
		shown = redact.Mask // what was made from a secret cannot be told from the text
	}
	text, err := s.debugger.parts.Templates.Renderer.NewScope([]*value.Dict{vars.TrustedDict("v", shown)}, c.Scope().Caller).Expression("v | pprint")
	if err == nil {
		s.say(value.Str(text))
	}
	return err
}

// evaluate gives an expression the prompt's own names, which the variables' definitions do not see.
func (s *session) evaluate(c *task.Call, expression string) (vars.Rendered, error) {
	variables := &value.Dict{}
	for _, name := range c.Scope().Names() {
		variables.Set(name, c.Scope().Variable(name))
	}
	own := value.NewDict("host", vars.Trusted(s.host.Name), "task_vars", c.Scope().AsView())
	own.Set("task", vars.Lazy(func(e *vars.Evaluation) value.Value {
		e.Read(0)
		c.RenderWhatCanBe()
		task := c.Describe()
		task.Set("args", c.ShownArguments())
		if c.IsNoLog() {
			return value.NewDict("name", task.At("name"), "action", task.At("action"), "args", task.At("args"))
		}
		return task
	}))
	if s.result != nil {
		own.Set("result", vars.Rendered{Value: resultView{s.result.Shown()}})
	}
	templates := s.debugger.parts.Templates
	scope := templates.Renderer.NewScope([]*value.Dict{own, variables, templates.Functions}, c.Scope().Caller)
	found, err := scope.Evaluate(func(e *vars.Evaluation) (value.Value, error) { return templates.Renderer.Jinja.Eval(expression, e) })
	if err == nil {
		return found, nil
	}
	if found.Marks&value.Secret != 0 && !errors.As(err, new(value.Undefined)) {
		return found, errors.New("that fails, for a reason that may quote a secret")
	}
	lines := append([]string{err.Error()}, s.debugger.parts.Explainer.Causes(c.Scope(), err, c.IsNoLog())...)
	return found, errors.New(strings.Join(lines, "\n"))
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
