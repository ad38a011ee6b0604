package task

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/wasible/wasible/host/internal/action"
	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/reshape"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/internal/argspec"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// moduleName is the module's name as the task wrote it, rendered.
func (c *Call) moduleName() string {
	if hasTemplatedAction(c.source) {
		return c.action
	}
	return c.source.Action
}

// manifest returns the task's module, or nil if no manifest describes it.
func (c *Call) manifest() *catalog.Definition {
	module, _ := c.runner.options.Catalog.Module(c.moduleName(), scope.SiteOf(c.source)) // an error is reported when it runs
	if module == nil || !module.HasManifest() {
		return nil
	}
	return module
}

func (c *Call) traits() protocol.Traits {
	if module := c.manifest(); module != nil {
		return module.Traits
	}
	return protocol.Traits{}
}

// leavesCheckMode reports whether check mode skips a task before its options and until are looked at.
// Ansible does that for actions, which the modules that take files from the project are there.
func leavesCheckMode(module *catalog.Definition) bool {
	return module != nil && !module.CheckMode && len(module.Needs.Source) > 0
}

// reply is what came of running a module.
type reply struct {
	data *value.Dict
	// inDoubt says that a change was sent and got no answer.
	inDoubt bool
	// cause is what went wrong in the controller on the module's behalf, if that was the last thing that it asked for.
	cause error
}

// runModule hands the task to a plugin.
func (c *Call) runModule(ctx context.Context) (*Result, error) {
	answer, err := c.invokeAndWait(ctx)
	if target.IsUnreachable(err) {
		result := newResult("unreachable", true, "msg", err.Error())
		result.InDoubt = target.IsLost(err)
		return result, nil
	}
	if err != nil {
		return nil, err
	}
	data, options := answer.data, &c.runner.options
	if data.Has("ansible_job_id") && c.Scope().Rules().TypedResults {
		for _, key := range []string{"started", "finished", "failed"} {
			if n, isNumber := data.At(key).(int64); isNumber {
				data.Set(key, n != 0)
			}
		}
	}
	result := resultOf(data)
	result.InDoubt, result.cause = answer.inDoubt && !c.traits().ReadOnly, answer.cause
	if options.Verbosity > 2 || options.Wants.Invocation || (c.locals != nil && c.source.Own("register") != nil) {
		c.addInvocation(data)
	} else {
		data.Delete("invocation")
	}
	if facts, ok := data.At("ansible_facts").(*value.Dict); ok {
		result.Effect = action.Effect{Kind: action.AddFacts, Values: facts}
		c.runner.noteFacts(c.manifest(), facts)
		if slices.ContainsFunc([]string{"loop", "until", "failed_when", "changed_when"}, func(k string) bool { return c.source.Own(k) != nil }) {
			result.Visible = options.Scopes.PreviewFacts(c.host, facts)
		}
	}
	return result, nil
}

// noteFacts has an outside plugin's facts marked from now on.
func (r *Runner) noteFacts(module *catalog.Definition, facts *value.Dict) {
	if module != nil && module.HasManifest() && module.Trust.MayEvadeGrant() {
		r.options.Templates.Renderer.NotePluginFacts(facts)
	}
}

// addInvocation adds the options as the module saw them. Ansible shows them at
// -vvv, and leaves them in the registered items of a loop.
func (c *Call) addInvocation(data *value.Dict) {
	module := c.manifest()
	if module == nil || module.Interpreted { // only its code knows its options, and which of them are secret
		return
	}
	checked := c.checkOptions(module)
	shown := redact.WithoutOptions(checked.Options.Clone(), checked.Secrets, redact.NoLogOption)
	for name, option := range module.Options {
		if option.Sensitive && shown.At(name) != nil {
			shown.Set(name, redact.NoLogOption)
		}
	}
	data.Set("invocation", value.NewDict("module_args", shown))
}

// checkOptions holds the rendered arguments against a module's spec, as its runner does.
func (c *Call) checkOptions(module *catalog.Definition) argspec.Result {
	options, _ := moduleOptions(module, c.args) // the task has failed if there is an error
	return argspec.Validate(c.moduleName(), module.Spec, options)
}

