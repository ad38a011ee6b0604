package engine

import (
	"context"
	"sync"

	"github.com/wasible/wasible/playbook"
)

// ending is what has cut a batch short.
type ending int

const (
	goingOn ending = iota
	batchEnded
	playEnded
	tooManyFailed
)

// batch is some hosts on their way through a play: all of them, unless the play has serial.
type batch struct {
	engine *Engine
	play   *play
	hosts  []*Host
	ending ending // guarded by Engine.mu

	// These bound how many hosts run a task at once, where the number of workers does not.
	forks, carefulForks semaphore
	throttles           sync.Map // a task's place → semaphore
}

type semaphore chan struct{}

func (e *Engine) runBatch(ctx context.Context, p *play, names []string) ending {
	b := &batch{engine: e, play: p, hosts: e.beginBatch(names), carefulForks: make(semaphore, carefulForks)}
	p.journal.BeginBatch(names)
	p.vars.BeginBatch(names, e.standing)
	switch {
	case e.start.Skips(p.source):
	case p.lockstep():
		b.runSections(ctx, b.hosts)
	default:
		b.runFree(ctx)
	}
	return b.ending
}

func (b *batch) runFree(ctx context.Context) {
	if b.play.maxFailed != nil {
		b.engine.warn("Using max_fail_percentage with the free strategy is not supported, as tasks are executed independently on each host")
	}
	forks, atOnce := b.engine.options.forks(), len(b.hosts)
	if b.play.strategy == hostPinned {
		atOnce = forks
	}
	b.forks = make(semaphore, forks)
	b.play.journal.RunFree(b.hosts, atOnce, func(h *Host) { b.runSections(ctx, []*Host{h}) })
}

// runSections gathers facts, and runs pre_tasks, roles with tasks, and post_tasks, each followed by its handlers.
func (b *batch) runSections(ctx context.Context, hosts []*Host) {
	b.gatherFacts(ctx, hosts)
	flush := func(hosts []*Host) { b.flushHandlers(ctx, hosts, enclosingBlocks{}) }
	for _, section := range b.play.source.Root.Block {
		if !b.play.forceHandlers {
			b.runTasks(ctx, section.Block, hosts, enclosingBlocks{})
			flush(hosts)
			continue
		}
		entered := b.active(hosts)
		b.runTasks(ctx, section.Block, entered, enclosingBlocks{always: true})
		b.evenIfFailing(entered, flush)
	}
}

func (b *batch) gatherFacts(ctx context.Context, hosts []*Host) {
	gather := b.play.vars.GatherTask()
	if gather == nil || !b.isSelected(gather) {
		return
	}
	hosts = where(hosts, func(h *Host) bool { return b.engine.parts.Scopes.NeedsFacts(h.vars) || b.play.journal.HasGathered(h) })
	b.runStep(ctx, gather, b.active(hosts), enclosingBlocks{})
}

// active returns the hosts that take the next task.
func (b *batch) active(hosts []*Host) []*Host {
	b.engine.mu.Lock()
	defer b.engine.mu.Unlock()
	return where(hosts, func(h *Host) bool {
		return h.progress.takesTasks() && b.ending != tooManyFailed && (b.ending == goingOn || b.play.journal.IsBehind(h))
	})
}

// isSelected applies --tags and --skip-tags.
func (b *batch) isSelected(t *playbook.Task) bool {
	selected, err := b.engine.options.Tags.Select(b.play.vars, t)
	if err != nil {
		b.engine.parts.Abort(err)
	}
	return selected
}

// fail sends a host to the next rescue or always section. The caller holds Engine.mu.
func (b *batch) fail(h *Host, around enclosingBlocks) {
	h.progress.fail(around)
	if !around.rescue {
		b.play.vars.HostsChanged()
	}
}
