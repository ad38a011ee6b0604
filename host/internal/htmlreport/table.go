package htmlreport

import (
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/sdk/value"
)

// state is how a task ended on a host. STATES in assets/model.js has the same order.
type state uint8

const (
	skipped state = iota
	ok
	predicted // it would change, were it not in check mode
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
	case r.Status == event.Changed && r.Check:
		return predicted
	case r.Status == event.Changed:
		return changed
	case r.Status == event.Skipped:
		return skipped
	case r.Ignored:
		return ignored
	case r.Rescued:
		return rescued
	case r.Status == event.Unreachable:
		return unreachable
	}
	return failed
}

// isFailure leaves out ignored failures, which are routine in many playbooks.
func (st state) isFailure() bool { return st >= rescued }

// cell is one task on one host.
type cell struct {
	start, end int64 // milliseconds into the run
	loading    int64 // how many of them went on loading plugins
	host       int32
	state      state
	retries    int32
	result     int32   // in the store
	items      []int32 // in the store
	itemsLost  int32
}

// addItem stores an item of a loop by calling keep, or else counts it as lost. Failed items have room of their own.
func (c *cell) addItem(s *store, st state, keep func() int32) {
	const maxItems, bytesEach = 500, 8
	limit := maxItems
	if st.isFailure() {
		limit *= 2
	}
	b := s.budgetFor(st)
	if len(c.items) >= limit || b.isSpent() {
		c.itemsLost++
		s.incomplete = true
		return
	}
	b.used += bytesEach
	c.items = append(c.items, keep())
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
	// NotReached are the hosts whose batch never began. It is filled in when the page is written.
	NotReached []int32 `json:"notReached"`

	head    row // comes before the first row
	rows    map[taskKey][]*row
	lanes   map[string]*lane
	waiting map[int32]bool // hosts of later batches
}

func newPlay(start event.PlayStart) *play {
	return &play{
		Name: start.Name, Pos: place(start.Pos), Check: start.Check, Free: !start.Lockstep,
		rows: map[taskKey][]*row{}, waiting: map[int32]bool{},
	}
}

func (p *play) startBatch() { p.Batches, p.lanes = p.Batches+1, map[string]*lane{} }

// finish lets go of what only a running play needs.
func (p *play) finish() { p.rows, p.lanes = nil, nil }

// rowFor finds a task's row. Lanes share rows: the nth time that any lane meets a task, it gets that task's nth row.
// A new row goes after the row that its lane was in.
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
