package scope

import (
	"slices"

	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Tier says where some layers of a scope come from.
type Tier int

// The tiers, from the one that wins.
const (
	TierOverrides Tier = iota
	TierMagic
	TierExtra
	TierParams
	TierSetFacts
	TierIncludedVars
	TierVars
	TierVarsFiles
	TierPrompts
	TierPlayVars
	TierFacts
	TierInventory
	TierDefaults
	TierFunctions
)

// Stack is the layers of a scope, of which the first wins.
type Stack struct {
	Layers []*value.Dict
	ends   [TierFunctions + 1]int
}

// In returns the layers of one tier.
func (s *Stack) In(t Tier) []*value.Dict {
	if t == 0 {
		return s.Layers[:s.ends[t]]
	}
	return s.Layers[s.ends[t-1]:s.ends[t]]
}

func (s *Stack) add(t Tier, layers ...*value.Dict) {
	for _, layer := range layers {
		if layer != nil {
			s.Layers = append(s.Layers, layer)
		}
	}
	s.ends[t] = len(s.Layers)
}

// fill gives layers to a tier that was added empty.
func (s *Stack) fill(t Tier, layers []*value.Dict) {
	s.Layers = slices.Insert(s.Layers, s.ends[t], layers...)
	for ; t <= TierFunctions; t++ {
		s.ends[t] += len(layers)
	}
}

// playLayers are the variables that come from a play and one of its tasks.
type playLayers struct {
	taskMagic, playMagic *value.Dict
	task, roles          playbook.Layers
	answers, vars        *value.Dict
}

// stack is the one place that knows the precedence of variables. h may be nil. It leaves TierVarsFiles empty.
func (r *Run) stack(h *Host, dirs []string, p playLayers) (s Stack, err error) {
	listed, host := &listing{}, &learned{}
	if h != nil {
		if listed, err = r.listingOf(h, dirs); err != nil {
			return s, err
		}
		host = r.learnedOf(h)
	}
	const single = 16 // at least as many as the layers that are not in a list
	s.Layers = make([]*value.Dict, 0, single+len(listed.layers)+
		len(p.task.Params)+len(p.task.Vars)+len(p.task.Defaults)+len(p.roles.Vars)+len(p.roles.Defaults))
	s.add(TierOverrides, host.layers[Overrides])
	s.add(TierMagic, listed.magic, p.taskMagic, p.playMagic, r.magic)
	s.add(TierExtra, r.options.ExtraVars)
	s.add(TierParams, p.task.Params...)
	s.add(TierSetFacts, host.layers[SetFacts])
	s.add(TierIncludedVars, host.layers[IncludedVars])
	s.add(TierVars, p.task.Vars...)
	s.add(TierVars, p.roles.Vars...)
	s.add(TierVarsFiles)
	s.add(TierPrompts, p.answers)
	s.add(TierPlayVars, p.vars)
	s.add(TierFacts, host.injected)
	s.add(TierInventory, listed.layers...)
	s.add(TierDefaults, p.task.Defaults...)
	s.add(TierDefaults, p.roles.Defaults...)
	s.add(TierFunctions, r.options.Templates.Functions)
	return s, nil
}
