package engine

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// host is what a run has learned about a host.
type host struct {
	name string

	changing sync.Mutex
	learned  atomic.Pointer[hostVariables]
	listed   atomic.Pointer[listing]

	// These are guarded by Engine.mu.
	failed, unreachable bool
	failures            []int // the journal's records of those that a resumed run would try again
}

// hostVariables is replaced whole and never changed, so other hosts can read it.
type hostVariables struct {
	facts    *value.Dict // as modules gave them, and as the cache keeps them
	injected *value.Dict // the variables that facts define
	layers   [2]*value.Dict
}

// The layers of hostVariables.
const (
	setFacts = iota // and registered results
	includedVars
)

func (e *Engine) host(name string) *host {
	entry, ok := e.hosts.Load(name)
	if !ok {
		if known, ok := e.inventory.Host(name); ok && known.Name != name {
			return e.host(known.Name)
		}
		entry, _ = e.hosts.LoadOrStore(name, &host{name: name})
	}
	h, _ := entry.(*host)
	return h
}

func (e *Engine) variables(h *host) *hostVariables {
	if h.learned.Load() == nil {
		facts := e.cache.load(h.name)
		h.learned.CompareAndSwap(nil, &hostVariables{facts: facts, injected: e.inject(facts)})
	}
	return h.learned.Load()
}

func (e *Engine) change(h *host, edit func(*hostVariables)) {
	h.changing.Lock()
	defer h.changing.Unlock()
	next := *e.variables(h)
	edit(&next)
	h.learned.Store(&next)
}

func (e *Engine) define(h *host, layer int, definitions *value.Dict) {
	e.change(h, func(v *hostVariables) {
		if layer == includedVars {
			v.layers[layer] = e.combine(v.layers[layer], definitions)
			return
		}
		v.layers[layer] = v.layers[layer].Clone() // one set_fact replaces another, whatever hash_behaviour says
		v.layers[layer].Update(definitions)
	})
}

// combine returns low with high laid over it, as hash_behaviour says.
func (e *Engine) combine(low, high *value.Dict) *value.Dict {
	out := low.Clone()
	out.Update(high)
	if e.renderer.Merge {
		scope := e.renderer.NewScope([]*value.Dict{high, low}, nil)
		for _, key := range high.Keys() {
			if merged, ok := scope.Definition(value.Str(key)); ok {
				out.Set(key, merged)
			}
		}
	}
	return out
}

func (e *Engine) addFacts(h *host, facts *value.Dict) {
	e.change(h, func(v *hostVariables) {
		v.facts = v.facts.Clone()
		v.facts.Update(facts)
		v.injected = e.inject(v.facts)
		e.cache.save(h.name, v.facts)
	})
}

func (e *Engine) clearFacts(h *host) {
	e.change(h, func(v *hostVariables) {
		v.facts, v.injected = nil, e.inject(nil)
		e.cache.remove(h.name)
	})
}

// inject defines ansible_facts, and each fact as a variable of its own.
func (e *Engine) inject(facts *value.Dict) *value.Dict {
	injected, namespaced := &value.Dict{}, &value.Dict{}
	asVariables := e.config.Bool("INJECT_FACTS_AS_VARS")
	for key, fact := range facts.All() {
		name := value.Str(key)
		if name == "ansible_local" {
			namespaced.Set(name, fact)
		} else {
			namespaced.Set(strings.TrimPrefix(name, "ansible_"), fact)
		}
		if (asVariables || name == "ansible_local") && !connvars.Steers(name) {
			injected.Set(name, vars.Settled{Value: fact})
		}
	}
	injected.Set("ansible_facts", vars.Settled{Value: namespaced})
	return injected
}

// listing is what the inventory says of a host, kept until the inventory changes.
type listing struct {
	revision int
	dirs     []string
	magic    *value.Dict
	layers   []*value.Dict
}

func (e *Engine) listing(h *host, dirs []string) (*listing, error) {
	revision := e.inventory.Revision()
	if known := h.listed.Load(); known != nil && known.revision == revision && slices.Equal(known.dirs, dirs) {
		return known, nil
	}
	short, _, _ := strings.Cut(h.name, ".")
	if isAddress(h.name) {
		short = h.name
	}
	fresh := &listing{revision: revision, dirs: dirs, magic: value.NewDict(
		"inventory_hostname", vars.Trusted(h.name), "inventory_hostname_short", vars.Trusted(short),
		"group_names", vars.Trusted(value.Strings(e.inventory.GroupNames(h.name))),
	)}
	name := h.name
	if _, known := e.inventory.Host(name); !known { // a delegate outside the inventory
		layers, err := e.inventory.GroupLayers("all", dirs)
		fresh.layers = highestFirst(layers)
		return fresh, err
	}
	layers, err := e.inventory.Layers(name, dirs)
	if err != nil {
		return nil, &diag.Error{Exit: diag.ExitParse, Err: err}
	}
	fresh.layers = highestFirst(layers)
	h.listed.Store(fresh)
	return fresh, nil
}

// varsRootsOf lists the folders whose group_vars and host_vars a task sees, besides the inventory's.
func (e *Engine) varsRootsOf(task *playbook.Task) []string {
	root := e.config.String("PLAYBOOK_VARS_ROOT")
	if root == "top" || task.Pos.File == "" {
		return []string{task.Play.Dir}
	}
	if root == "bottom" {
		return task.SearchPath()[:1]
	}
	return task.SearchPath()
}

// inventoryChanged forgets what was worked out from the inventory.
func (e *Engine) inventoryChanged(name string) {
	if entry, ok := e.hosts.Load(name); ok {
		h, _ := entry.(*host)
		h.listed.Store(nil)
	}
}

func (e *Engine) refreshInventory() error {
	err := e.inventory.Refresh()
	for name := range e.hosts.Range {
		e.inventoryChanged(value.Str(name))
	}
	return err
}

func (e *Engine) hostNames() []string {
	var names []string
	all, _ := value.AsSlice(e.inventory.Groups().At("all"))
	for _, name := range all {
		names = append(names, value.Str(name))
	}
	return names
}
