package engine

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

// controller is what a plugin may ask of the play, once the gate has let it through.
type controller struct {
	*caller
	evaluation *vars.Evaluation
}

func (c controller) FindFile(folder, name string) (string, error) {
	return taskSearchPath(c.task).Find(folder, name)
}

func (c controller) ReadFile(path string) ([]byte, error) {
	data, _, err := c.files.ReadFile(path)
	return data, err
}

func (c controller) Render(_ context.Context, template catalog.Template) ([]byte, error) {
	extra := value.NewDict("template_destpath", vars.Settled{Value: template.Dest})
	rendered, err := c.renderFile(c.evaluation.Scope, template.Path, extra, template.Syntax, templateUse{})
	if errors.As(err, new(value.Undefined)) {
		err = fmt.Errorf("AnsibleUndefinedVariable: %w", err)
	}
	if err != nil {
		return nil, err
	}
	return lookup.Encode(value.Str(rendered.Value), template.Encoding)
}

func (c controller) Var(host, name string) (value.Value, bool, error) {
	found := false
	read, err := c.evaluation.Scope.Evaluate(func(e *vars.Evaluation) (v value.Value, err error) {
		if host == "" {
			v, found, err = e.Get(name)
			if setting, given := c.connections.Given(name); given && !found {
				v, found = setting, true
			}
			return v, err
		}
		v, found, err = e.Lookup("hostvars")
		for _, key := range []string{host, name} {
			view, ok := v.(value.Mapping)
			if !ok {
				return nil, err
			}
			v, found, err = view.Lookup(key)
		}
		if err != nil {
			return nil, err
		}
		return jinja.Plain(v)
	})
	c.evaluation.Read(read.Marks)
	if read.Marks&value.Secret != 0 {
		c.secrets.addAll(read.Value)
	}
	return read.Value, found, err
}
