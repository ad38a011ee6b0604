package engine

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/playbook"
)

// trail is what the journal needs to know of a member.
type trail struct {
	runs map[string]int // of handlers, by path
	// A handler's earlier run stands only if it is newer than all that notified it.
	// These are numbers of records: by notification, by handler, and for the handler that is running.
	noticed  map[string]int
	notifier map[*playbook.Task]int
	floor    int
	// handled is how many of the host's failures are not for the next rescue to settle.
	handled int
	// catchUp, under the free strategy, waits until every host has come to where it had stopped.
	catchUp func()
}

func (p *playRun) newTrail(h *host) trail {
	if p.journal == nil {
		return trail{}
	}
	return trail{runs: map[string]int{}, noticed: map[string]int{}, notifier: map[*playbook.Task]int{}, handled: len(h.failures)}
}

// notifyHandler makes a handler due, because of the record numbered seq.
func (m *member) notifyHandler(handler *playbook.Task, seq int) {
	if m.notified[handler] = true; seq > 0 {
		m.notifier[handler] = max(m.notifier[handler], seq)
	}
}

// visit is a host's turn at a step. A nil one belongs to a run without a journal.
type visit struct {
	journal.Visit
	past     *journal.Entry // of an earlier run, if any
	restored bool           // past stands in for the task
	reloads  bool           // it had finished, and reads its edited files of variables again
	unit                    // being run
	items    map[string][]byte
	granted  map[string]bool
	jobs     map[string]string // the ids that jobs had which are started again, by item
}

func (v *visit) isRestored() bool { return v != nil && v.restored }

// admit decides which hosts take the step, and which of them have yet to run it. With once, one takes it for all.
func (st *step) admit(hosts []*member, once bool) (taking, fresh []*member) {
	if st.journal == nil {
		if once {
			hosts = hosts[:1]
		}
		return hosts, hosts
	}
	if st.at = st.placeOf(st.task); !st.journaled(st.journal.describe(st.at)) {
		return nil, nil
	}
	st.visits = make(map[*host]*visit, len(hosts))
	for _, m := range hosts {
		if st.task.Handler {
			m.runs[st.at.path]++
		}
	}
	expected := strings.HasSuffix(st.at.path, factsMark) // the fact cache may have spared it before
	if once {
		m, known := st.visitOnce(hosts)
		if hosts, expected = []*member{m}, known; m == nil {
			return nil, nil
		}
	} else {
		for _, m := range hosts {
			st.visit(m, st.journal.take(st.keyOf(m)), m.floor)
		}
	}
	for _, m := range hosts {
		v := st.visits[m.host]
		if v.restored {
			continue
		}
		if m.catchUp != nil && !v.reloads {
			m.catchUp()
			if len(st.active(hosts)) == 0 { // another host had ended the play
				return nil, nil
			}
		}
		if later := st.journal.ahead(m.name); later != nil && !expected && v.past == nil {
			st.abort(st.journal.outOfOrder(st.at, later))
			return nil, nil
		}
		fresh = append(fresh, m)
	}
	return hosts, fresh
}

func (st *step) keyOf(m *member) journal.Key {
	return journal.Key{Host: m.name, Path: st.at.path, N: m.runs[st.at.path]}
}

func (st *step) visit(m *member, past *journal.Entry, floor int) *visit {
	v := &visit{Visit: journal.Visit{Key: st.keyOf(m), Spare: st.task.Handler}, past: past}
	st.visits[m.host] = v
	switch {
	case past == nil:
	case st.task.Handler && past.Seq < floor:
		st.journaled(st.journal.Forget(past.Key))
		v.past = &journal.Entry{}
	default:
		v.reloads = st.reloadsVars(past)
		v.restored = past.IsFinal() && !v.reloads
		st.recallItems(v)
	}
	return v
}

// visitOnce chooses the host that runs a task for all: the one that did so before, if any. known says that there was one.
func (st *step) visitOnce(hosts []*member) (runner *member, known bool) {
	r, floor := st.journal, 0
	var past *journal.Entry
	for _, m := range hosts {
		past, floor = weightier(past, r.take(st.keyOf(m))), max(floor, m.floor)
	}
	var batch []string
	for _, m := range st.members {
		if batch = append(batch, m.name); !st.task.Handler {
			r.take(st.keyOf(m))
			past = weightier(past, r.shared[journal.Key{Host: m.name, Path: st.at.path}])
		}
	}
	runner, known = hosts[0], past != nil
	if known && past.Host != runner.name {
		i := slices.IndexFunc(hosts, func(m *member) bool { return m.name == past.Host })
		switch {
		case past.State == journal.Skipped && st.task.Builtin != "meta":
			past = nil // nothing ran, and its condition may hold for the host that is now first
		case i >= 0:
			runner = hosts[i]
		case !past.HasProgress():
			past = nil
		case !past.IsFinal() || st.task.IsInclude():
			st.abort(r.refusal(st.task.Pos, "%s runs once, and was begun by %s, which does not come to it in this run",
				title(st.task), past.Host))
			return nil, false
		}
	}
	v := st.visit(runner, past, floor)
	st.mu.Lock()
	defer st.mu.Unlock()
	v.Batch = batch
	v.Spare = v.Spare || (len(runner.failures) > 0 && slices.ContainsFunc(hosts, func(m *member) bool { return len(m.failures) == 0 }))
	return runner, known
}

