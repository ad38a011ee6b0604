package action

import (
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Effect is what a task does to the run. It is data, so that a journal can keep it.
type Effect struct {
	Kind   EffectKind // empty for none
	Values *value.Dict
}

// EffectKind says how to read an Effect's Values. Journals hold these names.
type EffectKind string

// The kinds, each with its Values.
const (
	AddFacts    EffectKind = "facts"        // the facts, from a module
	SetFacts    EffectKind = "set_fact"     // "definitions", and "cached" for the fact cache
	IncludeVars EffectKind = "include_vars" // the definitions
	SetStats    EffectKind = "set_stats"    // "data", "per_host" and "aggregate"
	JoinGroup   EffectKind = "group_by"     // "group" and "parents"
	AddHost     EffectKind = "add_host"     // "name", "groups" and "vars"; see AddTo
)

// ApplyTo gives a host the effect of a task that runner ran. They differ under run_once and delegate_facts.
func (e Effect) ApplyTo(env *Env, host, runner *scope.Host) error {
	switch e.Kind {
	case AddFacts:
		env.Scopes.AddFacts(host, e.Values)
	case SetFacts:
		env.Scopes.Define(host, scope.SetFacts, e.dict("definitions"))
		if cached := e.dict("cached"); cached != nil {
			env.Scopes.AddFacts(host, cached)
		}
	case IncludeVars:
		env.Scopes.Define(host, scope.IncludedVars, e.Values)
	case SetStats:
		env.Stats.add(host.Name, e.Values)
	case JoinGroup:
		if host == runner {
			return env.Scopes.JoinGroup(host, value.Str(e.Values.At("group")), playbook.Texts(e.Values.At("parents")))
		}
	}
	return nil
}

// AddTo applies an AddHost, which belongs to no host, and reports whether the inventory has changed.
func (e Effect) AddTo(play *scope.Play) (changed bool, err error) {
	changed, err = play.AddHost(value.Str(e.Values.At("name")), playbook.Texts(e.Values.At("groups")), e.dict("vars"))
	if err != nil {
		return false, Refusef("%s", err)
	}
	return changed, nil
}

func (e Effect) dict(name string) *value.Dict {
	d, _ := e.Values.At(name).(*value.Dict)
	return d
}
