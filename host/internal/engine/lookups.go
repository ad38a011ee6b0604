package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/wasible/wasible/host/internal/lookup"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// caller is the task and host for which a scope is rendered. Either may be nil.
type caller struct {
	*Engine
	ctx  context.Context //nolint:containedctx // templates call back with no context of their own
	task *playbook.Task
	host *host
	// readsNoLog is set while the task's no_log is rendered for a lookup, since that may run a lookup too.
	readsNoLog bool
}

func callerOf(scope *vars.Scope) *caller {
	c, _ := scope.Caller.(*caller)
	return c
}

func taskSearchPath(task *playbook.Task) searchpath.Path {
	if task == nil {
		return searchpath.Path{Base: "."}
	}
	return searchpath.Path{Dirs: task.SearchPath(), Base: task.Play.Dir}
}

func templateFunctions() *value.Dict {
	query := vars.Function(func(e *vars.Evaluation, args []value.Value, kwargs *value.Dict) (value.Value, error) {
		kwargs = kwargs.Clone()
		kwargs.Set("wantlist", true)
		return callLookup(e, args, kwargs)
	})
	return value.NewDict("lookup", vars.Function(callLookup), "query", query, "q", query)
}

// callLookup is the lookup function of templates.
func callLookup(e *vars.Evaluation, args []value.Value, kwargs *value.Dict) (value.Value, error) {
	if len(args) == 0 {
		return nil, errors.New("lookup() needs the name of a lookup plugin")
	}
	options := kwargs.Clone()
	wantList, _ := options.Delete("wantlist")
	onError, _ := options.Delete("errors")
	options.Delete("allow_unsafe")
	context := &lookupContext{caller: callerOf(e.Scope), evaluation: e}
	name := value.Str(args[0])
	run, err := context.find(name)
	if err != nil {
		return nil, err
	}
	items, err := run(context, args[1:], options)
	switch {
	case errors.As(err, new(value.Undefined)):
		return nil, err
	case err != nil && onError != "warn" && onError != "ignore":
		return nil, fmt.Errorf("the lookup plugin '%s' failed: %w", name, err)
	case err != nil:
		if onError == "warn" {
			context.warn(fmt.Sprintf("Lookup '%s' failed but the error is being ignored: %s", name, context.unlessNoLog(err.Error())))
		}
		if items = nil; !value.Truthy(wantList) {
			return nil, nil
		}
	}
	if value.Truthy(wantList) || len(items) == 0 {
		return value.NewList(items...), nil
	}
	return joinItems(items), nil
}

// joinItems joins strings with commas. Anything else stays as it is.
func joinItems(items []value.Value) value.Value {
	if len(items) == 1 {
		return items[0]
	}
	texts := make([]string, len(items))
	for i, item := range items {
		var ok bool
		if texts[i], ok = value.AsString(item); !ok {
			return value.NewList(items...)
		}
	}
	return strings.Join(texts, ",")
}

// lookupItems runs the lookup of a with_ keyword.
func (c *call) lookupItems(context.Context) (loopItems, error) {
	name := c.task.LoopWith
	render := c.scope.Render
	keepsItems := (fqcn.Short(name) == "items" || fqcn.Short(name) == "list") && isListValue(c.task.Own("loop"))
	if keepsItems {
		render = c.scope.RenderDefinition
	} else if fqcn.Short(name) == "first_found" {
		render = c.scope.RenderEach
	}
	rendered, err := render(c.task.Own("loop"))
	if err != nil {
		return loopItems{}, err
	}
	terms, err := lookup.LoopTerms(name, rendered.Value)
	if err != nil {
		return loopItems{}, err
	}
	var items []value.Value
	ran, err := c.scope.Evaluate(func(e *vars.Evaluation) (value.Value, error) {
		context := &lookupContext{caller: callerOf(c.scope), evaluation: e, loopAction: c.task.Action}
		run, err := context.find(name)
		if err == nil {
			items, err = run(context, terms, &value.Dict{})
		}
		return nil, err
	})
	var plain value.Value = value.NewList(items...)
	if keepsItems {
		plain, _ = value.Strip(plain)
	}
	return loopItems{playbook.Listed(plain), rendered.Marks.Join(ran.Marks), items}, err
}

// lookupContext is what a built-in lookup sees.
type lookupContext struct {
	*caller
	evaluation *vars.Evaluation
	loopAction string
}

// find also marks the evaluation: what a lookup gives is never trusted, and never remembered.
func (c *lookupContext) find(name string) (lookup.Func, error) {
	c.evaluation.Read(0)
	c.evaluation.Volatile()
	plugin, err := c.findFunction(protocol.KindLookup, name)
	if plugin != nil {
		return func(_ lookup.Context, terms []value.Value, options *value.Dict) ([]value.Value, error) {
			v, err := plugin(c.evaluation, terms, options)
			return playbook.Listed(v), err
		}, nil
	}
	if builtin, ok := lookup.Find(name); ok || err != nil {
		return builtin, err
	}
	return nil, fmt.Errorf("lookup plugin (%s) not found", name)
}

func (c *lookupContext) Context() context.Context    { return c.ctx }
func (c *lookupContext) VarNames() []string          { return c.evaluation.Scope.Names() }
func (c *lookupContext) SearchPath() searchpath.Path { return taskSearchPath(c.task) }
func (c *lookupContext) LoopAction() string          { return c.loopAction }
func (c *lookupContext) Warn(text string)            { c.warn(c.unlessNoLog(text)) }

func (c *lookupContext) unlessNoLog(text string) string {
	if c.isNoLog() {
		return "(a lookup's message is hidden by no_log)"
	}
	return text
}

func (c *lookupContext) isNoLog() bool {
	fallback := c.config.Bool("DEFAULT_NO_LOG")
	if c.task == nil || c.readsNoLog {
		return fallback || c.readsNoLog
	}
	reader, scope := *c.caller, c.evaluation.Scope.Detached()
	reader.readsNoLog, scope.Caller = true, &reader
	noLog, err := (&settings{of: c.task, scope: scope}).flagOr("no_log", fallback)
	return noLog || err != nil
}

func (c *lookupContext) Stderr() io.WriteCloser {
	if c.isNoLog() {
		return c.secrets.set.Writer(io.Discard)
	}
	return c.secrets.set.Writer(os.Stderr)
}

func (c *lookupContext) Secret(text string) {
	c.evaluation.Read(value.Secret)
	c.secrets.add(text)
}

func (c *lookupContext) Var(name string) (value.Value, bool, error) { return c.evaluation.Get(name) }

func (c *lookupContext) Hosts(pattern string) ([]string, error) {
	if c.inventory == nil {
		return nil, errors.New("the inventory is still being read")
	}
	return c.inventory.SelectUnlimited(pattern)
}

func (c *lookupContext) ReadFile(path string) ([]byte, error) {
	data, secret, err := c.files.ReadFile(path)
	if secret {
		c.evaluation.Read(value.Secret)
	}
	return data, err
}

func (c *lookupContext) Setting(name string) (value.Value, string, bool) {
	v, known := c.config.Lookup(name)
	if !known {
		return nil, "", false
	}
	return v, c.config.Origin(name), true
}

func (c *lookupContext) Filter(name string, args []value.Value, options *value.Dict) (value.Value, error) {
	return applyFilter(c.evaluation.Scope, name, args, options)
}
