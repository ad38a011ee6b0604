package task

import (
	"cmp"
	"context"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// destination is all that a module needs to reach its host.
type destination struct {
	endpoint    target.Endpoint
	become      target.Become
	environment map[string]string
	terminal    bool
}

func (c *Call) destination() (to destination, err error) {
	if to.endpoint, to.become, err = c.connection(); err == nil {
		to.environment, err = c.environment()
	}
	if err == nil && to.endpoint.Transport() == "ssh" {
		to.terminal, err = c.runner.options.Connections.UsesTerminal(c.connectionSource())
	}
	return to, err
}

// connection says where and as whom the task runs. From here on, its passwords are masked.
func (c *Call) connection() (target.Endpoint, target.Become, error) {
	endpoint, become, err := c.runner.options.Connections.Resolve(c.connectionSource())
	c.runner.options.Secrets.Add(endpoint.Password, become.Password)
	return endpoint, become, cmp.Or(c.keywords.Err(), err)
}

// connectionSource is what the task says about reaching its host, or its delegate.
func (c *Call) connectionSource() connvars.Source {
	return connvars.Source{
		Host: cmp.Or(c.delegate, c.host.Name), PlayDir: c.source.Play.Dir, Keyword: c.keywords.Inherited,
		Var: func(name string) (value.Value, error) {
			e := c.targetScope.Evaluation()
			v, _, err := e.Get(name)
			if steers := e.CheckMaySteer(); err == nil && steers != nil && connvars.Steers(name) {
				err = steers
			}
			if err != nil || vars.IsOmit(v) {
				v = nil
			}
			return v, err
		},
	}
}

func (c *Call) targetVar(name string) (string, error) {
	return c.runner.options.Connections.TargetVar(c.connectionSource(), name)
}

// environment joins the environment keywords, from the play inwards.
func (c *Call) environment() (map[string]string, error) {
	env := map[string]string{}
	for _, written := range c.source.Gathered("environment") {
		render := c.Scope().Render
		if c.traits().GathersFacts {
			render = c.Scope().RenderEach // it may use the very facts that are to be gathered
		}
		rendered, err := render(written)
		if err != nil {
			return nil, diag.InvalidField("environment", err)
		}
		for _, part := range playbook.Listed(vars.WithoutOmitted(rendered.Value)) {
			variables, ok := part.(*value.Dict)
			if !ok && !vars.IsOmit(part) && !isUndefined(part) && part != "" {
				c.runner.warn("could not parse environment value, skipping: " + value.Repr(part))
			}
			for name, v := range variables.All() {
				if !isUndefined(v) {
					env[value.Str(name)] = value.Str(v)
					c.runner.options.Secrets.AddNamed(value.Str(name), v)
				}
			}
		}
	}
	return env, nil
}

func isUndefined(v value.Value) bool {
	_, ok := v.(value.Undefined)
	return ok
}

// leaveRemoteTmp makes Ansible's remote_tmp folder where a play turns pipelining
// off. wasible has no use for it, but Ansible then leaves it behind, and plays rely on that.
func (c *Call) leaveRemoteTmp(ctx context.Context, endpoint target.Endpoint) {
	if endpoint.Local {
		return
	}
	folder, err := c.runner.options.Connections.RemoteTmp(c.connectionSource())
	c.keywords.Fail(err)
	if folder == "" {
		return
	}
	if _, done := c.runner.remoteTmps.LoadOrStore(endpoint, true); done {
		return
	}
	session := c.runner.options.Pool.Open(endpoint, target.Become{}, nil)
	defer session.Close()
	// Whatever goes wrong with the host is the module's to report.
	dir, err := session.ExpandPath(ctx, folder)
	if err != nil {
		return
	}
	stat, _ := session.Do(ctx, []target.Op{{Op: protocol.Op{Op: protocol.OpStat, Path: dir}}})
	if stat != nil && !stat[0].Info.Exists() {
		_, _ = session.Do(ctx, []target.Op{{Op: protocol.Op{Op: protocol.OpMkdir, Path: dir, Parents: true, Mode: new(0o700)}}})
	}
}

// ResetConnection closes the login that the step's task would use on a host.
func (s *Step) ResetConnection(ctx context.Context, host *scope.Host) error {
	c, err := s.NewCall(ctx, host, Edits{})
	if err != nil {
		return err
	}
	if err := c.resolveDelegate(ctx); err != nil {
		return err
	}
	endpoint, _, err := c.connection()
	if err == nil {
		s.runner.options.Pool.Reset(endpoint)
	}
	return err
}

// Borrow gives a plugin that runs outside any play what a task would have on a
// host, in a play in dir with these variables. The caller ends it with release.
func (r *Runner) Borrow(ctx context.Context, host, dir string, variables *value.Dict) (task catalog.Task, release func(), err error) {
	scopes := r.options.Scopes
	play, err := scopes.Loader().AdHoc(value.NewDict("hosts", host, "vars", value.Mark(variables.Clone(), value.Trusted)), dir)
	if err != nil {
		return task, nil, err
	}
	c, err := r.NewStep(scopes.NewPlay(play), play.Root, Placement{}).NewCall(ctx, scopes.Host(host), Edits{})
	if err != nil {
		return task, nil, err
	}
	endpoint, become, err := c.connection()
	if err != nil {
		return task, nil, err
	}
	session := r.options.Pool.Open(endpoint, become, nil)
	return catalog.Task{Host: host, Dir: dir, Target: session, Controller: r.options.Templates.Controller(c.Scope().Evaluation())}, session.Close, nil
}
