package engine

import "github.com/wasible/wasible/playbook"

// state is where a host stands in a run.
type state int

const (
	// active takes tasks.
	active state = iota
	// awaitingRescue has failed inside a block with a rescue section, and skips tasks until it gets there.
	awaitingRescue
	// failing has failed with nothing to rescue it, and skips all but always sections.
	failing
	// cleaningUp has failed, and takes the tasks of an always section or forced handlers.
	cleaningUp
	// ended takes no more tasks in this batch, but takes the next play.
	ended
	// failed and unreachable take no more tasks, unless clear_host_errors runs.
	failed
	unreachable
)

// progress is a host's state, with all the ways in which it can change. Engine.mu guards it.
type progress struct {
	state state
	// counted says that the host counts towards max_fail_percentage: it failed with no always section to come.
	counted bool
	// unlisted says that it has left ansible_play_batch. Nothing brings it back before the next batch.
	unlisted bool
	// noRescueIn is a block in which a run_once task failed on another host. Only that host is rescued there.
	noRescueIn *playbook.Task
	// errorsCleared counts how often clear_host_errors has run.
	errorsCleared int
}

func (p *progress) takesTasks() bool { return p.state == active || p.state == cleaningUp }

// isSkipping reports whether the host is on its way to a rescue or always section.
func (p *progress) isSkipping() bool { return p.state == awaitingRescue || p.state == failing }

func (p *progress) hasLeft() bool { return !p.takesTasks() && !p.isSkipping() }

// isLost reports whether the host takes no further play, and makes the run fail.
func (p *progress) isLost() bool {
	return p.state == failing || p.state == cleaningUp || p.state == failed || p.state == unreachable
}

// countsAsFailed is for max_fail_percentage.
func (p *progress) countsAsFailed() bool { return p.counted && !p.hasLeft() }

func (p *progress) beginBatch() {
	if p.isLost() {
		p.leave()
		*p = progress{state: p.state, unlisted: true}
		return
	}
	*p = progress{}
}

// fail sends the host to the next rescue or always section of the blocks around it.
func (p *progress) fail(around enclosingBlocks) {
	if !around.rescue {
		p.counted, p.unlisted = !around.always, true
	}
	p.skipOn(p.isLost() || !around.rescue)
}

// skipOn makes the host skip tasks, with or without a failure that stands.
func (p *progress) skipOn(lost bool) {
	switch {
	case p.state == ended && lost:
		p.state = failed
	case p.hasLeft():
	case lost:
		p.state = failing
	default:
		p.state = awaitingRescue
	}
}

// rescue clears a failure at the rescue section of a block, and reports whether there was one.
func (p *progress) rescue(block *playbook.Task) bool {
	if !p.isSkipping() || p.noRescueIn == block {
		return false
	}
	p.state, p.counted = active, false
	return true
}

// beginAlways lets a host that is skipping take tasks again. Its result is for endAlways.
func (p *progress) beginAlways() (before progress) {
	before, p.state = *p, active
	if before.state == failing {
		p.state = cleaningUp
	}
	return before
}

// endAlways brings the earlier failure back, which a rescue within the always section was not for.
func (p *progress) endAlways(before progress) {
	if p.errorsCleared == before.errorsCleared {
		p.skipOn(p.isLost() || before.isLost())
	}
}

// leave takes the host out of the batch, with its failure if it has one.
func (p *progress) leave() {
	switch {
	case p.hasLeft():
	case p.isLost():
		p.state = failed
	default:
		p.state = ended
	}
}

// leaveFailed takes the host out of the batch as failed, past any rescue or always section.
func (p *progress) leaveFailed() {
	p.leave()
	p.skipOn(true)
}

func (p *progress) endHost() {
	p.leave()
	p.unlisted = true
}

func (p *progress) becomeUnreachable() { p.state, p.unlisted = unreachable, true }

// clearErrors lets a host in an always section go on. The others take part again from the next play.
func (p *progress) clearErrors() {
	if p.takesTasks() {
		p.state = active
	} else {
		p.state = ended
	}
	p.counted = false
	p.errorsCleared++
}
