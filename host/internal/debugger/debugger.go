// Package debugger stops a run for the operator: --step, --break and the debugger keyword. It implements engine.Debugger.
//
//   - debugger.go: where a run stops, before a task or after it.
//   - breakpoints.go: matching FILE:LINE to tasks.
//   - session.go: one stop, with its prompt and the commands that let the run go on.
//   - show.go and change.go: the commands that look at a task, and those that edit it.
package debugger

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/failure"
	"github.com/wasible/wasible/host/internal/prompt"
	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/task"
	"github.com/wasible/wasible/host/internal/templating"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/value"
)

// Options are what the command line says about stopping at tasks.
type Options struct {
	Step        bool
	Breakpoints []Breakpoint
	// AskStep and AskCommand read an answer, from a terminal or not, until the context ends.
	AskStep, AskCommand func(ctx context.Context, question string) (string, error)
}

// Parts are what a debugger needs of its run.
type Parts struct {
	Config    *config.Config
	Files     *datafile.Loader
	Scopes    *scope.Run
	Templates *templating.Templates
	Explainer *failure.Explainer
	Secrets   *redact.Set
	Operator  *prompt.Operator
	Sink      event.Sink
	Abort     func(cause error)
}

// Debugger decides where a run stops.
type Debugger struct {
	parts    Parts
	options  Options
	settings settings

	stepping atomic.Bool // --step is still asking
	// opened is set once there has been a prompt, and detached once there is to be no other.
	opened, detached atomic.Bool
	planned          sync.Map // stepOnHost → plan

	// Whoever has engaged the operator may use these.
	breakpoints *breakpoints
	following   map[*scope.Host]bool // the hosts at whose next task the operator wants to stop

	// reviewing is held from the first prompt about a host's result until that result is shown.
	reviewing sync.Mutex
	reviewed  atomic.Pointer[scope.Host]
}

type settings struct {
	stopOnFailure, passIgnored bool
	strategy                   string
}

type stepOnHost struct {
	step *task.Step
	host *scope.Host
}

// plan is what the operator has asked for, before a task, on one host.
type plan struct {
	edits                 task.Edits
	stopAfter, stopIfLost bool
}

// New returns a debugger.
func New(parts Parts, options Options) *Debugger {
	d := &Debugger{
		parts: parts, options: options, breakpoints: newBreakpoints(options.Breakpoints, parts.Files), following: map[*scope.Host]bool{},
		settings: settings{
			stopOnFailure: parts.Config.Bool("ENABLE_TASK_DEBUGGER"), passIgnored: parts.Config.Bool("TASK_DEBUGGER_IGNORE_ERRORS"),
			strategy: parts.Config.String("DEFAULT_STRATEGY"),
		},
	}
	d.stepping.Store(options.Step)
	return d
}

// wasAskedFor reports whether the command line asked for prompts, so that someone answers even without a terminal.
func (d *Debugger) wasAskedFor() bool { return d.options.Step || len(d.options.Breakpoints) > 0 }

func (d *Debugger) warn(message string) { d.parts.Sink.Emit(event.Warning{Message: message}) }

// Confirm applies --step and --break.
func (d *Debugger) Confirm(ctx context.Context, step *task.Step, hosts []*scope.Host) bool {
	if !d.wasAskedFor() && !d.opened.Load() {
		return true
	}
	defer d.parts.Operator.Engage()()
	if d.detached.Load() || ctx.Err() != nil {
		return ctx.Err() == nil
	}
	s := &session{debugger: d, step: step, host: hosts[0], waiting: hosts, vars: map[*scope.Host]*value.Dict{}}
	reason, command := d.breakpoints.hit(step.Source, hosts), ""
	followed := slices.IndexFunc(hosts, func(h *scope.Host) bool { return d.following[h] })
	if followed >= 0 {
		s.host = hosts[followed]
	}
	switch {
	case reason != "":
	case followed >= 0 || (step.Lockstep && len(d.following) > 0):
		reason = "Next task"
	case !d.stepping.Load():
		return true
	default:
		var runs bool
		runs, command = d.askToPerform(ctx, step)
		if command == "" {
			return runs
		}
	}
	s.introduce(reason)
	return d.planAfter(s, s.converse(ctx, command))
}

