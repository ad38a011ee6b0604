package templating

import (
	"context"
	"errors"
	"io"

	"github.com/wasible/wasible/host/internal/keyword"
	"github.com/wasible/wasible/host/internal/lookup"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/generation"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/sdk/value"
)

// lookupContext implements lookup.Context.
type lookupContext struct {
	templates  *Templates
	evaluation *vars.Evaluation
	loopAction string
}

func (c *lookupContext) caller() *vars.Caller { return c.evaluation.Scope.Caller }

func (c *lookupContext) Context() context.Context    { return c.caller().Context }
func (c *lookupContext) VarNames() []string          { return c.evaluation.Scope.Names() }
func (c *lookupContext) SearchPath() searchpath.Path { return c.caller().Task.Files() }
func (c *lookupContext) Rules() *generation.Rules    { return c.evaluation.Scope.Rules() }
func (c *lookupContext) LoopAction() string          { return c.loopAction }
func (c *lookupContext) Warn(text string)            { c.templates.options.Warn(c.unlessNoLog(text)) }

func (c *lookupContext) ReadNames(names ...string) { c.evaluation.ReadNames(names...) }

func (c *lookupContext) Var(name string) (value.Value, bool, error) {
	if !c.templates.options.Rules.LazyContainers || c.loopAction != "" {
		return c.evaluation.Get(name)
	}
	v, found, err := c.evaluation.Lookup(name) // the template may use only a part
	if undefined, is := v.(value.Undefined); is {
		return nil, true, undefined
	}
	return jinja.Settled(v), found, err
}

func (c *lookupContext) unlessNoLog(text string) string {
	if c.isNoLog() {
		return "(a lookup's message is hidden by no_log)"
	}
	return text
}

func (c *lookupContext) isNoLog() bool {
	caller := *c.caller()
	if caller.Task == nil || caller.ReadsNoLog {
		return c.templates.noLog || caller.ReadsNoLog
	}
	keywords := keyword.Reader{Task: caller.Task, Scope: c.evaluation.Scope.Detached()}
	caller.ReadsNoLog, keywords.Scope.Caller = true, &caller
	return keywords.NoLog(c.templates.noLog)
}

func (c *lookupContext) Stderr() io.WriteCloser {
	if c.templates.options.Stderr == nil || c.isNoLog() {
		return c.templates.options.Secrets.Writer(io.Discard)
	}
	return c.templates.options.Secrets.Writer(c.templates.options.Stderr)
}

func (c *lookupContext) Secret(text string) {
	c.evaluation.Read(value.Secret)
	c.templates.options.Secrets.Add(text)
}

func (c *lookupContext) Hosts(pattern string) ([]string, error) {
	if c.caller().Inventory == nil {
		return nil, errors.New("the inventory is still being read")
	}
	return c.caller().Inventory.SelectUnlimited(pattern)
}

func (c *lookupContext) ReadFile(path string) ([]byte, error) {
	c.templates.noteOpened(c.evaluation, path)
	return c.templates.readFile(c.evaluation, path)
}

func (c *lookupContext) Setting(name string) (value.Value, string, bool) {
	settings := c.templates.options.Config
	v, known := settings.Lookup(name)
	if !known {
		return nil, "", false
	}
	return v, settings.Origin(name), true
}

func (c *lookupContext) Filter(name string, args []value.Value, options *value.Dict) (value.Value, error) {
	return c.evaluation.Scope.ApplyFilter(name, args, options)
}

func (c *lookupContext) RenderFile(path string, how lookup.Template) (value.Value, error) {
	f := file{name: how.Name, path: path, extra: &value.Dict{}, forLookup: true, typed: how.ConvertData, syntax: jinja.FileOptions{
		VariableStart: how.VariableStart, VariableEnd: how.VariableEnd, CommentStart: how.CommentStart, CommentEnd: how.CommentEnd,
	}}
	for name, v := range how.Vars.All() {
		f.extra.Set(name, vars.Rendered{Value: v})
	}
	f.syntax.NoTrimBlocks = !how.TrimBlocks
	if c.templates.options.Rules.KeepsTypes {
		f.typed = true
	} else if c.templates.Renderer.Jinja.Native {
		f.typed = how.Native
	}
	rendered, err := c.templates.renderFile(c.evaluation.Scope, f)
	c.evaluation.Read(rendered.Marks)
	return rendered.Value, err
}
