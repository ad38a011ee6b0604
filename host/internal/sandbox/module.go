package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/internal/argspec"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const maxHandovers = 4

// A run is a task on its way through a module and those that it hands over to.
type run struct {
	task     *catalog.Task
	warnings []string
	secrets  []string
	// original is set once an outside plugin has chosen the options. It has the task's own.
	original *value.Dict
	// readOnly is set once an outside module has said so of itself. It binds those that it hands over to.
	readOnly bool
	// callers are the outside modules that have had the task so far.
	callers []caller
	// lender is the gate of the module that waits for the result, if one does.
	lender *gate
}

// operatorsOptions are the task's own.
func (r *run) operatorsOptions() *value.Dict { return cmp.Or(r.original, r.task.Options) }

// learn has the values of no_log options masked from now on.
func (r *run) learn(secrets []string) {
	r.secrets = append(r.secrets, secrets...)
	if r.task.Secrets != nil && len(secrets) > 0 {
		r.task.Secrets(secrets)
	}
}

// RunModule implements catalog.ModuleRunner.
func (*runner) RunModule(ctx context.Context, m *catalog.Definition, task catalog.Task) (*value.Dict, error) {
	return (&run{task: &task}).result(ctx, m)
}

func (r *run) result(ctx context.Context, m *catalog.Definition) (*value.Dict, error) {
	result, err := r.follow(ctx, m)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if unreachable, ok := errors.AsType[*target.UnreachableError](err); ok {
		return nil, unreachable
	}
	if result == nil {
		result = &value.Dict{}
	}
	if !result.Has("changed") {
		result.Set("changed", false)
	}
	if err != nil {
		result.Set("failed", true)
		result.Set("msg", err.Error())
	}
	addWarnings(result, r.warnings)
	return redact.WithoutOptions(result, r.secrets, redact.NoLogOption), nil
}

func (r *run) follow(ctx context.Context, m *catalog.Definition) (*value.Dict, error) {
	first, options, name := m, r.task.Options, r.task.Action
	for range 1 + maxHandovers {
		result, handover, err := r.step(ctx, m, name, options)
		if handover == nil {
			return result, err
		}
		next := runnerOf(m).catalog.Find(protocol.KindModule, handover.Module)
		if next == nil {
			next, _ = runnerOf(m).catalog.Module(handover.Module, r.task.Site) // Python, or else none
		}
		if next == nil || runnerOf(next) == nil {
			return nil, fmt.Errorf("%s hands over to the module %s, which is no sandboxed module that wasible has; an action such as debug takes no handover", m, handover.Module)
		}
		if !m.Trust.IsBelieved() && r.original == nil {
			r.original = r.asWritten(first, r.task.Options)
		}
		options = handover.Options
		if r.original == nil && r.task.Defaults != nil {
			if options, err = r.task.Defaults(handover.Module); err != nil {
				return nil, err
			}
			options.Update(handover.Options)
		}
		m, name = next, ""
	}
	return nil, fmt.Errorf("the task was handed over more than %d times", maxHandovers)
}

// runnerOf is nil for a module that does not run in a sandbox.
func runnerOf(m *catalog.Definition) *runner {
	r, _ := m.Runner.Module.(*runner)
	return r
}

func (r *run) step(ctx context.Context, m *catalog.Definition, name string, raw *value.Dict) (*value.Dict, *protocol.Handover, error) {
	if name == "" {
		name = m.Name
	}
	checked := validate(m, name, raw)
	if len(checked.Secrets) > 0 && !m.Trust.IsBelieved() {
		checked.Secrets = secretsGiven(m, raw)
	}
	r.warnings = append(r.warnings, checked.Warnings...)
	r.learn(checked.Secrets)
	if len(checked.Errors) > 0 {
		return nil, nil, r.withAdvice(m, checked.Errors)
	}
	if r.task.Check && !m.CheckMode {
		return value.NewDict("changed", false, "skipped", true, "msg", "remote module ("+name+") does not support check mode"), nil, nil
	}
	g := runnerOf(m).newGate(ctx, m, r.task)
	r.readOnly = r.readOnly || m.ReadOnly && !g.trust().IsBelieved()
	if r.readOnly && !r.task.Check {
		g.policy.Check, g.policy.ReadOnly = true, true
	}
	g.run, g.lender, g.secrets, g.options = r, r.lender, r.secrets, checked.Options
	request, err := r.prepare(g, raw, &checked)
	if err != nil {
		return nil, nil, err
	}
	response, _, err := g.invoke(request)
	if err != nil {
		return nil, nil, err
	}
	return r.conclude(g, response)
}

