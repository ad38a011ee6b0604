package engine

import (
	"context"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/keyword"
	"github.com/wasible/wasible/host/internal/parallel"
	"github.com/wasible/wasible/host/internal/task"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/playbook"
)

// step is one task on the hosts that have reached it.
type step struct {
	batch   *batch
	source  *playbook.Task
	task    *task.Step
	journal StepJournal
	around  enclosingBlocks

	runOnce bool // the keyword
	single  bool // one host runs the task for all, by that keyword or by the task's nature
	fatal   bool // any_errors_fatal
	// throttle bounds how many hosts run the task at once, if it is above 0. careful does so at carefulForks.
	throttle int
	careful  bool
}

// runStep runs a task on hosts, then whatever it included.
func (b *batch) runStep(ctx context.Context, source *playbook.Task, hosts []*Host, around enclosingBlocks) {
	if len(hosts) == 0 {
		return
	}
	e := b.engine
	s := &step{batch: b, source: source, around: around}
	s.task = e.parts.Tasks.NewStep(b.play.vars, source, task.Placement{Lockstep: b.play.lockstep(), Rescuable: around.rescue})
	// The first host's variables decide what holds for all.
	keywords := s.task.Vars.Keywords(hosts[0].vars)
	s.task.Describe(keywords)
	if source.IsMeta() {
		s.runMeta(ctx, hosts)
		return
	}
	s.readKeywords(keywords)
	e.parts.Hosts.WarnOfSlicedTask(s.task.Banner.Name, s.runOnce, s.fatal, s.task.AddsHosts())
	hosts = s.confirm(ctx, s.admit(hosts, s.single && b.play.lockstep()))
	switch {
	case len(hosts) == 0:
	case b.play.lockstep():
		s.runInLockstep(ctx, hosts)
	default:
		s.runAlone(ctx, hosts[0])
	}
}

func (s *step) readKeywords(keywords *keyword.Reader) {
	options := &s.batch.engine.options
	s.runOnce = keywords.Flag("run_once")
	s.single = s.runOnce || s.task.RunsOnce()
	s.fatal = keywords.FlagOr("any_errors_fatal", options.AnyErrorsFatal)
	s.throttle = int(keywords.Number("throttle", 0))
	if options.Forks == 0 && len(s.batch.hosts) > carefulForks {
		s.careful = s.source.Handler || s.task.MayInterruptService()
		if !s.careful {
			s.task.Turns = s.batch.carefulForks
		}
	}
}

// admit returns the hosts that take the step. With single, one takes it for all.
func (s *step) admit(hosts []*Host, single bool) []*Host {
	b := s.batch
	s.journal, hosts = b.play.journal.BeginStep(Step{
		Task: s.task, Hosts: hosts, Batch: b.hosts, Single: single,
		TakesPart: func(h *Host) bool { return len(b.active([]*Host{h})) > 0 },
	})
	if single && len(hosts) > 1 {
		return hosts[:1]
	}
	return hosts
}

// confirm drops the hosts on which the operator passes over the task, or did so in an earlier run.
func (s *step) confirm(ctx context.Context, hosts []*Host) []*Host {
	fresh := s.fresh(hosts)
	confirmed := len(fresh) == 0 || s.batch.engine.parts.Debugger.Confirm(ctx, s.task, variablesOf(fresh))
	if confirmed && len(fresh) == len(hosts) {
		return hosts
	}
	for _, h := range fresh {
		if !confirmed && ctx.Err() == nil {
			s.journal.Visit(h).KeepDecision(Declined)
		}
	}
	return where(hosts, func(h *Host) bool {
		past := s.journal.Visit(h).Past()
		return past != Declined && (confirmed || past != NotRun)
	})
}

// fresh picks the hosts that have yet to run the task.
func (s *step) fresh(hosts []*Host) []*Host {
	return where(hosts, func(h *Host) bool { return s.journal.Visit(h).Past() == NotRun })
}

func (s *step) runInLockstep(ctx context.Context, hosts []*Host) {
	e := s.batch.engine
	s.task.Vars.PinHostLists() // so that no host sees who else has failed this very task
	s.task.Banner.Hosts = len(s.fresh(hosts))
	if s.task.Banner.Hosts > 0 {
		e.emit(s.task.Banner)
	}
	workers := e.options.forks()
	if s.careful {
		workers = carefulForks
	}
	if s.throttle > 0 {
		workers = min(workers, s.throttle)
	}
	results := make([]*task.Result, len(hosts))
	parallel.Each(len(hosts), workers, func(i int) { results[i] = s.runOn(ctx, hosts[i]) })
	s.conclude(ctx, hosts, results)
}

// runAlone is for a host that does not wait for the others.
func (s *step) runAlone(ctx context.Context, h *Host) {
	e := s.batch.engine
	if s.single && !s.runOnce {
		e.parts.Abort(diag.Errorf(s.source.Pos, "The '%s' module bypasses the host loop, which is currently not supported in the free "+
			"strategy and would instead execute for every host in the inventory list.", s.source.Action))
		return
	}
	if s.runOnce {
		e.warn("Using run_once with the free strategy is not currently supported. This task will still be " +
			"executed for every host in the inventory list.")
	}
	limits := s.limits()
	for _, limit := range limits {
		limit <- struct{}{}
	}
	if s.journal.Visit(h).Past() == NotRun {
		e.emit(s.task.Banner)
	}
	result := s.runOn(ctx, h)
	for _, limit := range limits {
		<-limit
	}
	s.conclude(ctx, []*Host{h}, []*task.Result{result})
}

// limits lists what a host must hold to run the task alone, narrowest first, so that one that waits holds no fork.
func (s *step) limits() (limits []semaphore) {
	if s.throttle > 0 {
		throttle, _ := s.batch.throttles.LoadOrStore(s.source.Pos, make(semaphore, s.throttle))
		limits = append(limits, throttle.(semaphore))
	}
	limits = append(limits, s.batch.forks)
	if s.careful { // last, since a task that has its fork may still take this one
		limits = append(limits, s.batch.carefulForks)
	}
	return limits
}

// runOn runs the task on one host and reports it. It returns nil once the run is over.
func (s *step) runOn(ctx context.Context, h *Host) *task.Result {
	if ctx.Err() != nil {
		return nil
	}
	e, visit := s.batch.engine, s.journal.Visit(h)
	if visit.Past() != NotRun {
		result, own := visit.Replay()
		if result == nil || !own {
			return result
		}
		return s.accept(h, result)
	}
	e.emit(event.Start{Task: s.task.Banner, Host: h.Name})
	defer e.parts.Debugger.Release(h.vars)
	result, err := e.parts.Debugger.Execute(ctx, s.task, h.vars, visit)
	if err != nil {
		e.parts.Abort(err)
		return nil
	}
	switch visit.Keep(result) {
	case KeepFailed:
		return nil
	case StopHost:
		e.mu.Lock()
		h.progress.leaveFailed()
		e.mu.Unlock()
	}
	return s.accept(h, result)
}
