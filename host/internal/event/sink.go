package event

import (
	"slices"
	"time"

	"github.com/wasible/wasible/sdk/value"
)

// Event is one of the types in this package. Each says how it is masked, so none can leak by default.
type Event interface {
	// masked returns the event without secrets. It shares nothing that the engine may still change.
	masked(Masker) Event
}

// Sink takes a run's events, one at a time.
type Sink interface{ Emit(Event) }

// Format turns masked events into output. It may get one long after it happened, so it must not read the clock.
// Other formats read the same event at the same time, so it must not change it.
type Format interface{ Show(e Event, at time.Time) }

// Formats shows each event in several formats, in order.
type Formats []Format

// Show implements Format.
func (all Formats) Show(e Event, at time.Time) {
	for _, format := range all {
		format.Show(e, at)
	}
}

// Masker hides secrets in the parts of an event. Lists and dicts come back as copies.
type Masker interface {
	Text(string) string
	Value(value.Value) value.Value
	// Data takes a result, or a task's arguments.
	Data(*value.Dict) *value.Dict
	Diff(value.Value) value.Value
	// Task gives the same address each time for the same task, since formats know a task by it.
	Task(*Task) *Task
}

// Mask returns e without its secrets. Another goroutine may read the result at any time.
func Mask(e Event, m Masker) Event { return e.masked(m) }

func maskAll(texts []string, m Masker) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = m.Text(text)
	}
	return texts
}

// The names of the hosts that an event is about, and places in files, are never masked.

func (e RunStart) masked(m Masker) Event {
	e.Playbooks, e.Inventory, e.Selection = maskAll(e.Playbooks, m), maskAll(e.Inventory, m), maskAll(e.Selection, m)
	e.Resumed = m.Text(e.Resumed)
	return e
}

func (e Plan) masked(m Masker) Event {
	e.Plays = slices.Clone(e.Plays)
	for i := range e.Plays {
		play := &e.Plays[i]
		play.Name, play.Pattern = m.Text(play.Name), m.Text(play.Pattern)
	}
	return e
}

func (e PlaybookStart) masked(m Masker) Event { return PlaybookStart{m.Text(e.Path)} }

func (e PlayStart) masked(m Masker) Event {
	// AllHosts never changes, and a copy for each batch would grow with the square of the hosts.
	e.Name, e.Hosts = m.Text(e.Name), slices.Clone(e.Hosts)
	if e.Written != nil {
		e.Written, _ = m.Value(e.Written).(*value.Dict)
	}
	return e
}

func (e Notified) masked(m Masker) Event {
	e.Handler = m.Task(e.Handler)
	return e
}

func (e BatchEnd) masked(Masker) Event {
	e.Lost = slices.Clone(e.Lost)
	return e
}

func (e NoHostsMatched) masked(Masker) Event { return e }
func (e NoHostsLeft) masked(Masker) Event    { return e }
func (e AsyncPoll) masked(Masker) Event      { return e }
func (e AsyncDone) masked(Masker) Event      { return e }
func (t *Task) masked(m Masker) Event        { return m.Task(t) }

func (e Start) masked(m Masker) Event {
	e.Task = m.Task(e.Task)
	return e
}

func (e Output) masked(m Masker) Event {
	e.Task, e.Text = m.Task(e.Task), m.Text(e.Text)
	return e
}

func (e Trace) masked(m Masker) Event {
	e.Task, e.Args = m.Task(e.Task), m.Data(e.Args)
	return e
}

func (e Result) masked(m Masker) Event { return maskResult(e, m) }

func (e Restored) masked(m Masker) Event { return Restored{maskResult(e.Result, m)} }

func maskResult(e Result, m Masker) Result {
	e.Task, e.Data, e.Diff = m.Task(e.Task), m.Data(e.Data), m.Diff(e.Diff)
	e.Label, e.Delegate, e.Explanation = m.Value(e.Label), m.Text(e.Delegate), m.Text(e.Explanation)
	return e
}

func (e Retry) masked(m Masker) Event {
	e.Task, e.Data = m.Task(e.Task), m.Data(e.Data)
	return e
}

func (e Included) masked(m Masker) Event {
	e.Task, e.Name, e.Label, e.Hosts = m.Task(e.Task), m.Text(e.Name), m.Value(e.Label), slices.Clone(e.Hosts)
	return e
}

func (e Recap) masked(m Masker) Event {
	e.Hosts, e.Custom = slices.Clone(e.Hosts), m.Data(e.Custom)
	return e
}

func (e End) masked(m Masker) Event {
	e.Error = m.Text(e.Error)
	return e
}

func (e Heading) masked(m Masker) Event {
	e.Title = m.Text(e.Title)
	return e
}

func (e Warning) masked(m Masker) Event {
	e.Message = m.Text(e.Message)
	return e
}

func (e Notice) masked(m Masker) Event {
	e.Message = m.Text(e.Message)
	return e
}
