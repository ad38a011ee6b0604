package resume

import (
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/engine"
	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/host/internal/task"
)

// step is the journal of one task on the hosts that have reached it.
type step struct {
	recorder *Recorder
	play     *play
	task     *task.Step
	batch    []*engine.Host
	at       *place
	visits   map[*engine.Host]*visit
}

func (p *play) BeginStep(reached engine.Step) (engine.StepJournal, []*engine.Host) {
	r, hosts := p.recorder, reached.Hosts
	s := &step{
		recorder: r, play: p, task: reached.Task, batch: reached.Batch, at: p.placeOf(reached.Task.Source),
		visits: make(map[*engine.Host]*visit, len(hosts)),
	}
	if !r.succeeds(r.describe(s.at)) {
		return s, nil
	}
	if s.task.Source.Handler {
		for _, h := range hosts {
			p.hosts[h.Name].handlerRuns[s.at.path]++
		}
	}
	mayBeNew := strings.HasSuffix(s.at.path, factsMark) // the fact cache may have spared it before
	if reached.Single {
		hosts, mayBeNew = s.visitOnce(hosts)
	} else {
		for _, h := range hosts {
			s.visit(h, r.history.reach(s.keyOf(h)), p.hosts[h.Name].runningHandlerDue)
		}
	}
	for _, h := range hosts {
		if !s.visits[h].restored && !s.mayRun(h, mayBeNew, reached.TakesPart) {
			return s, nil
		}
	}
	return s, hosts
}

// mayRun ends the run if a host has not run this task but had gone past it, unless mayBeNew says that this is no surprise.
func (s *step) mayRun(h *engine.Host, mayBeNew bool, takesPart func(*engine.Host) bool) bool {
	r, v := s.recorder, s.visits[h]
	if catchUp := s.play.hosts[h.Name].catchUp; catchUp != nil && !v.reloads {
		catchUp()
		if !takesPart(h) { // another host had ended the play
			return false
		}
	}
	later := r.history.ahead(h.Name)
	if later == nil || mayBeNew || v.past != nil {
		return true
	}
	return r.succeeds(r.refusal(s.at.node.Pos, "%s has not run on %s, which had gone on to %s. The playbook, its variables or the "+
		"inventory now lead the host another way", title(s.at.node), later.Host, r.history.locate(later.Path)))
}

func (s *step) keyOf(h *engine.Host) journal.Key {
	return journal.Key{Host: h.Name, Path: s.at.path, N: s.play.hosts[h.Name].handlerRuns[s.at.path]}
}

func (s *step) Visit(h *engine.Host) engine.Visit { return s.visits[h] }

// visit begins a host's visit. A handler's past is dropped if it is older than the record dueAt.
func (s *step) visit(h *engine.Host, past *journal.Entry, dueAt int) *visit {
	isHandler := s.task.Source.Handler
	v := &visit{step: s, at: journal.Visit{Key: s.keyOf(h), Spare: isHandler}, past: past}
	s.visits[h] = v
	switch {
	case past == nil:
	case isHandler && past.Seq < dueAt:
		s.recorder.succeeds(s.recorder.file.Forget(past.Key))
		v.past = &journal.Entry{}
	default:
		v.reloads = s.task.ReadsVariableFiles() && s.recorder.reloadsVars(past)
		v.restored = past.IsFinal() && !v.reloads
		v.recallItems()
	}
	return v
}

// visitOnce chooses the host that runs a task for all: the one that did so before, if any. known says that there was one.
func (s *step) visitOnce(hosts []*engine.Host) (chosen []*engine.Host, known bool) {
	r, source, dueAt := s.recorder, s.task.Source, 0
	var past *journal.Entry
	for _, h := range hosts {
		past, dueAt = preferEntry(past, r.history.reach(s.keyOf(h))), max(dueAt, s.play.hosts[h.Name].runningHandlerDue)
	}
	var batch []string
	for _, h := range s.batch {
		batch = append(batch, h.Name)
		if !source.Handler {
			r.history.reach(s.keyOf(h))
			past = preferEntry(past, r.history.ranOnce[journal.Key{Host: h.Name, Path: s.at.path}])
		}
	}
	runner, known := hosts[0], past != nil
	if known && past.Host != runner.Name {
		i := slices.IndexFunc(hosts, func(h *engine.Host) bool { return h.Name == past.Host })
		switch {
		case past.State == journal.Skipped && !source.IsMeta():
			past = nil // nothing ran, and its condition may hold for the host that is now first
		case i >= 0:
			runner = hosts[i]
		case !past.HasProgress():
			past = nil
		case !past.IsFinal() || source.IsInclude():
			r.parts.Abort(r.refusal(source.Pos, "%s runs once, and was begun by %s, which does not come to it in this run",
				title(source), past.Host))
			return nil, false
		}
	}
	v := s.visit(runner, past, dueAt)
	isSound := func(h *engine.Host) bool { return r.countFailures(h.Name) == 0 }
	v.at.Batch = batch
	v.at.Spare = v.at.Spare || (!isSound(runner) && slices.ContainsFunc(hosts, isSound))
	return []*engine.Host{runner}, known
}

func (s *step) FailedWithPeer() (hosts []*engine.Host) {
	history := s.recorder.history
	if !history.peerFailures[s.at.path] {
		return nil
	}
	for _, h := range s.batch {
		if history.past.Entries[peerFailureKey(s.keyOf(h))] != nil {
			hosts = append(hosts, h)
		}
	}
	return hosts
}

func (s *step) FailWithPeer(h *engine.Host, rescuable, runOnce bool) engine.Whereabouts {
	r, at := s.recorder, journal.Visit{Key: peerFailureKey(s.keyOf(h))}
	switch {
	case r.history.reach(at.Key) != nil:
	case r.history.ahead(h.Name) != nil:
		return engine.HadGoneOn
	case rescuable && !runOnce && s.visits[h] != nil:
		r.end(at, journal.Done, nil)
	default:
		r.keepFailure(at)
	}
	return engine.IsHere
}

// end writes how a visit has ended, after any secrets that its data may hold.
func (r *Recorder) end(at journal.Visit, state journal.State, data []byte) (seq int, ok bool) {
	if !r.succeeds(r.keepSecrets()) {
		return 0, false
	}
	seq, err := r.file.End(at, state, data)
	return seq, r.succeeds(err)
}
