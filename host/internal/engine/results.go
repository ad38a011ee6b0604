package engine

import (
	"context"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/task"
	"github.com/wasible/wasible/playbook"
)

// accept acts on a host's result as soon as it has one. It returns nil if that ends the run.
func (s *step) accept(h *Host, result *task.Result) *task.Result {
	if result.Status() == event.Changed && !s.notify(h, result) {
		return nil
	}
	s.record(h, result)
	s.task.Report(h.Name, result)
	return result
}

// record counts a result, and decides where the host goes next.
func (s *step) record(h *Host, result *task.Result) {
	s.batch.engine.mu.Lock()
	defer s.batch.engine.mu.Unlock()
	tally, status := h.count(), result.Status()
	switch {
	case status == event.Skipped:
		tally.Skipped++
	case result.IsIgnored():
		tally.OK++
		tally.Ignored++
		if result.Is("changed") {
			tally.Changed++
		}
	case status == event.Unreachable:
		tally.Unreachable++
		h.progress.becomeUnreachable()
		s.batch.play.vars.HostsChanged()
	case status == event.Failed:
		if s.countsAsRescued() {
			tally.Rescued++
		} else {
			tally.Failed++
		}
		s.batch.fail(h, s.around)
	case !s.source.IsInclude(): // which is counted when it has loaded
		tally.OK++
		if status == event.Changed {
			tally.Changed++
		}
	}
	if role := s.source.Role; role != nil && status != event.Skipped && status != event.Unreachable {
		h.roles[role.Identity] = max(h.roles[role.Identity], roleStarted)
	}
}

func (s *step) countsAsRescued() bool {
	return s.around.innerRescue || s.around.rescue && (!s.source.Handler || s.batch.engine.parts.Tasks.Rules().RescuesHandlers)
}

// conclude stores what the hosts' results define, and runs what they include. It waits until
// all have finished, so that what one host sees of another never depends on timing.
func (s *step) conclude(ctx context.Context, hosts []*Host, results []*task.Result) {
	if ctx.Err() != nil {
		return
	}
	lockstep, anyLost := s.batch.play.lockstep(), false
	for i, result := range results {
		receivers := hosts[i : i+1]
		if s.runOnce && lockstep {
			receivers = s.batch.hosts
		}
		if err := s.task.Store(result, hosts[i].vars, variablesOf(receivers)); err != nil {
			s.batch.engine.parts.Abort(err)
		}
		if result.Status() == event.Failed && !result.IsIgnored() && s.countsAsRescued() {
			s.task.StoreFailure(result, hosts[i].vars)
		}
		anyLost = anyLost || result.IsLost()
	}
	var includes []*Include
	if s.source.IsInclude() {
		var failed bool
		includes, failed = s.loadIncludes(hosts, results)
		anyLost = anyLost || failed
	}
	if lockstep {
		s.applyThresholds(anyLost && (s.fatal || s.single))
	}
	for _, include := range includes {
		s.batch.runTasks(ctx, []*playbook.Task{include.Block}, include.Hosts, s.around)
	}
}

// applyThresholds fails the other hosts too, if failAll is set or max_fail_percentage is passed.
func (s *step) applyThresholds(failAll bool) {
	b, e := s.batch, s.batch.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if !failAll && b.hasTooManyFailures() {
		b.ending, failAll = tooManyFailed, true
		e.emit(event.NoHostsLeft{})
		e.emit(event.NoHostsLeft{}) // Ansible says it twice
	}
	peers := b.hosts
	if !failAll {
		peers = s.journal.FailedWithPeer()
	}
	for _, h := range peers {
		if h.progress.takesTasks() {
			s.failWithPeer(h)
		}
	}
}

// hasTooManyFailures applies max_fail_percentage. The caller holds Engine.mu.
func (b *batch) hasTooManyFailures() bool {
	if b.play.maxFailed == nil {
		return false
	}
	failed := where(b.hosts, func(h *Host) bool { return h.progress.countsAsFailed() })
	return float64(len(failed))/float64(len(b.hosts)) > *b.play.maxFailed/100
}

// failWithPeer fails a host because another has failed. The caller holds Engine.mu.
func (s *step) failWithPeer(h *Host) {
	rescuable := s.around.rescue && s.batch.ending != tooManyFailed
	if s.journal.FailWithPeer(h, rescuable, s.runOnce) == HadGoneOn {
		if rescuable {
			return
		}
		h.progress.leave() // so that it takes no always section from here
	}
	s.batch.fail(h, enclosingBlocks{}) // a rescue section that the host reaches clears this
	if s.runOnce {
		h.progress.noRescueIn = s.around.block
	}
}
