package engine

import (
	"context"
	"errors"

	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/sandbox"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/unsandboxed"
	"github.com/wasible/wasible/sdk/value"
)

// readAllowed reads the modules that the lock lets run outside the sandbox, and checks their bytes.
func (e *Engine) readAllowed(project string) error {
	locked, err := lock.Load(project)
	if errors.Is(err, lock.ErrWorldWritable) {
		return nil // the sandbox has said that it does not count
	} else if err != nil {
		return err
	}
	e.allowed = map[string]*unsandboxed.Module{}
	for name, entry := range locked.Unsandboxed {
		module, err := unsandboxed.ReadPinned(name, entry, project)
		if err != nil {
			return err
		}
		e.allowed[name] = module
	}
	return nil
}

// allowedModule returns the module of that name that may run outside the sandbox, or nil.
func (c *call) allowedModule(name string) (fullName string, module *unsandboxed.Module) {
	for _, collection := range c.task.Collections() {
		if module := c.allowed[collection+"."+name]; module != nil {
			return collection + "." + name, module
		}
	}
	return name, c.allowed[name]
}

func (c *call) runUnsandboxed(ctx context.Context, name string, module *unsandboxed.Module, async int) (*value.Dict, error) {
	endpoint, become, env, err := c.destination()
	if err != nil {
		return nil, err
	}
	interpreters := map[string]string{"python": c.config.String("INTERPRETER_PYTHON")}
	for _, language := range []string{"python", "bash", "sh", "perl", "ruby"} {
		if path := c.variable("ansible_" + language + "_interpreter"); path != "" {
			interpreters[language] = path
		}
	}
	task := unsandboxed.Task{
		Options: c.args, Verbosity: c.options.Verbosity, AnsibleVersion: c.options.AnsibleVersion,
		Interpreter: func(language string) string { return interpreters[language] },
	}
	task.Check, _ = c.flagOr("check_mode", c.options.Check)
	task.Diff, _ = c.flagOr("diff", c.options.Diff)
	task.NoLog, _ = c.flagOr("no_log", c.config.Bool("DEFAULT_NO_LOG"))
	if err := c.sandbox.AuditUnsandboxed(sandbox.Task{Host: c.host.name, Delegate: c.delegate, Check: task.Check}, name); err != nil {
		return nil, err
	}
	run := c.onTarget(c.pool.Open(endpoint, become, env), func(ctx context.Context, session target.Session) (*value.Dict, error) {
		task.Target = session
		return module.Run(ctx, task)
	})
	if async > 0 {
		return c.jobs.start(ctx, seconds(float64(async)), run), nil
	}
	return run(ctx)
}
