package redact

import (
	"strings"
	"sync"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/sdk/value"
)

// Sink masks each event and hands it to the formats. It passes event.Output on by whole lines.
// It is safe for concurrent use, and what it hands on is safe to read later from another goroutine.
type Sink struct {
	Secrets *Set
	// Screen is the format on standard output. It alone sees what a debug task was told to print.
	Screen event.Sink
	Others []event.Sink
	// Programs are formats that programs read, and ScreenForPrograms says that Screen is one.
	// They are shown the vaulted values that are no passwords.
	Programs          []event.Sink
	ScreenForPrograms bool

	mu      sync.Mutex
	tasks   map[taskFor]*event.Task
	pending map[stream]event.Output
}

// Emit implements event.Sink.
func (s *Sink) Emit(e event.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch e := e.(type) {
	case event.Output:
		s.output(e)
		return
	case event.Result:
		s.flush(e.Host)
		s.Secrets.addReturned(e.Data)
	case event.Retry:
		s.flush(e.Host)
	case event.Recap, event.End:
		s.flushAll()
	}
	s.send(e)
}

func (s *Sink) send(e event.Event) {
	var forPeople, forPrograms event.Event
	if !s.ScreenForPrograms || len(s.Others) > 0 {
		forPeople = event.Mask(e, eventMasker{s.Secrets.forPeople(), s})
	}
	if s.ScreenForPrograms || len(s.Programs) > 0 {
		forPrograms = event.Mask(e, eventMasker{s.Secrets.forPrograms(), s})
	}
	shown := forPeople
	if s.ScreenForPrograms {
		shown = forPrograms
	}
	if result, ok := e.(event.Result); ok && result.Task.Action == "debug" {
		masked, _ := shown.(event.Result)
		masked.Data = debugData(result, masked.Data)
		shown = masked
	}
	s.Screen.Emit(shown)
	for _, format := range s.Programs {
		format.Emit(forPrograms)
	}
	for _, format := range s.Others {
		format.Emit(forPeople)
	}
}

// eventMasker adds to a masker the sink's memory of tasks.
type eventMasker struct {
	masker
	sink *Sink
}

type taskFor struct {
	task  *event.Task
	least kind
}

// Task masks a task once, since formats know it by its address.
func (m eventMasker) Task(task *event.Task) *event.Task {
	key := taskFor{task, m.least}
	if known := m.sink.tasks[key]; known != nil || task == nil {
		return known
	}
	masked := *task
	masked.Name, masked.Args = m.Text(task.Name), Written(m.Text(task.Args))
	if task.Written != nil {
		masked.Written, _ = m.Value(task.Written).(*value.Dict)
	}
	// The author's own words may follow the name of a role.
	if role, name, ok := strings.Cut(task.Name, " : "); ok && masked.Name != task.Name && m.set.literals.has(name) {
		masked.Name = role + " : " + m.Text(name)
	}
	if m.sink.tasks == nil {
		m.sink.tasks = map[taskFor]*event.Task{}
	}
	m.sink.tasks[key] = &masked
	return &masked
}

// debugData puts back into masked data what a debug task was told to print.
func debugData(r event.Result, masked *value.Dict) *value.Dict {
	restore := func(plain, masked *value.Dict) {
		if plain.Len() > 0 && !value.Truthy(plain.At("skipped")) {
			key := plain.Keys()[0] // msg, or the expression that var names
			masked.Set(key, value.Copy(plain.At(key)))
		}
	}
	masked, _ = value.Copy(masked).(*value.Dict) // other formats have it too
	if r.AlwaysShow {
		restore(r.Data, masked)
	} else if r.Summary {
		plainItems, _ := value.AsSlice(r.Data.At("results"))
		items, _ := value.AsSlice(masked.At("results"))
		for i, item := range items {
			plain, _ := plainItems[i].(*value.Dict)
			if shown, ok := item.(*value.Dict); ok {
				restore(plain, shown)
			}
		}
	}
	return masked
}
