package engine

import (
	"context"
	"slices"

	"github.com/wasible/wasible/playbook"
)

// active returns the hosts that take the next task.
func (p *playRun) active(hosts []*member) []*member {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(hosts), func(m *member) bool {
		return m.failing || m.ended || p.giveUp || (p.endBatch && !p.isBehind(m))
	})
}

// guard says what the blocks around a task would do about its failure.
type guard struct {
	rescue, always bool
	// innerRescue leaves out the outermost block, for which Ansible counts a
	// handler's failure as such even though it then rescues it.
	innerRescue bool
	block       *playbook.Task // whose block section holds the task itself
}

// runTasks takes hosts through a list of tasks.
func (p *playRun) runTasks(ctx context.Context, tasks []*playbook.Task, hosts []*member, around guard) {
	for _, task := range tasks {
		if hosts = p.active(hosts); len(hosts) == 0 || ctx.Err() != nil {
			return
		}
		switch {
		case task.Action == "":
			p.runBlock(ctx, task, hosts, around)
		case task.Handler:
			p.runStep(ctx, task, hosts, around)
		case p.hasStarted(task) && p.isSelected(task):
			p.runStep(ctx, task, slices.DeleteFunc(slices.Clone(hosts), func(m *member) bool { return m.repeats[task.Role] }), around)
		}
	}
}

func (p *playRun) runBlock(ctx context.Context, block *playbook.Task, hosts []*member, around guard) {
	if role := block.Completes; role != nil {
		p.runRole(ctx, block, hosts, around)
		return
	}
	rescues, cleansUp := p.anySelected(block.Rescue), p.anySelected(block.Always)
	around.block = nil
	inRescue := around
	inRescue.always = around.always || cleansUp
	inBlock := inRescue
	inBlock.block = block
	if rescues {
		inBlock.rescue, inBlock.innerRescue = true, around.innerRescue || !block.IsOutermost()
	}
	p.runTasks(ctx, block.Block, hosts, inBlock)
	if rescues {
		p.runTasks(ctx, block.Rescue, p.rescue(block, hosts), inRescue)
	}
	if cleansUp {
		p.evenIfFailing(hosts, func(hosts []*member) { p.runTasks(ctx, block.Always, hosts, around) })
	}
}

// anySelected reports whether the tags leave anything of a section. If not, the block has no such
// section. An imported role always counts.
func (p *playRun) anySelected(section []*playbook.Task) bool {
	return slices.ContainsFunc(section, func(node *playbook.Task) bool {
		if node.Action != "" {
			return node.Handler || p.isSelected(node)
		}
		return node.Completes != nil || p.anySelected(slices.Concat(node.Block, node.Rescue, node.Always))
	})
}

// runRole skips a role's own tasks on the hosts where the same use of it has
// run to its end. The roles that it imports run again.
func (p *playRun) runRole(ctx context.Context, block *playbook.Task, hosts []*member, around guard) {
	role := block.Completes
	for _, m := range hosts {
		if !role.AllowDuplicates && m.roles[role.Identity] == roleCompleted {
			m.repeats[role] = true
		}
	}
	p.runTasks(ctx, block.Block, hosts, around)
	for _, m := range p.active(hosts) {
		if m.roles[role.Identity] == roleStarted {
			m.roles[role.Identity] = roleCompleted
		}
	}
}

// rescue clears the failure of those hosts that have one, and returns them.
func (p *playRun) rescue(block *playbook.Task, hosts []*member) (rescued []*member) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range hosts {
		if m.failing && !m.ended && m.pastRescue != block {
			m.failing, m.failed, m.counted = false, false, false
			p.settleFailures(m, m.handled)
			rescued = append(rescued, m)
		}
	}
	return rescued
}

// evenIfFailing runs work on hosts, and then lets any earlier failure go on its way.
func (p *playRun) evenIfFailing(hosts []*member, work func([]*member)) {
	type before struct {
		pardons, handled int
		failed           bool
	}
	failing := map[*member]before{}
	p.mu.Lock()
	for _, m := range hosts {
		if m.failing {
			failing[m] = before{m.pardons, m.handled, m.failed}
			m.failing, m.handled = false, len(m.failures)
		}
	}
	p.mu.Unlock()
	work(hosts)
	p.mu.Lock()
	for m, was := range failing {
		if m.handled = was.handled; m.pardons == was.pardons {
			m.failing, m.failed = true, m.failed || was.failed // a rescue within work was not for this failure
		}
	}
	p.mu.Unlock()
}

// fail sends a host to the next rescue or always. The caller holds p.mu.
func (p *playRun) fail(m *member, around guard) {
	if m.failing = true; !around.rescue {
		m.failed, m.counted = true, !around.always
		p.remove(m)
	}
}

// remove takes a host out of ansible_play_hosts.
func (p *playRun) remove(m *member) {
	m.removed = true
	p.forgetHostLists()
}