// withAdvice returns the first error, and says so if the installed copy of a built-in has an option that the built-in lacks.
func (r *run) withAdvice(m *catalog.Definition, all []error) error {
	for _, err := range all {
		fault, is := errors.AsType[*argspec.OptionError](err)
		if !is || !fault.Unknown && (m.Options[fault.Option] == nil || m.Options[fault.Option].Unsupported == "") {
			continue
		}
		if advice := runnerOf(m).catalog.InstalledHas(m, fault.Option, r.task.Site); advice != "" {
			return fmt.Errorf("%w %s", all[0], advice)
		}
	}
	return all[0]
}

func validate(m *catalog.Definition, name string, raw *value.Dict) argspec.Result {
	if !m.Open {
		return argspec.Validate(name, m.Spec, raw)
	}
	listed, others := &value.Dict{}, &value.Dict{}
	for key, v := range raw.All() {
		if argspec.Knows(&m.Spec, key) {
			listed.Set(key, v)
		} else {
			others.Set(key, v)
		}
	}
	checked := argspec.Validate(name, m.Spec, listed)
	for key, v := range others.All() {
		checked.Options.Set(key, v)
		checked.Given = append(checked.Given, value.Str(key))
	}
	return checked
}

// prepare binds the gate to the task's options and returns the request.
func (r *run) prepare(g *gate, raw *value.Dict, checked *argspec.Result) ([]byte, error) {
	d, task := g.definition, r.task
	own := g.answerTo(r.callers)
	options, err := r.expandOptions(g, checked)
	if err != nil {
		return nil, err
	}
	if err := g.fillFromVariables(options, checked.Given); err != nil {
		return nil, err
	}
	if own.Given, err = r.bind(g, raw, checked, options); err != nil {
		return nil, err
	}
	if !g.trust().IsBelieved() {
		own.Given = g.withHostsWords(own.Given, nil)
		g.words = own.Given
		r.callers = append(r.callers, caller{d, *own})
	}
	request := protocol.Request{
		Kind: d.Kind, Name: d.Name, Options: options, Given: checked.Given,
		Host: task.Host, Delegate: task.Delegate, Check: task.Check, Diff: task.Diff, Verbosity: task.Verbosity,
		Terminal: task.Terminal && !g.trust().NeedsApproval(), Become: task.Become && d.Interpreted,
	}
	if d.Detaches {
		request.Async = task.Async
	}
	return g.program.encode(d, &request)
}

func (r *run) conclude(g *gate, response *protocol.Response) (*value.Dict, *protocol.Handover, error) {
	result, isDict := response.Value.(*value.Dict)
	if !isDict && response.Value != nil {
		return nil, nil, fmt.Errorf("%s returned %s, not a dict", g.definition, value.TypeName(response.Value))
	}
	result, err := g.vet(result)
	if err != nil {
		return nil, nil, err
	}
	if !g.trust().IsBelieved() {
		indentWarnings(result, response.Warnings)
	}
	r.warnings = slices.Concat(r.warnings, response.Warnings, g.unreportedRefusals(response))
	switch failure, handover := response.Error, response.Handover; {
	case failure != nil && failure.Code == protocol.Unreachable && g.unreachable != nil:
		return nil, nil, g.unreachable
	case failure != nil:
		return result, nil, failure
	case handover != nil:
		op := &protocol.Op{Op: "handover", Name: handover.Module}
		var outcome protocol.Result
		if refusal := g.policy.HandsOver(handover.Module); refusal != nil {
			outcome = g.refuse(op, refusal)
		}
		g.record(op, &outcome)
		if outcome.Error != nil {
			return nil, nil, outcome.Error
		}
		return nil, handover, g.fatal
	}
	return result, nil, g.fatal
}
