package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/value"
)

// Debug is what the command line says about tracing tasks and stopping at them.
type Debug struct {
	Step, Trace bool
	Breakpoints []Breakpoint
}

// debugger decides where a run stops for the operator.
type debugger struct {
	stepping atomic.Bool // --step is still asking
	// following has the hosts for whose next task the operator has asked. Engine.asking guards it.
	following map[*host]bool
	// floor is held for the host under review, from its first prompt until its result is shown.
	floor    sync.Mutex
	reviewed atomic.Pointer[host]
	// opened is set once there has been a prompt, and detached once there is to be no other.
	opened, detached atomic.Bool
	// attended says that the command line asked for prompts, so that someone answers even without a terminal.
	attended    bool
	breakpoints *breakpoints
	planned     sync.Map // turn → *edits, from a prompt before the task
	assigned    atomic.Pointer[map[*host]*value.Dict]

	failures  explainer
	redacting sync.Once
}

// turn is a task on one host.
type turn struct {
	step *step
	host *host
}

// edits are what the operator has changed for one turn.
type edits struct {
	args                  *value.Dict // in place of the task's own, or nil
	vars                  *value.Dict
	stopAfter, stopIfLost bool
}

var errQuit = &diag.Error{Exit: diag.ExitInterrupted, Err: errors.New("User interrupted execution")}

func (d *debugger) configure(options Debug) {
	d.stepping.Store(options.Step)
	d.attended = options.Step || len(options.Breakpoints) > 0
	d.breakpoints, d.following = newBreakpoints(options.Breakpoints), map[*host]bool{}
}

func (e *Engine) explainer() *explainer {
	d := &e.debugger
	d.redacting.Do(func() { d.failures.Redact = e.secrets.redact })
	return &d.failures
}

// variablesOf returns what the operator has set for the rest of the run.
func (d *debugger) variablesOf(h *host) *value.Dict {
	if all := d.assigned.Load(); all != nil {
		return (*all)[h]
	}
	return nil
}

// assign is for the holder of Engine.asking.
func (d *debugger) assign(h *host, name string, definition value.Value) {
	all := map[*host]*value.Dict{}
	if earlier := d.assigned.Load(); earlier != nil {
		maps.Copy(all, *earlier)
	}
	all[h] = all[h].Clone()
	all[h].Set(name, definition)
	d.assigned.Store(&all)
}

// confirm applies --step and --break, and reports whether the hosts are to run the task.
func (st *step) confirm(ctx context.Context, hosts []*member) bool {
	d := &st.debugger
	if !d.attended && !d.opened.Load() {
		return true
	}
	st.asking.Lock()
	defer st.asking.Unlock()
	if d.detached.Load() || ctx.Err() != nil {
		return ctx.Err() == nil
	}
	p := &debugPrompt{step: st, host: hosts[0].host, hosts: hosts, vars: map[*host]*value.Dict{}}
	reason := st.breakpointFor(hosts)
	followed := slices.IndexFunc(hosts, func(m *member) bool { return d.following[m.host] })
	if followed >= 0 {
		p.host = hosts[followed].host
	}
	if reason == "" && (followed >= 0 || (st.lockstep && len(d.following) > 0)) {
		reason = "Next task"
	}
	first := ""
	if reason == "" && !d.stepping.Load() {
		return true
	} else if reason == "" {
		var runs bool
		if runs, first = st.askToPerform(ctx); first == "" {
			return runs
		}
	}
	p.introduce(reason)
	next := p.converse(ctx, first)
	if next == proceed {
		d.stepping.Store(false)
	}
	if next == quit || next == skip {
		return false
	}
	for _, m := range hosts {
		d.planned.Store(turn{st, m.host}, &edits{
			args: p.args, vars: p.vars[m.host], stopAfter: next == redo && m.host == p.host, stopIfLost: next == advance,
		})
	}
	return true
}

// askToPerform is the question of --step. The answer may also be a command for the debugger.
func (st *step) askToPerform(ctx context.Context) (runs bool, command string) {
	d := &st.debugger
	question := "Perform task: TASK: " + st.banner.Name + " (N)o/(y)es/(c)ontinue: "
	answer, err := st.askOperator(ctx, st.options.AskStep, question)
	if err != nil {
		st.abort(err)
		return false, ""
	}
	defer st.emit(event.Heading{Title: question})
	switch answer = strings.TrimSpace(answer); strings.ToLower(answer) {
	case "c", "continue":
		d.stepping.Store(false)
		return true, ""
	case "y", "yes":
		return true, ""
	}
	if opensPrompt.MatchString(answer) {
		return false, answer
	}
	return false, ""
}

// editsFor returns what a prompt has planned for a turn. No turn begins while a prompt is open.
func (st *step) editsFor(h *host) edits {
	if !st.debugger.opened.Load() {
		return edits{}
	}
	st.asking.Lock()
	defer st.asking.Unlock()
	entry, _ := st.debugger.planned.LoadAndDelete(turn{st, h})
	if planned, ok := entry.(*edits); ok {
		return *planned
	}
	return edits{}
}

// stopsAfter applies the debugger keyword and its settings.
func (c *call) stopsAfter(result *outcome, changes edits) bool {
	status, probe := result.status(), c.settings
	failed := status == event.Failed && (!result.ignoreErrors || !c.config.Bool("TASK_DEBUGGER_IGNORE_ERRORS"))
	lost := failed || status == event.Unreachable
	if changes.stopAfter || (changes.stopIfLost && lost) {
		return true
	}
	stops := false
	switch when := probe.text("debugger"); when {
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
		c.warn("debugger: '" + when + "' has no effect; choose from always, never, on_failed, on_unreachable and on_skipped")
	}
	return stops || (lost && (c.config.Bool("ENABLE_TASK_DEBUGGER") ||
		fqcn.Short(probe.textOr("strategy", c.config.String("DEFAULT_STRATEGY"))) == "debug"))
}

// review puts a result to the operator, and reports whether the task is to run again with changes.
func (st *step) review(ctx context.Context, h *host, result *outcome, changes *edits) bool {
	if d := &st.debugger; d.reviewed.Load() != h {
		d.floor.Lock()
		d.reviewed.Store(h)
	}
	st.asking.Lock()
	defer st.asking.Unlock()
	if st.debugger.detached.Load() || st.options.AskDebugger == nil {
		return false
	}
	next := quit
	if ctx.Err() == nil {
		p := &debugPrompt{step: st, host: h, result: result, args: changes.args, vars: map[*host]*value.Dict{h: changes.vars}}
		p.introduce("")
		next = p.converse(ctx, "")
		changes.args, changes.vars = p.args, p.vars[h]
	}
	if next == quit {
		st.settle(h, result)
	}
	st.explainer().forget() // a file may have been mended
	return next == redo
}

// endReview lets the next host come to the prompt.
func (d *debugger) endReview(h *host) {
	if d.reviewed.CompareAndSwap(h, nil) {
		d.floor.Unlock()
	}
}

// settle journals and counts a result that was waiting at a prompt when the run ended.
func (st *step) settle(h *host, result *outcome) {
	if i := slices.IndexFunc(st.members, func(m *member) bool { return m.host == h }); i >= 0 && st.keep(st.members[i], result) {
		st.accept(st.members[i], result)
	}
}
