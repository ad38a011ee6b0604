package engine

import (
	"github.com/wasible/wasible/host/internal/task"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Journal keeps what a run has done, and tells a resumed run what an earlier one did. The engine
// walks a resumed playbook from its top like any other, and a kept result stands in for its task.
// A journal that cannot be read or written ends the run by itself.
type Journal interface {
	// BeginPlay begins plays[i] of the playbook that has this number, counted from 0.
	BeginPlay(playbookNumber int, plays []*playbook.Play, i int) PlayJournal
}

// PlayJournal is the journal of one play.
type PlayJournal interface {
	// Answers returns the earlier answers to the play's prompts, or else those of ask.
	Answers(ask func() (*value.Dict, error)) (*value.Dict, error)
	// KeepOrder puts shuffled hosts back in the order that they first had.
	KeepOrder(hosts []string) error
	// SplitBatches splits any batch that joins hosts which an earlier run kept apart.
	SplitBatches(batches [][]string) [][]string
	BeginBatch(hosts []string)
	// HasGathered reports whether an earlier run gathered the host's facts for this play.
	HasGathered(h *Host) bool

	// RunFree takes each host through a play of the free strategy, with at most atOnce at work.
	RunFree(hosts []*Host, atOnce int, run func(*Host))
	// IsBehind reports whether a host in RunFree has yet to come to where it had stopped.
	IsBehind(h *Host) bool

	// BeginStep returns the hosts that take a step. For a single one, the first of them runs it.
	BeginStep(step Step) (StepJournal, []*Host)
	// BeginHandler says that a host comes to a handler because of these notifications.
	BeginHandler(h *Host, handler *playbook.Task, notifications []string)

	// These follow a failed host, so that a failure which the play has dealt with is not tried again.
	Rescued(h *Host)
	BeginAlways(h *Host)
	EndAlways(h *Host)
	ErrorsCleared(h *Host)
}

// Step is a task that some hosts have reached.
type Step struct {
	Task         *task.Step
	Hosts, Batch []*Host
	Single       bool // one host runs it for all
	// TakesPart reports whether a host still takes tasks, which another may have changed by ending the play.
	TakesPart func(*Host) bool
}

// StepJournal is the journal of one step.
type StepJournal interface {
	// Visit is for the hosts that BeginStep has returned.
	Visit(h *Host) Visit

	// OrderIncludes lets each host go through the includes that it had begun, in the same order.
	OrderIncludes(includes []*Include) []*Include
	KeepInclude(include *Include)
	KeepIncludeFailure(include *Include)

	// FailedWithPeer returns the hosts that failed at this step in an earlier run because another did.
	FailedWithPeer() []*Host
	// FailWithPeer is told that this happens now. rescuable says that a rescue section follows.
	FailWithPeer(h *Host, rescuable, runOnce bool) Whereabouts
}

// Visit is the journal of one host at one step.
type Visit interface {
	task.Journal
	Past() Decision
	// Replay returns the earlier result, or nil if it cannot be read. own is false if another host ran the task for this one.
	Replay() (result *task.Result, own bool)
	Keep(result *task.Result) Kept
	// KeepDecision is Keep for a visit that has no result.
	KeepDecision(Decision)
}

// Decision is what became of a visit.
type Decision int

// The decisions.
const (
	NotRun Decision = iota
	Ran
	Skipped
	Declined // by the operator
)

// Kept is what follows from keeping a result.
type Kept int

// What can follow.
const (
	GoOn Kept = iota
	// StopHost is for a host that fails at a task which it had passed in an earlier run.
	// It takes no rescue or always section, so that it can be resumed once more.
	StopHost
	KeepFailed
)

// Whereabouts says how far a host had got in earlier runs.
type Whereabouts int

// The whereabouts.
const (
	IsHere Whereabouts = iota
	HadGoneOn
)
