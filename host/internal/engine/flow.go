package engine

import (
	"context"
	"slices"

	"github.com/wasible/wasible/playbook"
)

// enclosingBlocks says what the blocks around a task would do about its failure.
type enclosingBlocks struct {
	rescue, always bool
	// innerRescue leaves out the outermost block. Ansible counts a handler's
	// failure in that one as a failure, even though it then rescues it.
	innerRescue bool
	block       *playbook.Task // whose block section holds the task itself
}

// runTasks takes hosts through a list of tasks and blocks.
func (b *batch) runTasks(ctx context.Context, tasks []*playbook.Task, hosts []*Host, around enclosingBlocks) {
	for _, t := range tasks {
		hosts = b.active(hosts)
		if slices.ContainsFunc(hosts, func(h *Host) bool { return h.leaving != nil }) {
			hosts = where(hosts, func(h *Host) bool { return h.leaving == nil })
		}
		switch {
		case len(hosts) == 0 || ctx.Err() != nil:
			return
		case t.Completes != nil:
			b.runRole(ctx, t, hosts, around)
		case t.Action == "":
			b.runBlock(ctx, t, hosts, around)
		case t.Handler:
			b.runStep(ctx, t, hosts, around)
		case b.engine.start.Admits(t) && b.isSelected(t):
			b.runStep(ctx, t, where(hosts, func(h *Host) bool { return !h.repeats[t.Role] }), around)
		}
	}
}

func (b *batch) runBlock(ctx context.Context, block *playbook.Task, hosts []*Host, around enclosingBlocks) {
	rescues, cleansUp := b.anySelected(block.Rescue), b.anySelected(block.Always)
	around.block = nil
	inRescue := around
	inRescue.always = around.always || cleansUp
	inBlock := inRescue
	inBlock.block = block
	if rescues {
		inBlock.rescue, inBlock.innerRescue = true, around.innerRescue || !block.IsOutermost()
	}
	b.runTasks(ctx, block.Block, hosts, inBlock)
	if rescues {
		b.runTasks(ctx, block.Rescue, b.rescue(block, hosts), inRescue)
	}
	if cleansUp {
		b.evenIfFailing(hosts, func(hosts []*Host) { b.runTasks(ctx, block.Always, hosts, around) })
	}
}

// anySelected reports whether the tags leave anything of a section. If not, the block has no such
// section. An imported role always counts.
func (b *batch) anySelected(section []*playbook.Task) bool {
	return slices.ContainsFunc(section, func(node *playbook.Task) bool {
		if node.Action != "" {
			return node.Handler || b.isSelected(node)
		}
		return node.Completes != nil || b.anySelected(slices.Concat(node.Block, node.Rescue, node.Always))
	})
}

// runRole skips a role's own tasks on the hosts where the same use of it has
// run to its end. The roles that it imports run again.
func (b *batch) runRole(ctx context.Context, block *playbook.Task, hosts []*Host, around enclosingBlocks) {
	role := block.Completes
	for _, h := range hosts {
		if !role.AllowDuplicates && h.roles[role.Identity] == roleCompleted {
			h.repeats[role] = true
		}
	}
	b.runTasks(ctx, block.Block, hosts, around)
	for _, h := range hosts {
		if h.leaving == role {
			h.leaving = nil
		}
	}
	for _, h := range b.active(hosts) {
		if h.roles[role.Identity] == roleStarted {
			h.roles[role.Identity] = roleCompleted
		}
	}
}

// rescue clears the failure of those hosts that have one, and returns them.
func (b *batch) rescue(block *playbook.Task, hosts []*Host) (rescued []*Host) {
	b.engine.mu.Lock()
	defer b.engine.mu.Unlock()
	for _, h := range hosts {
		if h.progress.rescue(block) {
			b.play.journal.Rescued(h)
			rescued = append(rescued, h)
		}
	}
	return rescued
}

// evenIfFailing runs work on hosts, and then lets any earlier failure go on its way.
func (b *batch) evenIfFailing(hosts []*Host, work func([]*Host)) {
	before := map[*Host]progress{}
	b.engine.mu.Lock()
	for _, h := range hosts {
		if h.progress.isSkipping() {
			before[h] = h.progress.beginAlways()
			b.play.journal.BeginAlways(h)
		}
	}
	b.engine.mu.Unlock()

	work(hosts)

	b.engine.mu.Lock()
	defer b.engine.mu.Unlock()
	for h, was := range before {
		h.progress.endAlways(was)
		b.play.journal.EndAlways(h)
	}
}
