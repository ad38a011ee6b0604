package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/sandbox"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/internal/argspec"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// runModule hands the task to a plugin.
func (c *call) runModule(ctx context.Context) (*outcome, error) {
	limit, poll := c.number("async", 0), c.number("poll", float64(c.config.Int("DEFAULT_POLL_INTERVAL")))
	name := c.task.Action
	if strings.Contains(name, "{{") {
		name = c.action
	}
	data, err := c.invoke(ctx, name, c.args, int(limit))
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
		c.addInvocation(name, data)
	}
	if facts, ok := data.At("ansible_facts").(*value.Dict); ok {
		if c.action == "gather_facts" {
			facts.Set(gatheredMark, true)
		}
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
func (c *call) addInvocation(name string, data *value.Dict) {
	module, _ := c.find(protocol.KindModule, name, c.task)
	if module == nil {
		return
	}
	task, _ := c.moduleTask(name, module, c.args)
	checked := argspec.Validate(name, module.Spec, task.Options)
	options, _ := value.Transform(checked.Options.Clone(), func(leaf value.Value) (value.Value, error) {
		if leaf != nil && slices.Contains(checked.Secrets, value.Str(leaf)) {
			return "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER", nil
		}
		return leaf, nil
	})
	if shown := options.(*value.Dict); module.Name == "copy" && shown.At("content") != nil {
		shown.Set("content", "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER") // it is often a key or a password
	}
	data.Set("invocation", value.NewDict("module_args", options))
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
	if fqcn.Short(name) == "async_status" {
		if status, ok := c.jobs.status(args); ok {
			return status, nil
		}
	}
	if fullName, module := c.allowedModule(name); module != nil {
		return c.runUnsandboxed(ctx, fullName, module, async)
	}
	found, err := c.find(protocol.KindModule, name, c.task)
	if err != nil {
		return nil, err
	}
	if found == nil {
		return nil, fmt.Errorf("wasible has no module '%s'. To run Ansible's outside the sandbox: wasible plugin allow %[1]s", name)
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
	if found.Name != "wait_for_connection" {
		c.pool.Preconnect(endpoint, become) // while the plugin compiles
	}
	if !task.Check && found.Name != "raw" {
		c.leaveRemoteTmp(ctx, endpoint)
	}
	run := c.onTarget(c.pool.Open(endpoint, become, env), func(ctx context.Context, session target.Session) (*value.Dict, error) {
		task.Target = session
		return (&sandbox.Module{Definition: found}).Run(ctx, task)
	})
	if async > 0 && !found.Detaches {
		// The job renders on its own goroutine, so it gets a scope of its own.
		task.Controller = controller{callerOf(c.scope), c.scope.Detached().Evaluation()}
		frozen := *c
		task.Defaults = frozen.handoverDefaults
		return c.jobs.start(ctx, seconds(float64(async)), run), nil
	}
	return run(ctx)
}

// onTarget makes a function that runs a module once, and closes its target.
func (c *call) onTarget(
	session target.Session, run func(context.Context, target.Session) (*value.Dict, error),
) func(context.Context) (*value.Dict, error) {
	cutOff := c.cutOff
	return func(ctx context.Context) (*value.Dict, error) {
		defer session.Close()
		result, err := run(ctx, session)
		if session.InDoubt() {
			cutOff.Store(true)
		}
		return result, err
	}
}

func (c *call) moduleTask(name string, module *sandbox.Definition, args *value.Dict) (sandbox.Task, error) {
	if raw, ok := args.Get(playbook.RawParams); ok && module.FreeForm != "" {
		if args = args.Clone(); args.At(module.FreeForm) != nil {
			return sandbox.Task{}, actionErrorf("parameters are mutually exclusive: free form text|%s", module.FreeForm)
		}
		args.Delete(playbook.RawParams)
		args.Set(module.FreeForm, raw)
	}
	if module.FullName == "ansible.builtin.shell" && args.At("executable") == nil {
		args = args.Clone()
		args.Set("executable", cmp.Or(c.variable("ansible_shell_executable"), c.config.String("DEFAULT_EXECUTABLE")))
	}
	task := sandbox.Task{
		Host: c.host.name, Delegate: c.delegate, Action: name, Options: args, Dir: c.play.Dir, Verbosity: c.options.Verbosity,
		Controller: controller{callerOf(c.scope), c.scope.Evaluation()},
		Defaults:   c.handoverDefaults,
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
