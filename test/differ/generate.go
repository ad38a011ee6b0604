package main

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
)

const (
	checkChance = 0.3
	aliasChance = 0.15
	nullChance  = 0.02 // as from a variable that is left empty
	clashChance = 0.1  // that options which exclude each other are both kept
	// rareOptions is how many options without a chance of their own a task has, on average.
	rareOptions   = 1.2
	maxRareChance = 0.25
	// maxTries bounds the search for distinct pairs of a module that has few.
	maxTries = 20
)

// generate returns total pairs, all distinct, or the share of the modules named. A module's pairs do not depend on
// which others are named, and a larger total only adds to them.
func generate(fixtures map[string]*fixture, modules []string, seed uint64, total int) ([]pair, error) {
	weights := 0
	for _, f := range fixtures {
		weights += f.Weight
	}
	for _, module := range modules {
		if fixtures[module] == nil {
			return nil, fmt.Errorf("no fixture for '%s'", module)
		}
	}
	var pairs []pair
	for _, key := range slices.Sorted(maps.Keys(fixtures)) {
		f := fixtures[key]
		if len(modules) > 0 && !slices.Contains(modules, f.module) {
			continue
		}
		share, seen := (total*f.Weight+weights-1)/weights, map[string]bool{}
		for i := 0; len(seen) < share && i < share*maxTries; i++ {
			p := draw(f, dice(fmt.Sprint(seed, " ", key, " ", i)))
			if id := p.id(); !seen[id] {
				seen[id] = true
				pairs = append(pairs, p)
			}
		}
	}
	return pairs, nil
}

// dice gives each decision random numbers of its own, so that a change to one pool leaves other pairs as they were.
type dice string

func (d dice) of(decision ...any) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Appendln(nil, d, decision))))
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func draw(f *fixture, d dice) pair {
	p := pair{
		Module: f.module, Args: map[string]any{}, fixture: f,
		Check:  d.of("check").Float64() < checkChance,
		Diff:   d.of("diff").Float64() < f.Diff,
		Become: d.of("become").Float64() < f.Become,
	}
	for i, choices := range f.Starts {
		if line := pick(d.of("start", i), choices); line != "" {
			p.Start = append(p.Start, line)
		}
	}
	p.options = drawOptions(f, d)
	for _, name := range p.options {
		r := d.of("value", name)
		v, key := pick(r, f.Values[name]), name
		if r.Float64() < nullChance && !f.isFixed(name) {
			v = nil
		}
		if aliases := f.spec.Options[name].Aliases; r.Float64() < aliasChance && len(aliases) > 0 {
			key = pick(r, aliases)
		}
		if text, ok := v.(string); r.Float64() < f.Bare && ok && name == f.spec.FreeForm {
			p.Bare = text
		} else {
			p.Args[key] = v
		}
	}
	return p
}

func drawOptions(f *fixture, d dice) []string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(f.spec.Options)) {
		if len(f.Values[name]) > 0 && d.of("option", name).Float64() < f.chance(name) {
			names = append(names, name)
		}
	}
	for _, group := range f.spec.MutuallyExclusive {
		r := d.of("clash", group)
		given := slices.DeleteFunc(slices.Clone(group), func(name string) bool { return !slices.Contains(names, name) })
		if len(given) > 1 && r.Float64() >= clashChance {
			kept := pick(r, given)
			names = slices.DeleteFunc(names, func(name string) bool { return name != kept && slices.Contains(given, name) })
		}
	}
	return names
}

func (f *fixture) chance(option string) float64 {
	if chance, ok := f.Chances[option]; ok {
		return chance
	}
	if f.spec.Options[option].Required {
		return 1
	}
	return min(rareOptions/float64(len(f.spec.Options)-len(f.Chances)), maxRareChance)
}

// isFixed says that every task has the option, under this name or alias. Such options keep a task within
// its own folder and a short time, so they are never null and never shrunk away.
func (f *fixture) isFixed(key string) bool {
	for name, option := range f.spec.Options {
		if name == key || slices.Contains(option.Aliases, key) {
			return f.chance(name) == 1
		}
	}
	return false
}
