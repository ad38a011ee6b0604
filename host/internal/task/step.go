package task

import (
	"cmp"
	"context"
	"strings"

	"github.com/wasible/wasible/host/internal/action"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/keyword"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Step is one task, for all the hosts that have reached it together.
type Step struct {
	Source *playbook.Task
	Vars   *scope.Task
	Banner *event.Task
	Placement
	// Turns, if set, is the semaphore for hosts whose rendered arguments can interrupt a service.
	Turns chan struct{}

	runner *Runner
	native action.Action // zero for a module, or for an action that a template names
	name   string        // the task's own, rendered
}

// Placement is where in a run a step stands.
type Placement struct {
	Lockstep  bool // all hosts finish it before any goes on
	Rescuable bool // a rescue section is around it
}

// NewStep returns a step whose banner has the name as it is written.
func (r *Runner) NewStep(play *scope.Play, source *playbook.Task, placement Placement) *Step {
	s := &Step{Source: source, Vars: play.Task(source), Placement: placement, runner: r, name: source.RawName()}
	s.native, _ = action.Find(source.ShortAction)
	s.Banner = &event.Task{Name: source.Title(s.name), Action: source.ShortAction, Pos: source.Pos, Handler: source.Handler, Hosts: 1}
	s.Banner.Written = r.Written(source)
	return s
}

// Describe renders the banner with the variables of one host.
func (s *Step) Describe(keywords *keyword.Reader) {
	s.name = keywords.Display(s.Source.Own("name"))
	s.Banner.Name, s.Banner.Check = s.Source.Title(s.name), keywords.FlagOr("check_mode", s.runner.options.Check)
	if hasTemplatedAction(s.Source) {
		s.Banner.Action = fqcn.Short(keywords.Display(value.Text{S: s.Source.Action, Marks: value.Trusted}))
	}
	if s.runner.settings.showArgs {
		s.Banner.Args = s.writtenArguments(*keywords)
	}
	if s.Banner.Written != nil {
		s.Banner.Written = s.rendered(*keywords)
	}
}

func hasTemplatedAction(source *playbook.Task) bool { return strings.Contains(source.Action, "{{") }

// RunsOnce reports whether the task is of a kind that the first host runs for all.
func (s *Step) RunsOnce() bool { return s.native.Once }

// AddsHosts reports whether the task adds to the inventory.
func (s *Step) AddsHosts() bool { return s.native.AddsHosts }

// ReadsVariableFiles reports whether the task's results have Sources.
func (s *Step) ReadsVariableFiles() bool { return s.native.ReadsVariableFiles }

// Edits are changes to a task for one run on one host.
type Edits struct {
	Args *value.Dict // in place of the task's own, or nil
	Vars *value.Dict // above all others, or nil
}

// Run runs the task on one host: once, or for each item of its loop.
// A task that fails has a result. An error means that the run is over, or has to end.
func (s *Step) Run(ctx context.Context, host *scope.Host, edits Edits, journal Journal) (*Result, error) {
	timed, stop := s.runner.options.Profile.Task(ctx, s.Source.Pos, s.Banner.Name)
	result, err := s.run(timed, host, edits, journal)
	loading := stop()
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	}
	result.loading = loading
	return result, nil
}

func (s *Step) run(ctx context.Context, host *scope.Host, edits Edits, journal Journal) (result *Result, err error) {
	c, err := s.NewCall(ctx, host, edits)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	c.journal, c.turn = journal, &turn{}
	defer c.endTurn()
	if s.Source.Own("loop") == nil {
		result, err = c.run(ctx)
	} else {
		result, err = c.loop(ctx)
	}
	switch {
	case err == nil:
		return result, nil
	case diag.IsInterrupted(err): // a prompt may hear of it before the run does
		return nil, err
	}
	return c.errorResult(err), nil
}
