package resume

import (
	"github.com/wasible/wasible/host/internal/engine"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/host/internal/task"
	"github.com/wasible/wasible/sdk/value"
)

// visit is the journal of one host at one step.
type visit struct {
	step     *step
	at       journal.Visit
	past     *journal.Entry // of an earlier run, if any
	restored bool           // past stands in for the task
	reloads  bool           // it had finished, and reads its edited files of variables again

	// These are by item, which is "" for a task without a loop.
	finished map[string][]byte
	granted  map[string]bool   // the operator has said that they happened
	jobs     map[string]string // the ids of jobs that are started again

	items   []string // the names of the loop's items
	current work
}

// work is a task without a loop, or one item of a loop.
type work struct {
	item    string
	number  int  // of the item, from 1
	begun   bool // the journal knows that it may have changed something
	inDoubt bool
}

var decisions = map[engine.Decision]journal.State{engine.Ran: journal.Done, engine.Skipped: journal.Skipped, engine.Declined: journal.Declined}

func (v *visit) Past() engine.Decision {
	if !v.restored {
		return engine.NotRun
	}
	for decision, state := range decisions {
		if state == v.past.State {
			return decision
		}
	}
	return engine.Ran
}

func (v *visit) KeepDecision(decision engine.Decision) {
	v.step.recorder.end(v.at, decisions[decision], nil)
}

func (v *visit) Replay() (result *task.Result, own bool) {
	result, own = v.restore(v.past.Data), v.past.Host == v.at.Host
	if result != nil && own {
		v.noteNotifications(result, v.past.Seq)
	}
	return result, own
}

// restore reads back a result. It returns nil, and ends the run, if it cannot.
func (v *visit) restore(data []byte) *task.Result {
	r := v.step.recorder
	stored, ok := r.decode(data).(*value.Dict)
	if !ok {
		return nil
	}
	result := restoredResult(stored)
	r.succeeds(v.step.task.Restore(result))
	return result
}

func (v *visit) Keep(result *task.Result) engine.Kept {
	r := v.step.recorder
	data, ok := r.encode(storedResult(result, false))
	if !ok {
		return engine.KeepFailed
	}
	state, kept := v.stateOf(result), engine.GoOn
	if result.Status() == event.Skipped {
		state = journal.Skipped
	}
	if result.IsLost() && r.history.ahead(v.at.Host) != nil {
		kept = engine.StopHost
		if state == journal.Done {
			state = journal.Failed
		}
	}
	v.at.Changed = result.Is("changed")
	seq, ok := r.end(v.at, state, data)
	if !ok {
		return engine.KeepFailed
	}
	if state == journal.Failed || state == journal.Unknown {
		r.addFailure(v.at.Host, seq)
	}
	v.noteNotifications(result, seq)
	return kept
}

func (v *visit) stateOf(result *task.Result) journal.State {
	switch {
	case !result.IsLost(), result.Status() == event.Failed && v.step.task.Rescuable:
		return journal.Done
	case v.current.inDoubt:
		return journal.Unknown
	}
	return journal.Failed
}

func (v *visit) noteNotifications(result *task.Result, seq int) {
	if result.Status() != event.Changed {
		return
	}
	notifiedAt := v.step.play.hosts[v.at.Host].notifiedAt
	for _, name := range result.Notifications() {
		notifiedAt[name] = max(notifiedAt[name], seq)
	}
}
