package redact

import (
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/sdk/value"
)

// Sink masks each event and hands it to the formats. It passes event.Output on by whole lines.
type Sink struct {
	Secrets *Set
	// Screen is the format on standard output. It alone sees what a debug task was told to print.
	Screen event.Sink
	Others []event.Sink

	tasks   map[*event.Task]*event.Task // those whose banner holds a secret
	pending map[stream]event.Output
}

// Emit implements event.Sink.
func (s *Sink) Emit(e event.Event) {
	switch e := e.(type) {
	case event.Output:
		s.output(e)
		return
	case event.Result:
		s.flush(e.Host)
	case event.Retry:
		s.flush(e.Host)
	case event.Recap, event.End:
		s.flushAll()
	}
	s.send(e)
}

func (s *Sink) send(e event.Event) {
	masked := s.mask(e)
	if result, ok := e.(event.Result); ok && s.Secrets.inUse.Load() && result.Task.Action == "debug" {
		shown, _ := masked.(event.Result)
		shown.Data = debugData(result, shown.Data)
		s.Screen.Emit(shown)
	} else {
		s.Screen.Emit(masked)
	}
	for _, other := range s.Others {
		other.Emit(masked)
	}
}

func (s *Sink) mask(e event.Event) event.Event {
	secrets := s.Secrets
	if !secrets.inUse.Load() {
		return e
	}
	switch e := e.(type) {
	case event.PlayStart:
		e.Name = secrets.Text(e.Name)
		return e
	case *event.Task:
		return s.begin(e)
	case event.Start:
		e.Task = s.task(e.Task)
		return e
	case event.Output:
		e.Task, e.Text = s.task(e.Task), secrets.Text(e.Text)
		return e
	case event.Trace:
		e.Task, e.Args = s.task(e.Task), secrets.dict(e.Args)
		return e
	case event.Result:
		return s.result(e)
	case event.Retry:
		e.Task, e.Data = s.task(e.Task), secrets.dict(e.Data)
		return e
	case event.Included:
		e.Task, e.Name, e.Label = s.task(e.Task), secrets.Text(e.Name), secrets.Value(e.Label)
		return e
	case event.Recap:
		e.Custom = secrets.dict(e.Custom)
		return e
	case event.Heading:
		e.Title = secrets.Text(e.Title)
		return e
	case event.Warning:
		e.Message = secrets.Text(e.Message)
		return e
	case event.Notice:
		e.Message = secrets.Text(e.Message)
		return e
	case event.End:
		e.Error = secrets.Text(e.Error)
		return e
	}
	return e
}

func (s *Sink) result(r event.Result) event.Result {
	secrets := s.Secrets
	r.Task, r.Data, r.Diff = s.task(r.Task), secrets.dict(r.Data), secrets.diff(r.Diff)
	r.Label, r.Explanation = secrets.Value(r.Label), secrets.Text(r.Explanation)
	if name, address, ok := strings.Cut(r.Delegate, "("); ok {
		r.Delegate = name + "(" + secrets.Text(address)
	}
	return r
}

// begin masks a task once, since formats know a task by its address.
func (s *Sink) begin(task *event.Task) *event.Task {
	masked := *task
	masked.Name, masked.Args = s.Secrets.Text(task.Name), s.Secrets.Text(task.Args)
	// The author's own words may follow the name of a role.
	if role, name, ok := strings.Cut(task.Name, " : "); ok && masked.Name != task.Name && s.Secrets.literals.has(name) {
		masked.Name = role + " : " + s.Secrets.Text(name)
	}
	if masked == *task {
		return task
	}
	if s.tasks == nil {
		s.tasks = map[*event.Task]*event.Task{}
	}
	s.tasks[task] = &masked
	return &masked
}

func (s *Sink) task(task *event.Task) *event.Task {
	if masked := s.tasks[task]; masked != nil {
		return masked
	}
	return task
}

// debugData puts back into masked data what a debug task was told to print.
func debugData(r event.Result, masked *value.Dict) *value.Dict {
	restore := func(plain, masked *value.Dict) {
		if plain.Len() > 0 && !value.Truthy(plain.At("skipped")) {
			key := plain.Keys()[0] // msg, or the expression that var names
			masked.Set(key, plain.At(key))
		}
	}
	masked = masked.Clone()
	if r.AlwaysShow {
		restore(r.Data, masked)
	} else if r.Summary {
		plainItems, _ := value.AsSlice(r.Data.At("results"))
		items, _ := value.AsSlice(masked.At("results"))
		items = slices.Clone(items)
		for i, item := range items {
			plain, _ := plainItems[i].(*value.Dict)
			if shown, ok := item.(*value.Dict); ok {
				shown = shown.Clone()
				restore(plain, shown)
				items[i] = shown
			}
		}
		masked.Set("results", value.NewList(items...))
	}
	return masked
}
