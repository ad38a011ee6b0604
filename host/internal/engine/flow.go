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
	if p.endBatch || p.giveUp {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(hosts), func(m *member) bool { return m.failing || m.ended })
}

// runTasks takes hosts through a list of tasks. rescuable says that a block
// around them has a rescue section that a failure would reach.
func (p *playRun) runTasks(ctx context.Context, tasks []*playbook.Task, hosts []*member, rescuable bool) {
	for _, task := range tasks {
		if hosts = p.active(hosts); len(hosts) == 0 || ctx.Err() != nil {
			return
		}
		switch {
		case task.Action == "":
			p.runBlock(ctx, task, hosts, rescuable)
		case task.Handler || (p.hasStarted(task) && p.isSelected(task)):
			p.runStep(ctx, task, hosts, rescuable)
		}
	}
}

func (p *playRun) runBlock(ctx context.Context, block *playbook.Task, hosts []*member, rescuable bool) {
	if role := block.Completes; role != nil {
		p.runRole(ctx, block, hosts, rescuable)
		return
	}
	p.runTasks(ctx, block.Block, hosts, rescuable || len(block.Rescue) > 0)
	if len(block.Rescue) > 0 {
		p.runTasks(ctx, block.Rescue, p.rescue(hosts), rescuable)
	}
	if len(block.Always) > 0 {
		p.evenIfFailing(hosts, func(hosts []*member) { p.runTasks(ctx, block.Always, hosts, rescuable) })
	}
}

// runRole skips the hosts on which the same use of the role has run to its end.
func (p *playRun) runRole(ctx context.Context, block *playbook.Task, hosts []*member, rescuable bool) {
	role := block.Completes
	if !role.AllowDuplicates {
		hosts = slices.DeleteFunc(slices.Clone(hosts), func(m *member) bool { return m.roles[role.Identity] == roleCompleted })
	}
	p.runTasks(ctx, block.Block, hosts, rescuable)
	for _, m := range p.active(hosts) {
		if m.roles[role.Identity] == roleStarted {
			m.roles[role.Identity] = roleCompleted
		}
	}
}

// rescue clears the failure of those hosts that have one, and returns them.
func (p *playRun) rescue(hosts []*member) (rescued []*member) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range hosts {
		if m.failing && !m.ended {
			m.failing, m.failed = false, false
			rescued = append(rescued, m)
		}
	}
	return rescued
}

// evenIfFailing runs work on hosts, and then lets any earlier failure go on its way.
func (p *playRun) evenIfFailing(hosts []*member, work func([]*member)) {
	failing := map[*member]int{}
	p.mu.Lock()
	for _, m := range hosts {
		if m.failing {
			m.failing, failing[m] = false, m.pardons
		}
	}
	p.mu.Unlock()
	work(hosts)
	p.mu.Lock()
	for m, pardons := range failing {
		m.failing = m.failing || m.pardons == pardons
	}
	p.mu.Unlock()
}

// fail sends a host to the next rescue or always. The caller holds p.mu.
func (p *playRun) fail(m *member, rescuable bool) {
	if m.failing = true; !rescuable {
		m.failed = true
		p.remove(m)
	}
}

// remove takes a host out of ansible_play_hosts.
func (p *playRun) remove(m *member) {
	m.removed = true
	p.magic.Store(nil)
}
