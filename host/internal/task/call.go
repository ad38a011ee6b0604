package task

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wasible/wasible/host/internal/action"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/keyword"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Call is a task on one host, for one item of its loop if it has one. It is for one goroutine.
type Call struct {
	turn    *turn // shared with the calls of its items
	runner  *Runner
	step    *Step
	source  *playbook.Task // the step's, unless the operator has edited it
	host    *scope.Host
	journal Journal
	// keywords also holds the scope that the task's templates see.
	keywords keyword.Reader
	// locals are the loop's variables and what its earlier items have defined. They are nil without a loop.
	locals *value.Dict

	delegate      string
	delegateLabel string
	// targetScope holds the variables of the host that the task runs on: the delegate, if there is one.
	targetScope *vars.Scope

	action string // rendered, and short
	args   *value.Dict
	marks  map[string]value.Marks // of each argument
}

// NewCall returns the task as it would run on a host.
func (s *Step) NewCall(ctx context.Context, host *scope.Host, edits Edits) (*Call, error) {
	variables, err := s.Vars.Scope(ctx, host)
	if err != nil {
		return nil, err
	}
	return s.NewCallIn(variables, host, edits), nil
}

// NewCallIn is NewCall with a scope that the caller has made.
func (s *Step) NewCallIn(variables *vars.Scope, host *scope.Host, edits Edits) *Call {
	source := s.Source
	if edits.Vars != nil {
		variables = variables.With(edits.Vars)
	}
	if edits.Args != nil {
		source = source.WithArgs(edits.Args)
	}
	return &Call{
		runner: s.runner, step: s, source: source, host: host, journal: NoJournal{}, targetScope: variables,
		keywords: keyword.Reader{Task: source, Scope: variables.Over(s.Vars.LoginVariables(host, variables))},
	}
}

// Source returns the task, with any edits.
func (c *Call) Source() *playbook.Task { return c.source }

// Scope returns the variables that the task's templates see.
func (c *Call) Scope() *vars.Scope { return c.keywords.Scope }

// Define lays more variables over those.
func (c *Call) Define(variables *value.Dict) { c.keywords.Scope = c.keywords.Scope.With(variables) }

// Keywords returns a reader whose errors do not fail the task.
func (c *Call) Keywords() *keyword.Reader { return new(c.keywords) }

// IsNoLog reports whether the task's arguments and results are to be hidden.
func (c *Call) IsNoLog() bool { return c.Keywords().NoLog(c.runner.settings.noLog) }

// run returns an error for a mistake in the task itself, which no failed_when can overrule.
func (c *Call) run(ctx context.Context) (*Result, error) {
	result, err := c.perform(ctx)
	if err != nil {
		return nil, err
	}
	result.Args = c.args
	if result.Status() == event.OK && c.journal.MayHaveChanged() && c.canChange() {
		result.Data.Set("changed", true) // or else its handlers would never run
	}
	c.annotate(result)
	c.explain(result, result.cause)
	if result.Status() == event.Skipped {
		return result, nil
	}
	result.ShowDiff = c.keywords.FlagOr("diff", c.runner.options.Diff)
	result.Notify = playbook.Texts(c.keywords.Value("notify"))
	if c.delegate != "" && c.keywords.Flag("delegate_facts") {
		result.FactsFor = c.delegate
		if result.Effect.Kind != action.SetFacts {
			result.Visible = nil
		}
	}
	return result, c.keywords.Err()
}

func (c *Call) perform(ctx context.Context) (*Result, error) {
	delegateErr := c.resolveDelegate(ctx) // the condition may use the delegate, or guard a bad one
	if skipped, err := c.skipUnlessWanted(); skipped != nil || err != nil {
		return skipped, err
	}
	if delegateErr != nil {
		return nil, delegateErr
	}
	if err := c.RenderArguments(); err != nil {
		return nil, err
	}
	c.runner.options.Secrets.AddNamed("", c.args)
	if c.runner.options.Trace {
		c.runner.emit(event.Trace{Task: c.step.Banner, Host: c.host.Name, Args: c.ShownArguments()})
	}
	c.awaitTurn()
	return c.attempts(ctx)
}

// skipUnlessWanted returns nil if the task's conditions hold.
func (c *Call) skipUnlessWanted() (*Result, error) {
	condition, found, err := c.Scope().FirstFalse(c.source.Gathered("when"))
	if !found {
		return nil, err
	}
	return newResult("changed", false, "skipped", true, "skip_reason", "Conditional result was False", "false_condition", condition), nil
}

// canChange is false for a task with changed_when: false.
func (c *Call) canChange() bool {
	return !slices.ContainsFunc(playbook.Listed(c.source.Own("changed_when")), func(condition value.Value) bool {
		holds, isConstant := value.AsBool(condition)
		return isConstant && !holds
	})
}

// errorResult reports an error that came before or instead of any result.
func (c *Call) errorResult(err error) *Result {
	message := err.Error()
	if pos := c.source.Pos; pos.Line > 0 && errors.As(err, new(value.Undefined)) { // playbooks compare other messages whole
		message += fmt.Sprintf("\n\nThe error appears to be in '%s': line %d, column %d", pos.File, pos.Line, pos.Col)
	}
	result := failed(message)
	if c.Scope().Rules().TypedResults {
		result.Data.Set("changed", false)
	}
	c.annotate(result)
	c.explain(result, err)
	result.LoopVars = c.locals
	return result
}

// annotate adds the keywords that say how a result is to be taken.
func (c *Call) annotate(result *Result) {
	check := c.runner.options.Check
	result.IgnoreErrors, result.IgnoreUnreachable = c.keywords.Flag("ignore_errors"), c.keywords.Flag("ignore_unreachable")
	result.NoLog = c.keywords.NoLog(c.runner.settings.noLog) || result.Secret
	result.Delegate, result.hasException = c.delegateLabel, c.Scope().Rules().TypedResults
	result.OtherMode = c.Keywords().FlagOr("check_mode", check) != check // a bad check_mode counts only where a module reads it
	c.learnSecrets(result)
}

// learnSecrets is for what later tasks may be handed: the result and the arguments of a no_log task,
// and the output of a task that is registered under a secret name.
func (c *Call) learnSecrets(result *Result) {
	if name := c.source.Own("register"); name != nil {
		c.runner.options.Secrets.AddRegistered(value.Str(name), result.Data)
	}
	if result.NoLog && !result.Secret {
		c.runner.options.Secrets.AddUnlogged(result.Data)
		c.runner.options.Secrets.AddUnlogged(value.NewDict("args", result.Args))
	}
}
