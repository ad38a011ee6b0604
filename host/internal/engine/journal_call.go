package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// unit is a task without a loop, or one item of a loop.
type unit struct {
	item    string // empty without a loop
	number  int    // of the item, from 1
	begun   bool   // the journal knows that it may have changed something
	inDoubt bool
}

// recallItems takes over the finished items of an earlier run, but for those whose job is to be started again.
func (st *step) recallItems(v *visit) {
	v.items, v.granted = maps.Clone(v.past.Items), maps.Clone(v.past.Granted)
	for item, job := range v.past.Jobs {
		if _, ended := st.journal.past.JobResults[job.ID]; !ended {
			if v.jobs == nil {
				v.jobs = map[string]string{}
			}
			v.restored, v.jobs[item] = false, job.ID
			delete(v.items, item)
		}
	}
	if !v.restored && len(v.items) > 0 && st.task.Own("loop") == nil {
		st.abort(st.journal.refusal(st.task.Pos, "%s has lost its loop, of which %s had finished %s",
			title(st.task), v.Host, counted(len(v.items), "item")))
	}
}

// itemKeys names a loop's items by their values, so that finished ones are known again in another order.
func (c *call) itemKeys(items []value.Value) []string {
	v := c.visits[c.host]
	if _, computes := actions[c.task.Builtin]; v == nil || (computes && c.task.Builtin != "pause") {
		return nil
	}
	keys, seen, found := make([]string, len(items)), map[string]int{}, 0
	for i, item := range items {
		digest := journal.Digest(item)
		keys[i] = digest + strconv.Itoa(seen[digest])
		if seen[digest]++; v.items[keys[i]] != nil {
			found++
		}
	}
	if found < len(v.items) {
		c.abort(c.journal.refusal(c.task.Pos, "the loop of %s no longer holds %d of the %d items that %s had finished",
			title(c.task), len(v.items)-found, len(v.items), c.host.name))
	}
	return keys
}

// runItem runs item i of a loop, unless an earlier run has finished it. That holds once: a redo runs it.
func (c *call) runItem(ctx context.Context, keys []string, i int) (*outcome, error) {
	if keys == nil {
		return c.run(ctx)
	}
	v, key := c.visits[c.host], keys[i]
	if data, ok := v.items[key]; ok {
		delete(v.items, key)
		if result := c.restore(c.host, data); result != nil {
			return result, nil
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	v.unit = unit{item: key, number: i + 1}
	defer func() { v.unit = unit{} }()
	result, err := c.run(ctx)
	state, data := journal.Failed, []byte(nil)
	if err == nil {
		state = c.stateOf(v, result)
	}
	if ctx.Err() != nil || state == journal.Unknown || (!v.begun && (err != nil || result.status() == event.Skipped)) {
		return result, err
	}
	if state == journal.Done {
		var ok bool
		if data, ok = c.encode(result.stored(true)); !ok {
			return result, err
		}
	}
	at := v.Visit
	at.Changed = state == journal.Done && result.is("changed")
	c.journaled(cmp.Or(c.keepSecrets(), c.journal.EndItem(at, key, state, data)))
	return result, err
}

func (c *call) isItemRestored(keys []string, i int) bool {
	return keys != nil && c.visits[c.host].items[keys[i]] != nil
}

// takenAsDone is the result of something that the operator says has happened.
func takenAsDone() *outcome {
	return succeeded("changed", true, "failed", false, "msg", "Taken as done when the run was resumed")
}

// announce is for just before a module runs. It returns a result if the operator has taken its place.
func (c *call) announce(ctx context.Context) (context.Context, *outcome, error) {
	v := c.visits[c.host]
	if _, computes := actions[c.action]; v == nil || computes {
		return ctx, nil, nil
	}
	v.inDoubt = false
	if v.granted[v.item] {
		delete(v.granted, v.item) // a redo runs it
		result := takenAsDone()
		result.data.Set("changed", c.canChange())
		return ctx, result, nil
	}
	if check, _ := c.flagOr("check_mode", c.options.Check); !v.begun && !check && !c.traits().ReadOnly {
		if v.begun = true; !c.journaled(c.journal.Begin(v.Visit, v.item, v.number)) {
			return ctx, nil, context.Cause(ctx)
		}
	}
	if v.begun && c.number("async", 0) > 0 && c.number("poll", float64(c.config.Int("DEFAULT_POLL_INTERVAL"))) <= 0 {
		ctx = context.WithValue(ctx, jobWatchKey{}, c.watchJob(v))
	}
	return ctx, nil, nil
}

// creditEarlierAttempt reports a change that is no longer to be found, because an attempt that did not count may have made it.
// Otherwise its handlers would never run.
func (c *call) creditEarlierAttempt(result *outcome) {
	if v := c.visits[c.host]; v != nil && c.journal.past.Redone[v.Key][v.item] && result.status() == event.OK && c.canChange() {
		result.data.Set("changed", true)
	}
}

// canChange is false for a task with changed_when: false.
func (c *call) canChange() bool {
	return !slices.ContainsFunc(playbook.Listed(c.task.Own("changed_when")), func(condition value.Value) bool {
		holds, isConstant := value.AsBool(condition)
		return isConstant && !holds
	})
}

// noteDoubt marks a failure after which the task may or may not have done its work.
func (c *call) noteDoubt(result *outcome) {
	if v := c.visits[c.host]; v != nil && result != nil {
		v.inDoubt = result.inDoubt || result.data.Has("timedout") || result.connectionLost
	}
}

func (c *call) watchJob(v *visit) jobWatch {
	e, at, of := c.Engine, v.Visit, v.unit
	return jobWatch{
		id:      v.jobs[of.item], // later tasks may hold it
		started: func(id string) { e.journaled(e.journal.StartJob(at, of.item, of.number, id)) },
		ended: func(id string, result *value.Dict) {
			if data, ok := e.encode(result); ok {
				e.journaled(e.journal.EndJob(id, data))
			}
		},
	}
}
