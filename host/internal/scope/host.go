package scope

import (
	"strings"
	"sync"
	"sync/atomic"

	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/sdk/value"
)

// Host is what a run has learned about a host. There is one for each name.
type Host struct {
	Name string

	changing sync.Mutex
	learned  atomic.Pointer[learned]
	listed   atomic.Pointer[listing]
}

// learned is replaced whole and never changed, so other hosts can read it.
type learned struct {
	facts    *value.Dict // as modules gave them, and as the cache keeps them
	injected *value.Dict // the variables that facts define
	layers   [Overrides + 1]*value.Dict
}

// Layer names variables that a host gets while the run goes on, and keeps to its end.
type Layer int

// The layers.
const (
	SetFacts Layer = iota // and registered results
	IncludedVars
	Overrides // from the operator, above all others
)

// Host returns the host of a name, which need not be in the inventory.
func (r *Run) Host(name string) *Host {
	entry, ok := r.hosts.Load(name)
	if !ok {
		if known, ok := r.Inventory().Host(name); ok && known.Name != name {
			return r.Host(known.Name)
		}
		entry, _ = r.hosts.LoadOrStore(name, &Host{Name: name})
	}
	return entry.(*Host)
}

// Copy returns a host with the same variables, which no other host sees. It is for trying definitions out.
func (r *Run) Copy(h *Host) *Host {
	twin := &Host{Name: h.Name}
	twin.learned.Store(r.learnedOf(h))
	return twin
}

func (r *Run) learnedOf(h *Host) *learned {
	if h.learned.Load() == nil {
		facts := r.options.Facts.Load(h.Name)
		h.learned.CompareAndSwap(nil, &learned{facts: facts, injected: r.inject(facts)})
	}
	return h.learned.Load()
}

func (r *Run) change(h *Host, edit func(*learned)) {
	h.changing.Lock()
	defer h.changing.Unlock()
	next := *r.learnedOf(h)
	edit(&next)
	h.learned.Store(&next)
}

// Define adds variables to one of a host's layers.
func (r *Run) Define(h *Host, layer Layer, definitions *value.Dict) {
	r.change(h, func(l *learned) {
		if layer == IncludedVars {
			l.layers[layer] = r.combine(l.layers[layer], definitions)
			return
		}
		l.layers[layer] = l.layers[layer].Clone() // one set_fact replaces another, whatever hash_behaviour says
		l.layers[layer].Update(definitions)
	})
}

// combine returns low with high laid over it, as hash_behaviour says.
func (r *Run) combine(low, high *value.Dict) *value.Dict {
	out := low.Clone()
	out.Update(high)
	if r.renderer.Merge {
		scope := r.renderer.NewScope([]*value.Dict{high, low}, &vars.Caller{})
		for _, key := range high.Keys() {
			if merged, ok := scope.Definition(value.Str(key)); ok {
				out.Set(key, merged)
			}
		}
	}
	return out
}

// AddFacts gives a host facts, and writes them to the fact cache.
func (r *Run) AddFacts(h *Host, facts *value.Dict) {
	r.change(h, func(l *learned) {
		l.facts = l.facts.Clone()
		l.facts.Update(facts)
		l.injected = r.inject(l.facts)
		r.options.Facts.Save(h.Name, l.facts)
	})
}

// ClearFacts takes a host's facts away, also from the fact cache.
func (r *Run) ClearFacts(h *Host) {
	r.change(h, func(l *learned) {
		l.facts, l.injected = nil, r.inject(nil)
		r.options.Facts.Remove(h.Name)
	})
}

// PreviewFacts returns the variables that AddFacts would define, for the rest of the task that gathered them.
func (r *Run) PreviewFacts(h *Host, fresh *value.Dict) *value.Dict {
	all := r.learnedOf(h).facts.Clone()
	all.Update(fresh)
	injected := r.inject(all)
	visible := value.NewDict("ansible_facts", injected.At("ansible_facts"))
	for _, name := range fresh.Keys() {
		if definition, ok := injected.Get(name); ok {
			visible.Set(name, definition)
		}
	}
	return visible
}

// inject defines ansible_facts, and each fact as a variable of its own.
func (r *Run) inject(facts *value.Dict) *value.Dict {
	injected, namespaced := &value.Dict{}, &value.Dict{}
	for key, fact := range facts.All() {
		name := value.Str(key)
		if name == "ansible_local" {
			namespaced.Set(name, fact)
		} else {
			namespaced.Set(strings.TrimPrefix(name, "ansible_"), fact)
		}
		if (r.injectFacts || name == "ansible_local") && !connvars.Steers(name) {
			injected.Set(name, r.renderer.Fact(name, fact))
		}
	}
	injected.Set("ansible_facts", r.renderer.Facts(namespaced))
	return injected
}