// moduleOptions gives free-form text to the option that takes it.
func moduleOptions(module *catalog.Definition, args *value.Dict) (*value.Dict, error) {
	raw, ok := args.Get(playbook.RawParams)
	switch {
	case !ok || module.FreeForm == "":
		return args, nil
	case args.At(module.FreeForm) != nil:
		return args, action.Refusef("parameters are mutually exclusive: free form text|%s", module.FreeForm)
	}
	args = reshape.Without(args, playbook.RawParams)
	args.Set(module.FreeForm, raw)
	return args, nil
}

// invoke runs a module where and as whom the task says. job is nil unless the task is async.
func (c *Call) invoke(ctx context.Context, name string, args *value.Dict, job *jobRequest) (reply, error) {
	module, err := c.runner.options.Catalog.Module(name, scope.SiteOf(c.source))
	if err != nil {
		return reply{}, err
	}
	if module == nil {
		return reply{}, fmt.Errorf("wasible has no module '%s'. Install its collection and run \"wasible init\", or run Ansible's own outside the sandbox: wasible plugin allow %[1]s", name)
	}
	if module.ReportsJobs {
		if status, ok := c.runner.Jobs.status(args); ok {
			return status, nil
		}
	}
	inController, caller := job != nil && !module.Detaches, c
	if inController {
		caller = c.detached()
	}
	run, err := caller.prepare(ctx, name, module, args, job)
	switch {
	case err != nil:
		return reply{}, err
	case inController:
		return reply{data: c.runner.Jobs.start(ctx, job, run)}, nil
	}
	return run(ctx)
}

// detached returns the same call for another goroutine.
func (c *Call) detached() *Call {
	twin := *c
	twin.keywords.Scope, twin.targetScope = c.Scope().Detached(), c.targetScope.Detached()
	return &twin
}

// prepare renders all that a module needs, and returns a function that runs it once.
func (c *Call) prepare(
	ctx context.Context, name string, module *catalog.Definition, args *value.Dict, job *jobRequest,
) (func(context.Context) (reply, error), error) {
	to, err := c.destination()
	if err != nil {
		return nil, err
	}
	controller := c.runner.options.Templates.Controller(c.Scope().Evaluation())
	request := c.request(name, controller)
	request.FreeForm = args.Has(playbook.RawParams)
	request.Options, err = moduleOptions(module, args)
	if err = cmp.Or(err, c.keywords.Err()); err != nil {
		return nil, err
	}
	if job != nil {
		request.Async = int(job.limit.Seconds())
	} else {
		request.Output = c.liveOutput()
	}
	if !module.NoPreconnect {
		c.runner.options.Pool.Preconnect(to.endpoint, to.become) // while the plugin compiles
	}
	if !request.Check && !module.NoRemoteTmp {
		c.leaveRemoteTmp(ctx, to.endpoint)
	}
	session := c.runner.options.Pool.Open(to.endpoint, to.become, to.environment)
	request.Target, request.Local, request.Terminal, request.Environment = session, to.endpoint.Local, to.terminal, to.environment
	request.Become = to.become != target.Become{}
	return func(ctx context.Context) (reply, error) {
		defer session.Close()
		data, err := module.Run(ctx, request)
		if module.GivesSecrets {
			c.runner.options.Secrets.AddValue(data.At("ansible_facts"))
		}
		return reply{data: data, inDoubt: session.InDoubt(), cause: controller.Failure()}, err
	}, nil
}

func (c *Call) request(name string, controller catalog.Controller) catalog.Task {
	options := &c.runner.options
	request := catalog.Task{
		Host: c.host.Name, Delegate: c.delegate, Action: name, Dir: c.source.Play.Dir, Site: scope.SiteOf(c.source), Verbosity: options.Verbosity,
		Check: c.isCheck(), Diff: c.keywords.FlagOr("diff", options.Diff), NoLog: c.keywords.NoLog(c.runner.settings.noLog),
		Controller: controller, Defaults: c.handoverDefaults, TargetVar: c.targetVar,
		Secrets: func(values []string) { options.Secrets.Add(values...) },
	}
	for _, marks := range c.marks {
		request.NoLog = request.NoLog || marks&value.Secret != 0
	}
	return request
}

// liveOutput reports what the task's commands print. It is nil unless that is wanted and allowed.
func (c *Call) liveOutput() func(stderr bool, text string) {
	if !c.runner.options.Wants.Output || c.IsNoLog() {
		return nil
	}
	return func(stderr bool, text string) {
		c.runner.emit(event.Output{Task: c.step.Banner, Host: c.host.Name, Stderr: stderr, Text: text})
	}
}
