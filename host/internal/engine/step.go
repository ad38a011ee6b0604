package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// step is one task on the hosts that have reached it.
type step struct {
	*playRun
	task      *playbook.Task
	taskName  string
	banner    *event.Task
	taskMagic *value.Dict
	hostLists *hostLists
	varsRoots []string
	around    guard
	runOnce   bool

	// These are set if there is a journal.
	at     *place
	visits map[*host]*visit
}

func (p *playRun) newStep(task *playbook.Task) *step {
	st := &step{playRun: p, task: task, taskMagic: p.newTaskMagic(task), hostLists: p.lists.Load(), varsRoots: p.varsRootsOf(task)}
	st.defineHostLists()
	return st
}

// runStep runs a task on hosts, then whatever it included.
func (p *playRun) runStep(ctx context.Context, task *playbook.Task, hosts []*member, around guard) {
	if len(hosts) == 0 {
		return
	}
	st := p.newStep(task)
	st.around = around
	// The first host's variables decide what holds for all.
	first := st.settingsFor(hosts[0].host)
	check, _ := first.flagOr("check_mode", p.options.Check)
	st.taskName = p.describe(task.Own("name"), first.scope)
	st.banner = &event.Task{
		Name: taskTitle(task, st.taskName), Action: task.Builtin,
		Pos: task.Pos, Handler: task.Handler, Check: check, Hosts: 1,
	}
	if strings.Contains(task.Builtin, "{{") {
		st.banner.Action = fqcn.Short(p.describe(value.Text{S: task.Action, Marks: value.Trusted}, first.scope))
	}
	if p.config.Bool("DISPLAY_ARGS_TO_STDOUT") {
		st.banner.Args = st.describeArgs(*first)
	}
	if task.Builtin == "meta" {
		st.runMeta(ctx, hosts)
		return
	}
	st.runOnce = first.flag("run_once")
	fatal, _ := first.flagOr("any_errors_fatal", p.config.Bool("ANY_ERRORS_FATAL"))
	st.warnOfSlicedTask(fatal)
	throttle := int(first.number("throttle", 0))
	once := st.runOnce || task.Builtin == "add_host" || task.Builtin == "pause"
	hosts, fresh := st.admit(hosts, once && p.lockstep)
	if hosts = st.withoutDeclined(ctx, hosts, len(fresh) == 0 || st.confirm(ctx, fresh)); len(hosts) == 0 {
		return
	}
	if !p.lockstep {
		st.runUnsynchronized(ctx, hosts[0], once, throttle)
		return
	}
	(*st.hostLists)() // now, so that no host sees who else has failed this very task
	if st.banner.Hosts = len(fresh); slices.ContainsFunc(hosts, func(m *member) bool { return !st.visits[m.host].isRestored() }) {
		p.emit(st.banner)
	}
	workers := p.forks
	if throttle > 0 {
		workers = min(workers, throttle)
	}
	outcomes := make([]*outcome, len(hosts))
	inParallel(len(hosts), workers, func(i int) { outcomes[i] = st.runOn(ctx, hosts[i]) })
	st.conclude(ctx, hosts, outcomes, fatal || once)
}

func (st *step) runUnsynchronized(ctx context.Context, m *member, once bool, throttle int) {
	if once && !st.runOnce {
		st.abort(st.errorf("The '%s' module bypasses the host loop, which is currently not supported in the free "+
			"strategy and would instead execute for every host in the inventory list.", st.task.Action))
		return
	}
	if st.runOnce {
		st.warn("Using run_once with the free strategy is not currently supported. This task will still be " +
			"executed for every host in the inventory list.")
	}
	gates := []chan struct{}{st.slots}
	if throttle > 0 {
		gate, _ := st.throttles.LoadOrStore(st.task.Pos, make(chan struct{}, throttle))
		gates = []chan struct{}{gate.(chan struct{}), st.slots} //nolint:forcetypeassert // nothing else is stored
	}
	for _, gate := range gates {
		gate <- struct{}{}
	}
	if !st.visits[m.host].isRestored() {
		st.emit(st.banner)
	}
	result := st.runOn(ctx, m)
	for _, gate := range gates {
		<-gate
	}
	st.conclude(ctx, []*member{m}, []*outcome{result}, false)
}

// runOn runs the task on one host and reports it. It returns nil once the run is cancelled.
func (st *step) runOn(ctx context.Context, m *member) *outcome {
	if ctx.Err() != nil {
		return nil
	}
	if v := st.visits[m.host]; v.isRestored() {
		return st.replay(m, v.past)
	}
	st.emit(event.Start{Task: st.banner, Host: m.name})
	timed, stop := st.options.Profile.Task(ctx, st.task.Pos, st.banner.Name)
	defer st.debugger.endReview(m.host)
	result := st.execute(timed, m.host)
	result.loading = stop()
	if ctx.Err() != nil || !st.keep(m, result) {
		return nil
	}
	return st.accept(m, result)
}

