package htmlreport

import (
	"slices"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/sdk/value"
)

// state is how a task ended on a host. STATES in assets/model.js has the same order.
type state uint8

const (
	skipped state = iota
	ok
	changed
	ignored
	rescued
	unfinished
	unreachable
	failed
)

func stateOf(r event.Result) state {
	switch {
	case r.Status == event.OK:
		return ok
	case r.Status == event.Changed:
		return changed
	case r.Status == event.Skipped:
		return skipped
	case r.Ignored:
		return ignored
	case r.Status == event.Unreachable:
		return unreachable
	}
	return failed
}

// cell is one task on one host.
type cell struct {
	start, end int64 // milliseconds into the run
	host       int32
	state      state
	retries    int32
	result     int32   // in the store
	items      []int32 // in the store
	itemsLost  int32
}

// admitsItem makes room for an item of a loop, or else counts it as lost. Failed items have room of their own.
func (c *cell) admitsItem(s *store, st state) bool {
	const maxItems, bytesEach = 500, 8
	limit := maxItems
	if st >= unreachable {
		limit *= 2
	}
	if len(c.items) >= limit || !s.budgetFor(st).spend(bytesEach) {
		c.itemsLost++
		return false
	}
	return true
}

// taskKey is what tells tasks apart where each host or batch has an event.Task of its own.
type taskKey struct {
	pos          value.Pos
	name, action string
	handler      bool
}

// row is one run of a task, on all hosts that took it.
type row struct {
	taskKey
	cells []*cell
	next  *row
}

// lane is one walk through a play: by a batch in lockstep, or by one host under the free strategy.
type lane struct {
	task *event.Task
	row  *row
	runs map[*row]int // how often it has met a task, by the task's first row
}

// play holds the rows of all of a play's batches.
type play struct {
	Name    string `json:"name"`
	Pos     string `json:"pos"`
	Check   bool   `json:"check"`
	Free    bool   `json:"free"`
	Batches int    `json:"batches"`
	Note    string `json:"note"`

	head    row // comes before the first row
	rows    map[taskKey][]*row
	lanes   map[string]*lane
	members map[string]bool
}

func newPlay(start event.PlayStart) *play {
	return &play{
		Name: start.Name, Pos: place(start.Pos), Check: start.Check, Free: !start.Lockstep,
		rows: map[taskKey][]*row{}, members: map[string]bool{},
	}
}

// continuesWith tells a serial play's next batch from another play, or from the same one run again.
func (p *play) continuesWith(start event.PlayStart) bool {
	return p.Name == start.Name && p.Pos == place(start.Pos) && len(start.Hosts) > 0 &&
		!slices.ContainsFunc(start.Hosts, func(name string) bool { return p.members[name] })
}

func (p *play) startBatch(start event.PlayStart) {
	p.Batches, p.lanes = p.Batches+1, map[string]*lane{}
	for _, name := range start.Hosts {
		p.members[name] = true
	}
}

// finish lets go of what only a running play needs.
func (p *play) finish() { p.rows, p.lanes, p.members = nil, nil, nil }

// rowFor puts the nth run of a task in each lane in one row. A new row follows the lane's last.
func (p *play) rowFor(task *event.Task, host string) *row {
	if !p.Free {
		host = ""
	}
	l := p.lanes[host]
	if l == nil {
		l = &lane{row: &p.head, runs: map[*row]int{}}
		p.lanes[host] = l
	}
	if l.task == task {
		return l.row
	}
	key := taskKey{task.Pos, cut(task.Name, shortText), task.Action, task.Handler}
	rows, n := p.rows[key], 0
	if len(rows) > 0 {
		n = l.runs[rows[0]]
	}
	if n == len(rows) {
		l.row.next = &row{taskKey: key, next: l.row.next}
		rows = append(rows, l.row.next)
		p.rows[key] = rows
	}
	l.runs[rows[0]]++
	l.task, l.row = task, rows[n]
	return l.row
}
