package engine

import (
	"slices"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/playbook"
)

// Host is a host's way through a run.
type Host struct {
	Name string
	vars *scope.Host

	// Engine.mu guards these.
	progress   progress
	tally      event.Tally
	hasResults bool

	// These start afresh with each batch, and belong to the goroutine that is taking the host through it.
	notifications []string
	due           map[*playbook.Task][]string // handlers, each with the notifications that asked for it
	roles         map[string]roleProgress     // by identity
	repeats       map[*playbook.Role]bool     // uses of a role that has run already
	leaving       *playbook.Role              // the role that end_role has ended for it
}

type roleProgress int

const (
	roleStarted roleProgress = iota + 1
	roleCompleted
)

// beginBatch returns the hosts of a batch, ready for its first task.
func (e *Engine) beginBatch(names []string) []*Host {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, h := range e.failLater {
		h.progress.leaveFailed()
	}
	e.failLater = nil
	hosts := make([]*Host, len(names))
	for i, name := range names {
		h := e.hosts[name]
		if h == nil {
			h = &Host{Name: name, vars: e.parts.Scopes.Host(name), tally: event.Tally{Host: name}}
			e.hosts[name] = h
		}
		h.progress.beginBatch()
		h.notifications, h.due = nil, map[*playbook.Task][]string{}
		h.roles, h.repeats = map[string]roleProgress{}, map[*playbook.Role]bool{}
		h.leaving, hosts[i] = nil, h
	}
	return hosts
}

// count returns the host's tally, for a result to be added. The caller holds Engine.mu.
func (h *Host) count() *event.Tally {
	h.hasResults = true
	return &h.tally
}

// standing tells the variables that list a play's hosts what has become of one.
func (e *Engine) standing(name string) scope.Standing {
	e.mu.Lock()
	defer e.mu.Unlock()
	h := e.hosts[name]
	if h == nil {
		return scope.Standing{}
	}
	return scope.Standing{LeftBatch: h.progress.unlisted, Lost: h.progress.isLost()}
}

func variablesOf(hosts []*Host) []*scope.Host {
	all := make([]*scope.Host, len(hosts))
	for i, h := range hosts {
		all[i] = h.vars
	}
	return all
}

// where returns those of the hosts for which keep holds, in a slice of their own.
func where(hosts []*Host, keep func(*Host) bool) []*Host {
	return slices.DeleteFunc(slices.Clone(hosts), func(h *Host) bool { return !keep(h) })
}
