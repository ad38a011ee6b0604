package main

import (
	"maps"
	"slices"
)

// part removes one thing from a pair.
type part func(*pair)

func (p pair) parts() []part {
	var parts []part
	for _, key := range slices.Sorted(maps.Keys(p.Args)) {
		if !p.fixture.isFixed(key) {
			parts = append(parts, func(p *pair) { delete(p.Args, key) })
		}
	}
	for _, line := range p.Start {
		parts = append(parts, func(p *pair) { p.Start = slices.DeleteFunc(p.Start, func(l string) bool { return l == line }) })
	}
	if p.Check {
		parts = append(parts, func(p *pair) { p.Check = false })
	}
	if p.Diff {
		parts = append(parts, func(p *pair) { p.Diff = false })
	}
	if p.Become {
		parts = append(parts, func(p *pair) { p.Become = false })
	}
	return parts
}

// shrinker tries to drop each part of a kind's example in turn.
type shrinker struct {
	*kind
	untried []part
}

// shrink drops the parts of each example that its kind of difference does not need. All kinds take
// each step together, since a playbook's start is dear.
func shrink(kinds []*kind, judge func([]pair) ([]verdict, error)) error {
	var shrinkers []*shrinker
	for _, k := range kinds {
		shrinkers = append(shrinkers, &shrinker{k, k.example.parts()})
	}
	for {
		shrinkers = slices.DeleteFunc(shrinkers, func(s *shrinker) bool { return len(s.untried) == 0 })
		if len(shrinkers) == 0 {
			return nil
		}
		candidates := make([]pair, len(shrinkers))
		for i, s := range shrinkers {
			candidates[i] = s.example.clone()
			s.untried[0](&candidates[i])
			s.untried = s.untried[1:]
		}
		verdicts, err := judge(candidates)
		if err != nil {
			return err
		}
		for i, s := range shrinkers {
			if verdicts[i].kindName() == s.name {
				s.example = verdicts[i]
			}
		}
	}
}
