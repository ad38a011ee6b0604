package templating

import (
	"context"
	"errors"
	"fmt"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/lookup"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/sdk/value"
)

// Controller implements catalog.Controller, for one call of a plugin.
type Controller struct {
	templates  *Templates
	evaluation *vars.Evaluation
	failure    error

	connectionWords map[string]bool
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
	read, err := c.evaluation.Scope.Evaluate(func(e *vars.Evaluation) (v value.Value, err error) {
		if host != "" {
			v, found, err = hostVar(e, host, name)
			return v, err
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
