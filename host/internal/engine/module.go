package engine

import (
	"context"
	"fmt"
	"strings"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/internal/argspec"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// moduleName is the module's name as the task wrote it, rendered.
func (c *call) moduleName() string {
	if strings.Contains(c.task.Action, "{{") {
		return c.action
	}
	return c.task.Action
}

// traits are those of the task's module. An action that no manifest describes has none.
func (c *call) traits() protocol.Traits {
	if module := c.definitionOfModule(); module != nil {
		return module.Traits
	}
	return protocol.Traits{}
}

// runModule hands the task to a plugin.
func (c *call) runModule(ctx context.Context) (*outcome, error) {
	limit, poll := c.number("async", 0), c.number("poll", float64(c.config.Int("DEFAULT_POLL_INTERVAL")))
	data, err := c.invoke(ctx, c.moduleName(), c.args, int(limit))
	if id := data.At("ansible_job_id"); err == nil && limit > 0 && poll > 0 && id != nil {
		data, err = c.await(ctx, id, seconds(limit), seconds(poll))
	}
	if target.IsUnreachable(err) {
		result := succeeded("unreachable", true, "msg", err.Error())
		result.connectionLost = target.IsLost(err)
		return result, nil
	}
	if err != nil {
		return nil, err
	}
	result := &outcome{data: data}
	if c.isNoLog() { // a later task may be handed what this one has read
		c.secrets.addAll(value.NewList(data.At("stdout"), data.At("content")))
	}
	if c.options.Verbosity > 2 || c.wants().Invocation || (c.locals != nil && c.task.Own("register") != nil) {
		c.addInvocation(data)
	}
	if facts, ok := data.At("ansible_facts").(*value.Dict); ok {
		result.defines = func(h *host) { c.addFacts(h, facts) }
		if c.task.Own("loop") != nil || c.task.Own("until") != nil || c.task.Own("failed_when") != nil || c.task.Own("changed_when") != nil {
			all := c.variables(c.host).facts.Clone()
			all.Update(facts)
			result.visible = factsInReach(c.inject(all), facts)
		}
	}
	return result, nil
}

// addInvocation adds the options as the module saw them. Ansible shows them at
// -vvv, and leaves them in the registered items of a loop.
func (c *call) addInvocation(data *value.Dict) {
	module := c.definitionOfModule()
	if module == nil {
		return
	}
	task, _ := c.moduleTask(c.moduleName(), module, c.args)
	checked := argspec.Validate(task.Action, module.Spec, task.Options)
	shown := redact.WithoutOptions(checked.Options.Clone(), checked.Secrets, redact.NoLogOption)
	for name, option := range module.Options {
		if option.Sensitive && shown.At(name) != nil {
			shown.Set(name, redact.NoLogOption)
		}
	}
	data.Set("invocation", value.NewDict("module_args", shown))
}

// factsInReach picks the definitions of fresh facts, for the rest of the task that gathered them.
func factsInReach(injected, fresh *value.Dict) *value.Dict {
	visible := value.NewDict("ansible_facts", injected.At("ansible_facts"))
	for _, name := range fresh.Keys() {
		if definition, ok := injected.Get(name); ok {
			visible.Set(name, definition)
		}
	}
	return visible
}

// wants is what the sink has asked for.
func (e *Engine) wants() event.Wants {
	if sink, ok := e.sink.(interface{ Wants() event.Wants }); ok {
		return sink.Wants()
	}
	return event.Wants{}
}

// liveOutput reports what the task's commands print. It is nil unless that is wanted and allowed.
func (c *call) liveOutput() func(stderr bool, text string) {
	if !c.wants().Output || c.isNoLog() {
		return nil
	}
	return func(stderr bool, text string) {
		c.emit(event.Output{Task: c.banner, Host: c.host.name, Stderr: stderr, Text: text})
	}
}

// invoke runs a module where and as whom the task says, in the background if async is set.
func (c *call) invoke(ctx context.Context, name string, args *value.Dict, async int) (*value.Dict, error) {
	found, err := c.catalog.Module(name, siteOf(c.task))
	if err != nil {
		return nil, err
	}
	if found == nil {
		return nil, fmt.Errorf("wasible has no module '%s'. To run Ansible's outside the sandbox: wasible plugin allow %[1]s", name)
	}
	if found.ReportsJobs {
		if status, ok := c.jobs.status(args); ok {
			return status, nil
		}
	}
	endpoint, become, env, err := c.destination()
	if err != nil {
		return nil, err
	}
	task, err := c.moduleTask(name, found, args)
	if err != nil {
		return nil, err
	}
	task.Local, task.Async = endpoint.Local, async
	if async == 0 {
		task.Output = c.liveOutput()
	}
	if !found.NoPreconnect {
		c.pool.Preconnect(endpoint, become) // while the plugin compiles
	}
	if !task.Check && !found.NoRemoteTmp {
		c.leaveRemoteTmp(ctx, endpoint)
	}
	session, cutOff := c.pool.Open(endpoint, become, env), c.cutOff
	task.Target = session
	run := func(ctx context.Context) (*value.Dict, error) {
		defer session.Close()
		result, err := found.Run(ctx, task)
		if session.InDoubt() {
			cutOff.Store(true)
		}
		return result, err
	}
	if async > 0 && !found.Detaches {
		// The job renders on its own goroutine, so it gets a scope of its own.
		task.Controller = controller{callerOf(c.scope), c.scope.Detached().Evaluation()}
		frozen := *c
		frozen.where = c.where.Detached()
		task.Defaults, task.TargetVar = frozen.handoverDefaults, frozen.targetVar
		return c.jobs.start(ctx, seconds(float64(async)), run), nil
	}
	return run(ctx)
}

func (c *call) moduleTask(name string, module *catalog.Definition, args *value.Dict) (catalog.Task, error) {
	if raw, ok := args.Get(playbook.RawParams); ok && module.FreeForm != "" {
		if args = args.Clone(); args.At(module.FreeForm) != nil {
			return catalog.Task{}, actionErrorf("parameters are mutually exclusive: free form text|%s", module.FreeForm)
		}
		args.Delete(playbook.RawParams)
		args.Set(module.FreeForm, raw)
	}
	task := catalog.Task{
		Host: c.host.name, Delegate: c.delegate, Action: name, Options: args, Dir: c.play.Dir, Verbosity: c.options.Verbosity,
		Controller: controller{callerOf(c.scope), c.scope.Evaluation()},
		Defaults:   c.handoverDefaults,
		TargetVar:  c.targetVar,
		Secrets:    func(values []string) { c.secrets.add(values...) },
	}
	task.Check, _ = c.flagOr("check_mode", c.options.Check)
	task.Diff, _ = c.flagOr("diff", c.options.Diff)
	task.NoLog, _ = c.flagOr("no_log", c.config.Bool("DEFAULT_NO_LOG"))
	for _, marks := range c.argMarks {
		task.NoLog = task.NoLog || marks&value.Secret != 0
	}
	return task, c.err
}
