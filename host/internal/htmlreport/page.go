// Package htmlreport turns a run's events into one self-contained web page.
package htmlreport

import (
	"io"
	"slices"
	"time"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/internal/diag"
)

const maxWarnings = 200

// Page collects events, and writes them out when it is closed. It does not redact.
type Page struct {
	out     io.Writer
	now     func() time.Time
	started time.Time

	hosts    []*host
	byName   map[string]*host
	plays    []*play
	store    *store
	warnings []string
	recap    *event.Recap // nil unless the last playbook got that far
	stopped  string       // why the run ended early, if that is known
}

type host struct {
	name string
	id   int32
	// The task that it began last.
	row  *row
	cell *cell
}

// New returns a page for a run that starts now.
func New(out io.Writer) *Page {
	return &Page{out: out, now: time.Now, started: time.Now(), byName: map[string]*host{}, store: newStore()}
}

// Emit notes an event.
func (p *Page) Emit(e event.Event) {
	switch e := e.(type) {
	case event.PlayStart:
		p.startBatch(e)
	case event.NoHostsMatched:
		p.play().Note = "no hosts matched"
	case event.NoHostsLeft:
		p.play().Note = "stopped: too many hosts failed"
	case event.Start:
		p.cell(e.Task, e.Host).state = unfinished
	case event.Retry:
		p.cell(e.Task, e.Host).retries++
	case event.Result:
		p.result(e)
	case event.Included:
		for _, name := range e.Hosts {
			if c := p.cell(e.Task, name); c.admitsItem(p.store, ok) {
				c.items = append(c.items, p.store.included(e))
			}
		}
	case event.Warning:
		p.warn(e.Message)
	case event.Recap:
		p.recap = &e
	case event.End:
		if p.stopped = cut(e.Error, longText); p.stopped == "" && e.Status == diag.ExitInterrupted {
			p.stopped = "The run was interrupted."
		}
	}
}

func (p *Page) result(r event.Result) {
	if r.Task.Action == "meta" { // reported only when skipped, and never counted
		return
	}
	c, state := p.cell(r.Task, r.Host), stateOf(r)
	c.end = p.elapsed()
	if !r.Item {
		c.state, c.result = state, p.store.result(r)
	} else if c.admitsItem(p.store, state) {
		c.items = append(c.items, p.store.result(r))
	}
}

func (p *Page) warn(message string) {
	if len(p.warnings) == maxWarnings {
		p.warnings = append(p.warnings, "Further warnings were not kept.")
	}
	if message = cut(message, shortText); len(p.warnings) < maxWarnings && !slices.Contains(p.warnings, message) {
		p.warnings = append(p.warnings, message)
	}
}

func (p *Page) startBatch(start event.PlayStart) {
	p.recap = nil
	if len(p.plays) == 0 || !p.play().continuesWith(start) {
		if len(p.plays) > 0 {
			p.play().finish()
		}
		p.plays = append(p.plays, newPlay(start))
	}
	p.play().startBatch(start)
	for _, name := range start.Hosts {
		p.host(name)
	}
}

func (p *Page) play() *play {
	if len(p.plays) == 0 {
		p.startBatch(event.PlayStart{Lockstep: true})
	}
	return p.plays[len(p.plays)-1]
}

func (p *Page) host(name string) *host {
	if p.byName[name] == nil {
		p.byName[name] = &host{name: name, id: int32(len(p.hosts))}
		p.hosts = append(p.hosts, p.byName[name])
	}
	return p.byName[name]
}

// cell returns the record of a task on a host, which begins now if there is none.
func (p *Page) cell(task *event.Task, name string) *cell {
	h, r := p.host(name), p.play().rowFor(task, name)
	if h.row != r {
		now := p.elapsed()
		h.row, h.cell = r, &cell{host: h.id, state: unfinished, start: now, end: now}
		r.cells = append(r.cells, h.cell)
	}
	return h.cell
}

func (p *Page) elapsed() int64 { return p.now().Sub(p.started).Milliseconds() }
