package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// loginVariables are what templates see of the connection where no variable
// says: each variable's other name, then the keyword, then the default.
func (st *step) loginVariables(h *host, scope *vars.Scope) *value.Dict {
	st.secrets.addPasswords(st.play, h, scope)
	d := settle(st.connections.ShownConstants()...)
	for _, v := range st.connections.Shown(h.name) {
		definition, found := firstDefinition(scope, v.Names)
		for written := range st.task.Inherited(v.Keyword) {
			// A keyword that is a template could be defined by this very variable.
			if !found && !vars.HasTemplate(written) {
				definition, found = written, true
			}
		}
		if !found && v.Fallback != "" {
			definition, found = vars.Trusted(v.Fallback), true
		}
		if found {
			for _, name := range slices.Backward(v.Names) {
				d.Set(name, definition)
			}
		}
	}
	return d
}

func firstDefinition(scope *vars.Scope, names []string) (value.Value, bool) {
	for _, name := range names {
		if definition, found := scope.Definition(name); found {
			return definition, true
		}
	}
	return nil, false
}

// delegateVariables are how the delegate is reached, under each name that the task's own host does not define.
func (c *call) delegateVariables(delegate *vars.Scope) *value.Dict {
	login := c.loginVariables(c.Engine.host(c.delegate), delegate)
	// A definition may be a template, which only the delegate's scope can render.
	delegate = delegate.Over(login.Clone())
	for _, key := range login.Keys() {
		name := value.Str(key)
		if _, own := c.where.Definition(name); own {
			login.Delete(name)
		} else {
			login.Set(name, delegate.Variable(name))
		}
	}
	return login
}

// connectionSource is what the task says about reaching its host, or its delegate.
func (c *call) connectionSource() connvars.Source {
	return connvars.Source{
		Host: cmp.Or(c.delegate, c.host.name), PlayDir: c.play.Dir, Keyword: c.inherited,
		Var: func(name string) (value.Value, error) {
			v, _, err := c.where.Get(name)
			if isOmit(v) {
				v = nil
			}
			return v, err
		},
	}
}

func (c *call) targetVar(name string) (string, error) {
	return c.connections.TargetVar(c.connectionSource(), name)
}

// destination is all that a module needs to reach its host. From here on, its passwords are masked.
func (c *call) destination() (target.Endpoint, target.Become, map[string]string, error) {
	endpoint, become, err := c.connection()
	c.secrets.add(endpoint.Password, become.Password)
	if err != nil {
		return endpoint, become, nil, err
	}
	env, err := c.environment()
	return endpoint, become, env, err
}

// connection says where and as whom the task runs.
func (c *call) connection() (target.Endpoint, target.Become, error) {
	endpoint, become, err := c.connections.Resolve(c.connectionSource())
	return endpoint, become, cmp.Or(c.err, err)
}

func isUndefined(v value.Value) bool {
	_, ok := v.(value.Undefined)
	return ok
}

// environment joins the environment keywords, from the play inwards.
func (c *call) environment() (map[string]string, error) {
	env := map[string]string{}
	for _, written := range c.task.Gathered("environment") {
		render := c.scope.Render
		if c.traits().GathersFacts {
			render = c.scope.RenderEach // it may use the very facts that are to be gathered
		}
		rendered, err := render(written)
		if err != nil {
			return nil, fmt.Errorf("The field 'environment' has an invalid value: %w", err)
		}
		for _, part := range playbook.Listed(withoutOmitted(rendered.Value)) {
			variables, ok := part.(*value.Dict)
			if !ok && !isOmit(part) && !isUndefined(part) && part != "" {
				c.warn("could not parse environment value, skipping: " + value.Repr(part))
			}
			for name, v := range variables.All() {
				if !isUndefined(v) {
					env[value.Str(name)] = value.Str(v)
				}
			}
		}
	}
	return env, nil
}

// leaveRemoteTmp makes Ansible's remote_tmp folder where a play turns pipelining
// off. wasible has no use for it, but Ansible then leaves it behind, and plays rely on that.
func (c *call) leaveRemoteTmp(ctx context.Context, endpoint target.Endpoint) {
	if endpoint.Local {
		return
	}
	folder, err := c.connections.RemoteTmp(c.connectionSource())
	c.err = cmp.Or(c.err, err)
	if folder == "" {
		return
	}
	if _, done := c.remoteTmps.LoadOrStore(endpoint, true); done {
		return
	}
	session := c.pool.Open(endpoint, target.Become{}, nil)
	defer session.Close()
	// Whatever goes wrong with the host is the module's to report.
	if dir, err := session.ExpandPath(ctx, folder); err == nil {
		if stat, _ := session.Do(ctx, []target.Op{{Op: protocol.Op{Op: protocol.OpStat, Path: dir}}}); stat != nil && !stat[0].Info.Exists() {
			_, _ = session.Do(ctx, []target.Op{{Op: protocol.Op{Op: protocol.OpMkdir, Path: dir, Parents: true, Mode: new(0o700)}}})
		}
	}
}
