// Package engine schedules a run: it decides which task comes next on which hosts. What a task
// does is for package task, and what it sees for package scope. The engine emits events and never prints.
//
// A run is taken apart from the outside in, with one type and file for each level:
//
//   - Engine (engine.go) runs playbooks, and keeps each Host's progress (progress.go) and counts.
//   - play (play.go) reads a play's strategy, and splits its hosts into batches.
//   - batch (batch.go) takes some hosts through the play's sections; flow.go walks its blocks and
//     roles, and handlers.go notes and runs its handlers.
//   - step (step.go) is one task on the hosts that have reached it; results.go acts on what they
//     return, and include.go and meta.go carry out the tasks that steer the play.
//
// Under the linear strategy one goroutine walks the play with all hosts of a batch, in lockstep. Under
// the free strategy each host walks it alone. Resuming and debugging plug in through Journal and Debugger.
package engine

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/prompt"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/selection"
	"github.com/wasible/wasible/host/internal/task"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/playbook"
)

// Parts are what an engine works with.
type Parts struct {
	Scopes   *scope.Run
	Tasks    *task.Runner
	Hosts    selection.Hosts
	Operator *prompt.Operator
	Sink     event.Sink
	// Abort ends the context of the run.
	Abort func(cause error)
	// Journal and Debugger may be nil.
	Journal  Journal
	Debugger Debugger
}

// Engine runs playbooks against one inventory.
type Engine struct {
	parts     Parts
	options   Options
	start     *selection.Start
	playbooks int // how many have run

	mu    sync.Mutex // guards hosts, the progress and tally of each, failLater, and a batch's ending
	hosts map[string]*Host
	// failLater are the hosts that count as failed from the next batch on, even if they are rescued in this one.
	failLater []*Host
}

// New returns an engine.
func New(parts Parts, options Options) *Engine {
	if parts.Journal == nil {
		parts.Journal = noJournal{}
	}
	if parts.Debugger == nil {
		parts.Debugger = noDebugger{}
	}
	return &Engine{parts: parts, options: options, start: selection.StartAt(options.StartAt), hosts: map[string]*Host{}}
}

// Run runs plays, and returns the exit status that the hosts have earned so far.
// path is that of their playbook, if they have one.
func (e *Engine) Run(ctx context.Context, path string, plays []*playbook.Play) (status int, err error) {
	e.parts.Tasks.Preload(plays)
	if path != "" {
		e.announce(path, len(plays))
	}
	number := e.playbooks
	e.playbooks++
	for i := range plays {
		goOn, err := e.runPlay(ctx, plays[i], e.parts.Journal.BeginPlay(number, plays, i))
		if diag.IsInterrupted(err) {
			e.parts.Tasks.Jobs.Cancel()
			e.recap()
		}
		if err != nil {
			return 0, err
		}
		if !goOn {
			break
		}
	}
	if path != "" && e.options.RetryFiles {
		e.writeRetryFile(path)
	}
	e.recap()
	if !e.start.Reached() {
		e.warn("No matching task \"" + e.options.StartAt + "\" found. Note: --start-at-task can only follow static includes.")
	}
	return e.exitStatus(), nil
}

func (e *Engine) announce(path string, plays int) {
	e.emit(event.PlaybookStart{Path: path})
	e.emit(event.Heading{Title: "PLAYBOOK: " + filepath.Base(path), Verbosity: 2})
	e.emit(event.Notice{Message: fmt.Sprintf("%d plays in %s", plays, path), Verbosity: 2})
	if e.options.Check && e.options.CheckMarkers {
		e.emit(event.Heading{Title: "DRY RUN"})
	}
}

func (e *Engine) recap() {
	recap := event.Recap{Custom: e.parts.Tasks.Stats(), Check: e.options.Check}
	for _, name := range slices.Sorted(maps.Keys(e.hosts)) {
		if e.HasResults(name) {
			recap.Hosts = append(recap.Hosts, e.hosts[name].tally)
		}
	}
	e.emit(recap)
}

// HasResults reports whether any task has counted for a host. It is for when no play is running.
func (e *Engine) HasResults(name string) bool {
	h := e.hosts[name]
	return h != nil && h.hasResults
}

func (e *Engine) exitStatus() (status int) {
	for _, h := range e.hosts {
		switch {
		case h.progress.state == unreachable:
			return diag.ExitUnreachable
		case h.progress.isLost():
			status = diag.ExitFailed
		}
	}
	return status
}

// lost picks the hosts that have failed or are unreachable.
func (e *Engine) lost(names []string) (lost []string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, name := range names {
		if h := e.hosts[name]; h != nil && h.progress.isLost() {
			lost = append(lost, name)
		}
	}
	return lost
}

func (e *Engine) emit(message event.Event) { e.parts.Sink.Emit(message) }

func (e *Engine) warn(message string) { e.emit(event.Warning{Message: message}) }