// accept acts on a host's result. It returns nil if that ends the run.
func (st *step) accept(m *member, result *outcome) *outcome {
	if result.status() == event.Changed && !st.notify(m, result) {
		return nil
	}
	st.record(m, result)
	return result
}

// record counts and reports a result, and settles where the host goes next.
func (st *step) record(m *member, result *outcome) {
	st.warnings(result)
	st.mu.Lock()
	defer st.mu.Unlock()
	tally, status := st.tally(m.host), result.status()
	switch {
	case status == event.Skipped:
		tally.Skipped++
	case result.ignored():
		tally.OK++
		tally.Ignored++
		if result.is("changed") {
			tally.Changed++
		}
	case status == event.Unreachable:
		tally.Unreachable++
		m.unreachable, m.ended = true, true
		st.remove(m)
	case status == event.Failed:
		if st.countsAsRescued() {
			tally.Rescued++
		} else {
			tally.Failed++
		}
		st.fail(m, st.around)
	case !st.task.IsInclude(): // counted when it has loaded
		tally.OK++
		if status == event.Changed {
			tally.Changed++
		}
	}
	if role := st.task.Role; role != nil && status != event.Skipped && status != event.Unreachable {
		m.roles[role.Identity] = max(m.roles[role.Identity], roleStarted)
	}
	if result.restored {
		for _, item := range result.items {
			report := st.resultEvent(m.name, item)
			report.Item = true
			st.sink.Emit(event.Restored{Result: report})
		}
	}
	st.sink.Emit(result.reported(st.resultEvent(m.name, result)))
}

func (st *step) countsAsRescued() bool {
	return st.around.innerRescue || (st.around.rescue && !st.task.Handler)
}

// conclude stores what the hosts' results define. That waits until all have
// finished, so that what one host sees of another never depends on timing.
func (st *step) conclude(ctx context.Context, hosts []*member, outcomes []*outcome, fatal bool) {
	if ctx.Err() != nil {
		return
	}
	lost := false
	for i, result := range outcomes {
		receivers := hosts[i : i+1]
		if st.runOnce && st.lockstep {
			receivers = st.members
		}
		st.store(result, receivers)
		status := result.status()
		if status == event.Failed && !result.ignored() && st.countsAsRescued() {
			st.define(hosts[i].host, setFacts, value.NewDict(
				"ansible_failed_task", vars.Settled{Value: st.describeTask(result)},
				"ansible_failed_result", vars.Settled{Value: result.data}))
		}
		lost = lost || isLost(result)
	}
	var included []*inclusion
	if st.task.IsInclude() {
		var failed bool
		included, failed = st.loadIncludes(hosts, outcomes)
		lost = lost || failed
	}
	if st.lockstep {
		st.applyThresholds(lost && fatal)
	}
	for _, include := range included {
		st.runTasks(ctx, []*playbook.Task{include.block}, include.hosts, st.around)
	}
}

func (st *step) store(result *outcome, receivers []*member) {
	status := result.status()
	for _, part := range result.parts() {
		if part.defines == nil || status == event.Failed || status == event.Unreachable {
			continue
		}
		if part.factsFor != "" {
			part.defines(st.host(part.factsFor))
			continue
		}
		for _, m := range receivers {
			part.defines(m.host)
		}
	}
	if name := st.task.Own("register"); value.Truthy(name) {
		registered := value.NewDict(value.Str(name), result.registered())
		for _, m := range receivers {
			st.define(m.host, setFacts, registered)
		}
	}
}

func without(d *value.Dict, key string) *value.Dict {
	if d.Has(key) {
		d = d.Clone()
		d.Delete(key)
	}
	return d
}

// applyThresholds fails every host for any_errors_fatal or max_fail_percentage.
func (st *step) applyThresholds(failAll bool) {
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.maxFailed != nil && !failAll {
		failed := 0
		for _, m := range st.members {
			if m.counted && !m.ended {
				failed++
			}
		}
		if st.giveUp = float64(failed)/float64(len(st.members)) > *st.maxFailed/100; st.giveUp {
			st.sink.Emit(event.NoHostsLeft{})
			st.sink.Emit(event.NoHostsLeft{}) // Ansible says it twice
		}
	}
	if failAll = failAll || st.giveUp; failAll || st.journal != nil {
		for _, m := range st.members {
			if !m.ended && !m.failing && (failAll || st.wasDragged(m)) && st.drag(m) {
				// A rescue section that the host reaches clears this.
				if st.fail(m, guard{}); st.runOnce {
					m.pastRescue = st.around.block
				}
			}
		}
	}
}

func (st *step) warnings(result *outcome) {
	for _, part := range result.parts() {
		if part.noLog || part.restored {
			continue
		}
		for _, warning := range playbook.Listed(part.data.At("warnings")) {
			st.warn(value.Str(warning))
		}
	}
}
