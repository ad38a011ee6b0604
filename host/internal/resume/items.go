package resume

import (
	"cmp"
	"context"
	"maps"
	"strconv"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/host/internal/task"
	"github.com/wasible/wasible/sdk/value"
)

// This is the part of a visit that implements task.Journal.

// recallItems takes over the finished items of an earlier run, but for those whose job is to be started again.
func (v *visit) recallItems() {
	r, source := v.step.recorder, v.step.task.Source
	v.finished, v.granted, v.jobs = maps.Clone(v.past.Items), maps.Clone(v.past.Granted), map[string]string{}
	for item, job := range v.past.Jobs {
		if _, ended := r.history.past.JobResults[job.ID]; !ended {
			v.restored, v.jobs[item] = false, job.ID
			delete(v.finished, item)
		}
	}
	if !v.restored && len(v.finished) > 0 && source.Own("loop") == nil {
		r.parts.Abort(r.refusal(source.Pos, "%s has lost its loop, of which %s had finished %s",
			title(source), v.at.Host, counted(len(v.finished), "item")))
	}
}

// BeginLoop names items by their values, so that finished ones are known again in another order.
func (v *visit) BeginLoop(items []value.Value) {
	v.items = make([]string, len(items))
	seen, found := map[string]int{}, 0
	for i, item := range items {
		digest := journal.Digest(item)
		v.items[i] = digest + strconv.Itoa(seen[digest])
		seen[digest]++
		if v.HasItem(i) {
			found++
		}
	}
	if r, source := v.step.recorder, v.step.task.Source; found < len(v.finished) {
		r.parts.Abort(r.refusal(source.Pos, "the loop of %s no longer holds %d of the %d items that %s had finished",
			title(source), len(v.finished)-found, len(v.finished), v.at.Host))
	}
}

func (v *visit) HasItem(i int) bool { return v.finished[v.items[i]] != nil }

// BeginItem gives an earlier result only once, so that the debugger's redo runs the item.
func (v *visit) BeginItem(i int) *task.Result {
	item := v.items[i]
	if data, ok := v.finished[item]; ok {
		delete(v.finished, item)
		if result := v.restore(data); result != nil {
			return result
		}
	}
	v.current = work{item: item, number: i + 1}
	return nil
}

func (v *visit) EndItem(ctx context.Context, result *task.Result) {
	defer func() { v.current = work{} }()
	state := journal.Failed
	if result != nil {
		state = v.stateOf(result)
	}
	didNothing := !v.current.begun && (result == nil || result.Status() == event.Skipped)
	if ctx.Err() != nil || state == journal.Unknown || didNothing {
		return
	}
	r, at := v.step.recorder, v.at
	var data []byte
	if state == journal.Done {
		var ok bool
		if data, ok = r.encode(storedResult(result, true)); !ok {
			return
		}
	}
	at.Changed = state == journal.Done && result.Is("changed")
	r.succeeds(cmp.Or(r.keepSecrets(), r.file.EndItem(at, v.current.item, state, data)))
}

func (v *visit) BeginAttempt(mayChange bool) (standIn *value.Dict, err error) {
	r, current := v.step.recorder, &v.current
	current.inDoubt = false
	if v.granted[current.item] {
		delete(v.granted, current.item) // so that the debugger's redo runs it
		return takenAsDone(), nil
	}
	if mayChange && !current.begun {
		current.begun = true
		err = r.file.Begin(v.at, current.item, current.number)
		r.succeeds(err)
	}
	return nil, err
}

func (v *visit) EndAttempt(result *task.Result) { v.current.inDoubt = result.InDoubt }

func (v *visit) MayHaveChanged() bool {
	return v.step.recorder.history.past.Redone[v.at.Key][v.current.item]
}

func (v *visit) WatchJob() *task.JobWatch {
	if !v.current.begun {
		return nil
	}
	r, at, of := v.step.recorder, v.at, v.current
	return &task.JobWatch{
		ID:      v.jobs[of.item], // later tasks may hold it
		Started: func(id string) { r.succeeds(r.file.StartJob(at, of.item, of.number, id)) },
		Ended: func(id string, result *value.Dict) {
			if data, ok := r.encode(result); ok {
				r.succeeds(r.file.EndJob(id, data))
			}
		},
	}
}
