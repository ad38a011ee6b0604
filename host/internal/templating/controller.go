package templating

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/lookup"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/value"
)

// Controller implements catalog.Controller, for one call of a plugin.
type Controller struct {
	templates  *Templates
	evaluation *vars.Evaluation
	failure    error
	template   *jinja.Context // for a filter or test that sees what its template has set

	connectionWords map[string]bool
	sources         *sources
}

// Controller returns one that answers from an evaluation's scope.
func (t *Templates) Controller(e *vars.Evaluation) *Controller {
	return &Controller{templates: t, evaluation: e}
}

// Failure is the error of the plugin's last request, if that failed. The plugin itself gets only its words.
func (c *Controller) Failure() error { return c.failure }

// FindFile looks where the task's files are.
func (c *Controller) FindFile(folder, name string) (path string, err error) {
	path, c.failure = c.evaluation.Scope.Caller.Task.Files().Find(folder, name)
	return path, c.failure
}

// ReadFile decrypts a vault.
func (c *Controller) ReadFile(path string) (data []byte, err error) {
	data, _, c.failure = c.templates.options.Files.ReadFile(path)
	return data, c.failure
}

// Render renders a template file with the task's variables.
func (c *Controller) Render(_ context.Context, template catalog.Template) ([]byte, error) {
	rendered, err := c.templates.renderFile(c.evaluation.Scope, file{
		name: template.Name, path: template.Path, syntax: template.Syntax,
		extra: value.NewDict("template_destpath", vars.Rendered{Value: template.Dest}),
	})
	c.failure = err
	if errors.As(err, new(value.Undefined)) {
		err = fmt.Errorf("AnsibleUndefinedVariable: %w", err)
	}
	if err != nil {
		return nil, err
	}
	return lookup.Encode(value.Str(rendered.Value), template.Encoding)
}

// Var returns a variable of the task, or of another host.
func (c *Controller) Var(host, name string) (_ value.Value, found bool, _ error) {
	if c.template != nil && host == "" {
		if v, found, err := c.template.Local(name); found || c.template.IsIsolated() {
			c.failure = err
			return v, found, err
		}
	}
	read, err := c.evaluation.Scope.Evaluate(func(e *vars.Evaluation) (v value.Value, err error) {
		if host != "" {
			v, found, err = hostVar(e, host, name)
			return v, err
		}
		if c.isFunction(name) {
			return nil, nil
		}
		v, found, err = e.Get(name)
		if setting, given := c.templates.options.Connections.Given(name); given && !found {
			v, found = setting, true
		}
		return v, err
	})
	c.failure = err
	c.evaluation.Read(read.Marks)
	if read.Marks&value.Secret != 0 {
		c.templates.options.Secrets.AddValue(read.Value)
	}
	return read.Value, found, err
}

// isFunction tells lookup and its kin, which a scope holds too, from variables.
func (c *Controller) isFunction(name string) bool {
	definition, _ := c.evaluation.Scope.Definition(name)
	_, is := definition.(vars.Function)
	return is
}

func hostVar(e *vars.Evaluation, host, name string) (v value.Value, found bool, err error) {
	v, found, err = e.Lookup("hostvars")
	for _, key := range []string{host, name} {
		view, ok := v.(value.Mapping)
		if !ok {
			return nil, found, err
		}
		v, found, err = view.Lookup(key)
	}
	if err == nil {
		v, err = jinja.Plain(v)
	}
	return v, found, err
}

// VarNames lists the task's variables, or another host's.
func (c *Controller) VarNames(host string) (names []string, found bool) {
	if host == "" {
		return c.ownNames(), true
	}
	hostvars, _, _ := c.evaluation.Scope.Evaluation().Lookup("hostvars")
	if all, ok := hostvars.(value.Mapping); ok {
		one, _, _ := all.Lookup(host)
		if view, ok := one.(value.Mapping); ok {
			return c.evaluation.ReadNames(view.Keys()...), true
		}
	}
	return nil, false
}

func (c *Controller) ownNames() []string {
	var locals []string
	if c.template != nil {
		if locals = c.template.Locals(); c.template.IsIsolated() {
			return locals
		}
	}
	names := slices.DeleteFunc(slices.Clone(c.evaluation.ReadNames(c.evaluation.Scope.Names()...)), func(name string) bool { return c.isFunction(name) || slices.Contains(locals, name) })
	return append(names, locals...)
}

// LoadFile reads a file of data. If it or any of it is a vault, what the plugin makes of it is secret.
func (c *Controller) LoadFile(path string) (value.Value, error) {
	v, err := c.LoadMarked(path)
	plain, _ := value.Strip(v)
	return plain, err
}

// LoadMarked is LoadFile with the marks of its text.
func (c *Controller) LoadMarked(path string) (value.Value, error) {
	files := c.templates.options.Files
	data, secret, err := files.ReadSource(path)
	var v value.Value
	if err == nil {
		v, err = yaml.Load(data, path, datafile.Marks(secret))
	}
	if err == nil {
		v, err = value.Transform(v, func(leaf value.Value) (value.Value, error) {
			if vaulted, is := leaf.(yaml.Vaulted); is {
				secret = true
				text, err := files.Open(vaulted)
				return value.Text{S: text, Marks: datafile.Marks(true)}, err
			}
			return leaf, nil
		})
	}
	if c.failure = err; secret {
		c.evaluation.Read(value.Secret)
	}
	return v, err
}

// SearchPath is empty outside a task.
func (c *Controller) SearchPath() []string {
	if task := c.evaluation.Scope.Caller.Task; task != nil {
		return append(task.SearchPath(), task.Play.Dir)
	}
	return nil
}

// Lookup runs any lookup.
func (c *Controller) Lookup(name string, terms []value.Value, options *value.Dict) (v value.Value, err error) {
	v, c.failure = c.templates.query(c.evaluation, append([]value.Value{name}, terms...), options)
	return v, c.failure
}

// Opened notes that the plugin has read a file, which may be another's work or hold a password.
func (c *Controller) Opened(path string) { c.templates.noteOpened(c.evaluation, path) }

func (t *Templates) noteOpened(e *vars.Evaluation, path string) {
	if opened := e.Scope.Caller.Opened; opened != nil {
		opened(path)
	}
	if t.options.Files.CheckTrusted(path) != nil {
		e.ReadFromPlugin()
	}
}