// planAfter notes what a session before a task has come to, and reports whether the task is to run.
func (d *Debugger) planAfter(s *session, next move) bool {
	switch next {
	case quit, skip:
		return false
	case proceed:
		d.stepping.Store(false)
	}
	for _, h := range s.waiting {
		d.planned.Store(stepOnHost{s.step, h}, plan{edits: s.editsFor(h), stopAfter: next == redo && h == s.host, stopIfLost: next == advance})
	}
	return true
}

// opensSession picks the answers to --step that are commands. Any other means no.
var opensSession = regexp.MustCompile(`^(?:(?:d|debug|h|help|\?|w|where|q|quit)$|(?:p|pprint|set|del|host) |task[._])`)

// askToPerform is the question of --step. The answer may also be a command for the debugger.
func (d *Debugger) askToPerform(ctx context.Context, step *task.Step) (runs bool, command string) {
	question := "Perform task: TASK: " + step.Banner.Name + " (N)o/(y)es/(c)ontinue: "
	answer, err := d.options.AskStep(ctx, question)
	if err != nil {
		d.parts.Abort(err)
		return false, ""
	}
	d.parts.Sink.Emit(event.Heading{Title: question})
	answer = strings.TrimSpace(answer)
	switch strings.ToLower(answer) {
	case "c", "continue":
		d.stepping.Store(false)
		return true, ""
	case "y", "yes":
		return true, ""
	}
	if opensSession.MatchString(answer) {
		return false, answer
	}
	return false, ""
}

// Execute runs a task, and again for as long as the operator asks for that.
// If the operator quits, the result that was on show still counts.
func (d *Debugger) Execute(ctx context.Context, step *task.Step, host *scope.Host, journal task.Journal) (*task.Result, error) {
	p := d.takePlan(step, host)
	for {
		result, err := step.Run(ctx, host, p.edits, journal)
		if err != nil || !d.stopsAfter(ctx, step, host, result, p) || !d.review(ctx, step, host, result, &p.edits) {
			return result, err
		}
	}
}

// takePlan also keeps a task from starting while a prompt is open.
func (d *Debugger) takePlan(step *task.Step, host *scope.Host) plan {
	if !d.opened.Load() {
		return plan{}
	}
	defer d.parts.Operator.Engage()()
	entry, _ := d.planned.LoadAndDelete(stepOnHost{step, host})
	p, _ := entry.(plan)
	return p
}

// stopsAfter applies the debugger keyword and its settings.
func (d *Debugger) stopsAfter(ctx context.Context, step *task.Step, host *scope.Host, result *task.Result, p plan) bool {
	status := result.Status()
	failed := status == event.Failed && (!result.IgnoreErrors || !d.settings.passIgnored)
	lost := failed || status == event.Unreachable
	if p.stopAfter || (p.stopIfLost && lost) {
		return true
	}
	if !lost && len(step.Source.Gathered("debugger")) == 0 {
		return false
	}
	call, err := step.NewCall(ctx, host, p.edits)
	if err != nil {
		return false
	}
	keywords, stops := call.Keywords(), false
	switch when := keywords.Text("debugger"); when {
	case "":
	case "always", "never":
		return when == "always"
	case "on_failed":
		stops = failed
	case "on_unreachable":
		stops = status == event.Unreachable
	case "on_skipped":
		stops = status == event.Skipped
	default:
		d.warn("debugger: '" + when + "' has no effect; choose from always, never, on_failed, on_unreachable and on_skipped")
	}
	return stops || (lost && (d.settings.stopOnFailure || fqcn.Short(keywords.TextOr("strategy", d.settings.strategy)) == "debug"))
}

// review puts a result to the operator, and reports whether the task is to run again with edits.
func (d *Debugger) review(ctx context.Context, step *task.Step, host *scope.Host, result *task.Result, edits *task.Edits) bool {
	if d.reviewed.Load() != host {
		d.reviewing.Lock()
		d.reviewed.Store(host)
	}
	defer d.parts.Operator.Engage()()
	if d.detached.Load() || d.options.AskCommand == nil || ctx.Err() != nil {
		return false
	}
	s := &session{debugger: d, step: step, host: host, result: result, args: edits.Args, vars: map[*scope.Host]*value.Dict{host: edits.Vars}}
	s.introduce("")
	next := s.converse(ctx, "")
	*edits = s.editsFor(host)
	d.parts.Explainer.Forget() // a file may have been mended
	return next == redo
}

// Release lets the next host come to the prompt.
func (d *Debugger) Release(host *scope.Host) {
	if d.reviewed.CompareAndSwap(host, nil) {
		d.reviewing.Unlock()
	}
}
