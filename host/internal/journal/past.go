package journal

import (
	"cmp"
	"maps"
	"slices"
)

// Past is what a journal says of the runs that wrote it.
type Past struct {
	Run      *Run // the first
	LastRun  *Run
	Finished bool
	Entries  map[Key]*Entry
	// Aftermath is what hosts changed after the failure that ended them. It is not among Entries.
	Aftermath []*Entry
	// Redone holds the items that run again, though an earlier attempt made their change or may have.
	Redone     map[Key]map[string]bool
	Places     map[string]Place
	Notes      map[string]map[string][]byte // by path, then name
	Secrets    [][]byte
	JobResults map[string][]byte

	failures map[int]*Entry // of the run being read, and not settled
	touched  []*Entry       // by that run, after its first failure
}

// Entry is what is known of a visit.
type Entry struct {
	Visit
	Seq   int   // the number of its last record
	State State // empty if it has not ended
	Data  []byte
	Items map[string][]byte // the finished ones, if the loop may have to go on
	// Doubts are the items that were begun and whose outcome is unknown, with their numbers.
	Doubts map[string]int
	// Granted are those of which the operator has since said that they happened.
	Granted map[string]bool
	Jobs    map[string]Job // by item

	stood   bool // it has been final, and so keeps its Seq if it is made again
	acted   bool
	changed map[string]bool // the items, if it may turn out to be aftermath
}

// Job is one that a task left running in the controller.
type Job struct {
	ID     string
	Number int
	Again  bool // it was lost, and the operator has said to run it again
}

// IsFinal reports whether the visit is never to be made again.
func (e *Entry) IsFinal() bool { return e.State == Done || e.State == Skipped || e.State == Declined }

// HasProgress reports whether running the task from its start could repeat something.
func (e *Entry) HasProgress() bool {
	return e.IsFinal() || len(e.Items)+len(e.Doubts)+len(e.Granted) > 0
}

func newPast() *Past {
	return &Past{
		Entries: map[Key]*Entry{}, Places: map[string]Place{}, Notes: map[string]map[string][]byte{},
		JobResults: map[string][]byte{}, Redone: map[Key]map[string]bool{}, failures: map[int]*Entry{},
	}
}

// InOrder lists the entries as they were written.
func (p *Past) InOrder() []*Entry {
	return slices.SortedFunc(maps.Values(p.Entries), func(a, b *Entry) int { return cmp.Compare(a.Seq, b.Seq) })
}

func put[V any](m map[string]V, key string, v V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = v
	return m
}

func (p *Past) apply(seq int, r *record) {
	switch r.Kind {
	case kindRun:
		p.cut()
		p.Run, p.LastRun, p.Aftermath = cmp.Or(p.Run, r.Run), r.Run, nil
	case kindPlace:
		p.Places[r.Path] = *cmp.Or(r.Place, &Place{})
	case kindNote:
		p.Notes[r.Path] = put(p.Notes[r.Path], r.Name, r.data)
	case kindSecrets:
		p.Secrets = append(p.Secrets, r.data)
	case kindVerdict:
		p.judge(r)
	case kindForget:
		delete(p.Entries, r.Key)
	case kindSettle:
		for _, failure := range r.Failures {
			if e := p.failures[failure]; e != nil {
				e.State, e.Doubts = Done, nil
				delete(p.failures, failure)
			}
		}
	case kindJobEnd:
		p.JobResults[r.Name] = r.data
	case kindFinished:
		p.Finished = true
	default:
		p.visit(seq, r)
	}
}

func (p *Past) judge(r *record) {
	e := p.Entries[r.Key]
	if e == nil {
		return
	}
	if _, inDoubt := e.Doubts[r.Item]; !inDoubt {
		e.Jobs = put(e.Jobs, r.Item, Job{ID: e.Jobs[r.Item].ID, Again: true})
		return
	}
	delete(e.Doubts, r.Item)
	delete(e.Jobs, r.Item)
	if r.State == Done {
		e.Granted = put(e.Granted, r.Item, true)
	} else {
		p.redo(e.Key, r.Item)
	}
}

func (p *Past) redo(key Key, items ...string) {
	for _, item := range items {
		p.Redone[key] = put(p.Redone[key], item, true)
	}
}

func (p *Past) visit(seq int, r *record) {
	e := p.Entries[r.Key]
	if e == nil {
		e = &Entry{}
		p.Entries[r.Key] = e
	}
	e.stood = e.stood || e.IsFinal()
	if !e.stood {
		e.Seq = seq
	}
	e.Visit, e.State, e.Data = r.Visit, "", nil
	if r.Kind != kindEnd || r.State != Failed { // a task may fail before it comes to what was granted
		delete(e.Granted, r.Item)
	}
	switch r.Kind {
	case kindBegin:
		e.Doubts, e.acted = put(e.Doubts, r.Item, r.Number), true
		delete(e.Items, r.Item)
		delete(e.Jobs, r.Item)
	case kindJob:
		e.Jobs = put(e.Jobs, r.Item, Job{ID: r.Name, Number: r.Number})
	case kindItem:
		delete(e.Doubts, r.Item)
		if r.State == Done {
			e.Items = put(e.Items, r.Item, r.data)
		}
	case kindEnd:
		e.State, e.Data = r.State, r.data
		if r.State != Unknown {
			delete(e.Doubts, "")
		}
		if !e.IsFinal() {
			p.failures[seq] = e
		} else {
			e.Doubts = nil
			if e.Jobs == nil {
				e.Items = nil
			}
		}
	}
	if e.IsFinal() {
		delete(p.Redone, e.Key)
	}
	if len(p.failures) > 0 {
		p.touched = append(p.touched, e)
		if r.Changed && e.acted {
			e.changed = put(e.changed, r.Item, true)
		}
	}
}

// cut takes each host back to the first failure that it did not get over.
func (p *Past) cut() {
	first := map[string]int{}
	for seq, e := range p.failures {
		first[e.Host] = min(cmp.Or(first[e.Host], seq), seq)
	}
	for _, e := range p.touched {
		seq, failed := first[e.Host]
		if p.Entries[e.Key] != e || !failed || e.Seq < seq {
			continue
		}
		if (e.Seq > seq && !e.Spare) || e.N < 0 {
			delete(p.Entries, e.Key)
			if e.acted {
				p.Aftermath = append(p.Aftermath, e)
				p.redo(e.Key, slices.AppendSeq(slices.Collect(maps.Keys(e.changed)), maps.Keys(e.Doubts))...)
			}
		}
	}
	clear(p.failures)
	p.touched = nil
}
