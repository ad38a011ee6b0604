package task

import (
	"cmp"
	"context"
	"fmt"

	"github.com/wasible/wasible/host/internal/keyword"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

// resolveDelegate applies delegate_to.
func (c *Call) resolveDelegate(ctx context.Context) error {
	keywords := c.Keywords() // an error counts only if the task is not skipped
	c.delegate = keywords.Text("delegate_to")
	if c.delegate == "" {
		return cmp.Or(emptyDelegate(keywords), keywords.Err())
	}
	delegate := c.runner.options.Scopes.Host(c.delegate)
	variables, err := c.step.Vars.Scope(ctx, delegate)
	if err != nil {
		return err
	}
	c.Define(c.delegateLogin(delegate, variables))
	// Even the delegate's own variables see the original inventory_hostname.
	c.targetScope = variables.With(c.locals).With(vars.TrustedDict("inventory_hostname", c.host.Name))
	c.Define(value.NewDict("ansible_delegated_vars", c.targetScope.AsHost(c.delegate)))
	if c.delegate != c.host.Name {
		c.delegateLabel = c.delegate
		if address, _, _ := c.targetScope.Get("ansible_host"); address != nil && value.Str(address) != c.delegate {
			c.delegateLabel += "(" + value.Str(address) + ")"
		}
	}
	return nil
}

// emptyDelegate refuses a template that names no host, as the task would run in the wrong place.
func emptyDelegate(keywords *keyword.Reader) error {
	for written := range keywords.Task.Inherited("delegate_to") {
		if keywords.Value("delegate_to") == "" && vars.HasTemplate(written) {
			return diag.AtKeyword("delegate_to", fmt.Errorf("Empty hostname produced from delegate_to: \"%s\"", value.Str(written)))
		}
	}
	return nil
}

// delegateLogin says how the delegate is reached, under each name that the task's own host does not define.
func (c *Call) delegateLogin(delegate *scope.Host, variables *vars.Scope) *value.Dict {
	login := c.step.Vars.LoginVariables(delegate, variables)
	// A definition may be a template, which only the delegate's scope can render.
	variables = variables.Over(login.Clone())
	for _, key := range login.Keys() {
		name := value.Str(key)
		if _, own := c.targetScope.Definition(name); own {
			login.Delete(name)
		} else {
			login.Set(name, variables.Variable(name))
		}
	}
	return login
}