// withoutDeclined drops the hosts on which the operator has passed over the task, now or in an earlier run.
func (st *step) withoutDeclined(ctx context.Context, hosts []*member, confirmed bool) []*member {
	if st.journal == nil && confirmed {
		return hosts
	}
	return slices.DeleteFunc(slices.Clone(hosts), func(m *member) bool {
		v := st.visits[m.host]
		if v.isRestored() {
			return v.past.State == journal.Declined
		}
		if v != nil && !confirmed && ctx.Err() == nil {
			st.end(v, journal.Declined, nil)
		}
		return !confirmed
	})
}

func (st *step) end(v *visit, state journal.State, data []byte) (seq int, ok bool) {
	if !st.journaled(st.keepSecrets()) {
		return 0, false
	}
	seq, err := st.journal.End(v.Visit, state, data)
	return seq, st.journaled(err)
}

// replay stands in for running the task.
func (st *step) replay(m *member, past *journal.Entry) *outcome {
	result := st.restore(st.host(past.Host), past.Data)
	if result == nil {
		return nil
	}
	if result.seq = past.Seq; past.Host != m.name { // it ran once, on a host that is not here
		return result
	}
	return st.accept(m, result)
}

// keep writes the outcome of a task that has run. It returns false if that fails.
func (st *step) keep(m *member, result *outcome) bool {
	v := st.visits[m.host]
	if v == nil {
		return true
	}
	data, ok := st.encode(result.stored(false))
	if !ok {
		return false
	}
	state := st.stateOf(v, result)
	v.Changed = result.is("changed")
	if result.status() == event.Skipped {
		state = journal.Skipped
	}
	// A host that had gone further keeps its way open, and so takes no rescue or always from here.
	stops := isLost(result) && st.journal.ahead(m.name) != nil
	if stops && state == journal.Done {
		state = journal.Failed
	}
	if result.seq, ok = st.end(v, state, data); ok && (state == journal.Failed || state == journal.Unknown) {
		st.mu.Lock()
		defer st.mu.Unlock()
		m.failures, m.ended, m.failed = append(m.failures, result.seq), m.ended || stops, m.failed || stops
	}
	return ok
}

func isLost(result *outcome) bool {
	status := result.status()
	return !result.ignored() && (status == event.Failed || status == event.Unreachable)
}

func (st *step) stateOf(v *visit, result *outcome) journal.State {
	switch {
	case !isLost(result), result.status() == event.Failed && st.around.rescue:
		return journal.Done
	case v.inDoubt:
		return journal.Unknown
	}
	return journal.Failed
}

// keepDecision writes whether a meta task's condition held.
func (st *step) keepDecision(m *member, skip bool) {
	if v := st.visits[m.host]; v != nil && skip {
		st.end(v, journal.Skipped, nil)
	} else if v != nil {
		st.end(v, journal.Done, nil)
	}
}

// keepFailure writes a failure that is not the task's result. The caller holds st.mu.
func (st *step) keepFailure(m *member, at journal.Visit) {
	if seq, err := st.journal.End(at, journal.Failed, nil); st.journaled(err) {
		m.failures = append(m.failures, seq)
	}
}

// settleFailures makes a host's failures final, but for the first few. The caller holds p.mu.
func (p *playRun) settleFailures(m *member, but int) {
	if len(m.failures) > but {
		p.journaled(p.journal.Settle(m.failures[but:]))
		m.failures = m.failures[:but]
	}
}

func (st *step) draggedKey(m *member) journal.Key {
	key := st.keyOf(m)
	key.N = -1 - key.N
	return key
}

// wasDragged reports whether another host's failure at this step took m with it in an earlier run, for good.
func (st *step) wasDragged(m *member) bool {
	return st.journal != nil && st.journal.dragged[st.at.path] && st.journal.past.Entries[st.draggedKey(m)] != nil
}

// drag reports whether m is to fail with another host. The caller holds st.mu.
func (st *step) drag(m *member) bool {
	if st.journal == nil || st.journal.take(st.draggedKey(m)) != nil {
		return true
	}
	rescued := st.around.rescue && !st.giveUp
	switch {
	case st.journal.ahead(m.name) != nil:
		m.ended = !rescued // it had passed this step, and stays where it was
		return m.ended
	case rescued && !st.runOnce && st.visits[m.host] != nil:
		st.end(&visit{Visit: journal.Visit{Key: st.draggedKey(m)}}, journal.Done, nil)
	default:
		st.keepFailure(m, journal.Visit{Key: st.draggedKey(m)})
	}
	return true
}

// isBehind reports whether a host of a free play has yet to come to where it had stopped in that play.
func (p *playRun) isBehind(m *member) bool {
	if m.catchUp == nil {
		return false
	}
	later := p.journal.ahead(m.name)
	return later != nil && isBelow(later.Path, p.origin.path)
}

// resumeFree lets no host run a task before all have their variables back.
func (p *playRun) resumeFree(ctx context.Context) {
	var behind sync.WaitGroup
	behind.Add(len(p.members))
	pins := make(chan struct{}, p.forks)
	inParallel(len(p.members), len(p.members), func(i int) {
		m, arrive, holdsPin := p.members[i], sync.OnceFunc(behind.Done), false
		m.catchUp = sync.OnceFunc(func() {
			arrive()
			if behind.Wait(); p.pinned {
				pins <- struct{}{}
				holdsPin = true
			}
		})
		p.runSections(ctx, p.members[i:i+1])
		if arrive(); holdsPin {
			<-pins
		}
	})
}
