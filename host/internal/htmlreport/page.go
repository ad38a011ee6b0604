// Package htmlreport turns a run's events into one self-contained web page.
//
//   - page.go takes the events.
//   - table.go arranges them: a play has a row for each task, and a row has a cell for each host.
//   - store.go keeps what the results say, within limits on its size.
//   - write.go puts all that into the page as JSON.
//   - assets/ is the script that draws it in the browser. It starts in main.js, and model.js has its types.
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
	started time.Time
	elapsed int64 // milliseconds from then to the latest event

	about     event.RunStart
	planned   []event.PlannedPlay
	hosts     []*host
	byName    map[string]*host
	plays     []*play
	store     *store
	warnings  []string
	recap     *event.Recap // nil unless the last playbook got that far
	stopped   string       // why the run ended early, if that is known
	succeeded bool
}

type host struct {
	name string
	id   int32
	lost bool // it has ended a batch as failed or unreachable
	// The task that it began last.
	row  *row
	cell *cell
}

// New returns a page for a run that starts now.
func New(out io.Writer) *Page {
	return &Page{out: out, started: time.Now(), byName: map[string]*host{}, store: newStore()}
}

// Show implements event.Format.
func (p *Page) Show(e event.Event, at time.Time) {
	p.elapsed = at.Sub(p.started).Milliseconds()
	switch e := e.(type) {
	case event.RunStart:
		p.about = e
	case event.Plan:
		p.planned = e.Plays
	case event.PlayStart:
		p.startBatch(e)
	case event.BatchEnd:
		for _, name := range e.Lost {
			p.host(name).lost = true
		}
	case event.NoHostsMatched:
		p.play().Note = "no hosts matched"
	case event.NoHostsLeft:
		p.play().Note = "stopped: too many hosts failed"
	case event.Start:
		p.cell(e.Task, e.Host).state = unfinished
	case event.Retry:
		p.cell(e.Task, e.Host).retries++
	case event.Result:
		p.result(e, false)
	case event.Restored:
		p.result(e.Result, true)
	case event.Included:
		for _, name := range e.Hosts {
			p.cell(e.Task, name).addItem(p.store, ok, func() int32 { return p.store.included(e) })
		}
	case event.Warning:
		p.warn(e.Message)
	case event.Recap:
		p.recap = &e
	case event.End:
		p.stopped, p.succeeded = cut(e.Error, longText), e.Status == 0
		if p.stopped == "" && e.Status == diag.ExitInterrupted {
			p.stopped = "The run was interrupted."
		}
	}
}

func (p *Page) result(r event.Result, restored bool) {
	if r.Task.Action == "meta" { // reported only when skipped, and never counted
		return
	}
	c, state := p.cell(r.Task, r.Host), stateOf(r)
	c.end = p.elapsed
	keep := func() int32 { return p.store.result(r, restored) }
	if r.Item {
		c.addItem(p.store, state, keep)
		return
	}
	c.state, c.result = state, keep()
	c.loading = max(c.loading, min(r.Loading.Milliseconds(), c.end-c.start)) // an include that fails to load has a second result
	if restored {
		c.start = c.end
	}
}

func (p *Page) warn(message string) {
	if len(p.warnings) == maxWarnings {
		p.warnings = append(p.warnings, "Further warnings were not kept.")
	}
	message = cut(message, shortText)
	if len(p.warnings) < maxWarnings && !slices.Contains(p.warnings, message) {
		p.warnings = append(p.warnings, message)
	}
}

func (p *Page) startBatch(start event.PlayStart) {
	p.recap = nil
	if len(p.plays) == 0 || start.Batch == 0 {
		if len(p.plays) > 0 {
			p.play().finish()
		}
		p.plays = append(p.plays, newPlay(start))
		for _, name := range start.AllHosts {
			p.play().waiting[p.host(name).id] = true
		}
	}
	p.play().startBatch()
	for _, name := range start.Hosts {
		delete(p.play().waiting, p.host(name).id)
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
		h.row, h.cell = r, &cell{host: h.id, state: unfinished, start: p.elapsed, end: p.elapsed}
		r.cells = append(r.cells, h.cell)
	}
	return h.cell
}
