// Package event is what the engine says about a run.
//
//   - event.go has the events.
//   - sink.go has who takes them, and how each is masked.
//   - queue.go carries them to a format, so that the run need not wait for whoever reads it.
package event

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/wasible/wasible/sdk/value"
)

// Wants names what costs too much to report unasked.
type Wants struct {
	Output     bool // of commands, as they run
	Invocation bool // a module's options, in its result
}

// RunStart is the first event of a run with a report. It comes from the command line, and says what was asked for.
type RunStart struct {
	Playbooks []string // none for an ad-hoc command
	Inventory []string
	User      string // who started the run, and on which machine
	Commit    string // of the Git checkout that holds the first playbook, if one does
	Modified  bool   // the checkout differs from Commit
	// Selection has the flags that leave out hosts or tasks, each with its value: "--limit web".
	Selection []string
	Resumed   string // the journal that the run goes on from, if any
	Check     bool
	// Generation says which ansible-core the run behaves as, and why.
	Generation string
}

// Plan lists the plays of all playbooks, in the order in which they are to run. It comes from the command line.
type Plan struct{ Plays []PlannedPlay }

// PlannedPlay is a play as it is written, before any template is rendered.
type PlannedPlay struct {
	Name    string
	Pattern string // of its hosts
	Pos     value.Pos
}

// PlaybookStart comes before the plays of each playbook. An ad-hoc command has none.
type PlaybookStart struct{ Path string }

// PlayStart begins a play, or the next batch of a serial one.
type PlayStart struct {
	Name  string
	Pos   value.Pos
	Hosts []string // of the batch
	// AllHosts are those of every batch.
	AllHosts []string
	Batch    int // counted from 0
	Check    bool
	// Lockstep says that all hosts finish a task before any starts the next.
	Lockstep bool
	// Written is the play as callback plugins see it, or nil if there are none.
	Written *value.Dict
}

// Notified says that a handler has become due on a host. It is only for callback plugins.
type Notified struct {
	Handler *Task
	Host    string
}

// BatchEnd ends what a PlayStart with hosts began, unless an error or an interrupt ends the run first.
type BatchEnd struct {
	// Lost are the batch's hosts that take no further play: they failed, were unreachable, or were stopped by another's failure.
	Lost []string
}

// NoHostsMatched says that a play's pattern selects nothing.
type NoHostsMatched struct{}

// NoHostsLeft says that too many hosts have failed for the play to go on.
type NoHostsLeft struct{}

// Task begins a task. Its results point back at it.
type Task struct {
	Name    string
	Action  string // without ansible.builtin in front
	Args    string // to follow the name, if arguments are to be shown
	Pos     value.Pos
	Handler bool
	Check   bool
	Hosts   int // how many take it together
	// Written is the task as callback plugins see it, or nil if there are none.
	Written *value.Dict
}

// LooksLike reports whether two tasks have the same banner.
func (t Task) LooksLike(other Task) bool {
	t.Written, other.Written = nil, nil
	return t == other
}

// ID is the same for a task wherever and however often it runs, for as long as it keeps its place in its file.
func (t *Task) ID() string { return PlaceID(t.Pos, t.Action) }

// PlaceID returns 32 hexadecimal digits that stand for something of this kind at this place.
func PlaceID(pos value.Pos, kind string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s:%d:%d:%s", pos.File, pos.Line, pos.Col, kind))
	return hex.EncodeToString(sum[:16])
}

// Start says that a host has begun a task. A Result that is no Item ends it, unless the run is interrupted.
type Start struct {
	Task *Task
	Host string
}

// Output is a piece of what a running command prints. It may end in the middle of a line.
type Output struct {
	Task   *Task
	Host   string
	Stderr bool
	Text   string
}

// Trace gives the arguments with which a task, or an item of its loop, is about to run.
type Trace struct {
	Task *Task
	Host string
	Args *value.Dict
}

// Status is how a task ended on a host.
type Status int

// The ways in which a task can end.
const (
	OK Status = iota
	Changed
	Skipped
	Failed
	Unreachable
)

// Result is the outcome of a task, or of one item of its loop, on one host.
// Under no_log it has been censored already.
type Result struct {
	Task     *Task
	Host     string
	Delegate string // where the task ran, if elsewhere
	Status   Status
	Data     *value.Dict
	Diff     value.Value // set if it is to be shown
	// Explanation says where a failure comes from, in lines of plain text that do not name the host.
	Explanation string

	Item       bool
	Label      value.Value
	Summary    bool // of a loop whose items have been reported
	Ignored    bool
	Rescued    bool // it failed, and a rescue section takes the host on
	Check      bool // it ran in check mode, so a change was only predicted
	AlwaysShow bool // the data is the point, as with debug

	// Loading is how much of the task's time went on waiting for plugins to be compiled or read from the cache.
	Loading time.Duration
}

// Restored is a result that a resumed run took from its journal. No Start comes before it, and its Task may not have been emitted.
type Restored struct{ Result Result }

// Retry says that an attempt did not meet its until condition.
type Retry struct {
	Task       *Task
	Host       string
	Left       int
	Data       *value.Dict
	AlwaysShow bool
}

// AsyncPoll says that a background job was looked at, and AsyncDone that it ended.
type (
	AsyncPoll struct{ Host, Job string }
	AsyncDone struct {
		Host, Job string
		Failed    bool
	}
)

// Included says that a file or role was included for some hosts.
type Included struct {
	Task  *Task
	Name  string
	Hosts []string
	Label value.Value
}

// Tally counts a host's results.
type Tally struct {
	Host                                                        string
	OK, Changed, Unreachable, Failed, Skipped, Rescued, Ignored int
}

// Recap ends a playbook.
type Recap struct {
	Check  bool
	Hosts  []Tally
	Custom *value.Dict // from set_stats, by host or under "_run"
}

// End is the last event. It comes from the command line, however the run has ended.
type End struct {
	Status int    // the exit status
	Error  string // what stopped the run, if anything did
}

// Heading is a banner that belongs to no play or task.
type Heading struct {
	Title     string
	Verbosity int
}

// Warning does not stop the run.
type Warning struct{ Message string }

// Notice is a line for the operator, shown from a level of verbosity on.
type Notice struct {
	Message   string
	Verbosity int
}
