// Package vars looks variables up through their layers, renders them on
// demand, and works out how far the result can be trusted.
//
//   - scope.go, definitions.go, path.go: a Scope of layers, and finding a variable in it.
//   - render.go, conditions.go, omit.go: templates, conditions and omit.
//   - lazy.go, expressions.go: containers and conditions as ansible-core has them from 2.19 on.
//   - derive.go, stored.go: how trust and secrecy pass to results, and to what tasks store.
//   - caller.go, views.go: what templates may call, and the dicts that are filled on demand.
//   - plugin_facts.go: following an outside plugin's facts, so that they steer no connection.
//   - trail.go: the chain of variables that led to an error.
package vars

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/wasible/wasible/host/internal/profile"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/internal/generation"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/sdk/value"
)

// maxNesting bounds chains of variables that are defined by other variables.
const maxNesting = 200

// Renderer holds what all the scopes of a run share.
type Renderer struct {
	Jinja *jinja.Environment
	Files *datafile.Loader
	// Merge is hash_behaviour=merge.
	Merge bool
	// Lenient is error_on_undefined_vars=false.
	Lenient bool
	// AllowBrokenConditions is the setting allow_broken_conditionals.
	AllowBrokenConditions bool
	Warn                  func(message string)
	// Profiled says that the time spent on templates is to be counted.
	Profiled bool

	constants   sync.Map // a list or dict with no template in it → Rendered
	hasTemplate sync.Map // a list or dict → bool

	pluginFacts    sync.Map // by name
	anyPluginFacts atomic.Bool
}

// Rendered defines a variable by a finished value, which is never rendered again.
type Rendered struct {
	Value value.Value
	Marks value.Marks
}

// Trusted wraps a value that wasible itself worked out from the operator's input.
func Trusted(v value.Value) Rendered { return Rendered{v, value.Trusted} }

// Lazy defines a variable by a view or a function that belongs to one evaluation.
type Lazy func(e *Evaluation) value.Value

// Scope is the variables that one task sees on one host. It remembers what it
// has rendered, and so is for one goroutine.
type Scope struct {
	Caller *Caller

	renderer *Renderer
	layers   []*value.Dict // the first wins
	rendered map[string]Rendered
	busy     []string
	family   *family
	// lenient leaves a template as it is where it is undefined, as hostvars does.
	lenient bool
	others  map[string]*Scope
	// keepsVaults leaves inline vaults encrypted. Nothing that such a scope renders is shared.
	keepsVaults bool
	lazy        *lazyState
}

// Rules are those of the generation of Ansible that is in force.
func (s *Scope) Rules() *generation.Rules { return &s.renderer.Jinja.Rules }

// NewScope returns a scope over layers, of which the first wins. Layers may be nil.
func (r *Renderer) NewScope(layers []*value.Dict, caller *Caller) *Scope {
	return &Scope{Caller: caller, renderer: r, layers: layers, family: &family{}}
}

func (s *Scope) time() profile.Span {
	if !s.renderer.Profiled {
		return profile.Span{}
	}
	return profile.Begin(s.Caller.Context, profile.Templates)
}

// With returns the scope with one more layer on top.
func (s *Scope) With(layer *value.Dict) *Scope {
	return &Scope{Caller: s.Caller, renderer: s.renderer, layers: slices.Concat([]*value.Dict{layer}, s.layers), family: s.family, others: s.others}
}

// Over returns the scope with one more layer underneath.
func (s *Scope) Over(layer *value.Dict) *Scope {
	return &Scope{Caller: s.Caller, renderer: s.renderer, layers: append(slices.Clip(s.layers), layer), family: s.family, others: s.others}
}

// Detached returns the same variables as a scope that another goroutine can use.
func (s *Scope) Detached() *Scope { return s.renderer.NewScope(s.layers, s.Caller) }

// Names lists the variables, from the lowest layer up.
func (s *Scope) Names() []string {
	var names []string
	seen := map[value.Value]bool{}
	for _, layer := range slices.Backward(s.layers) {
		for key, definition := range layer.All() {
			name, isText := key.(string)
			if _, isFunction := definition.(Function); isText && !isFunction && !seen[key] {
				seen[key] = true
				names = append(names, name)
			}
		}
	}
	return names
}

// Definition returns a variable as it was written.
func (s *Scope) Definition(name string) (value.Value, bool) {
	if s.Caller.Asked != nil {
		s.Caller.Asked(name)
	}
	var key value.Value = name
	for i, layer := range s.layers {
		if v, ok := layer.Get(key); ok {
			if s.renderer.Merge {
				v, _ = mergeDown(v, key, s.layers[i+1:])
			}
			return v, true
		}
	}
	return nil, false
}

// Contributing returns how many layers, from the top, have a say in a variable.
func (s *Scope) Contributing(name string) int {
	first := slices.IndexFunc(s.layers, func(layer *value.Dict) bool { return layer.Has(name) })
	if first < 0 || !s.renderer.Merge {
		return first + 1
	}
	_, below := mergeDown(s.layers[first].At(name), name, s.layers[first+1:])
	return first + 1 + below
}

// mergeDown also returns how many of the lower layers it got through.
func mergeDown(top, key value.Value, lower []*value.Dict) (value.Value, int) {
	for i, layer := range lower {
		if v, ok := layer.Get(key); ok {
			_, highIsDict := withMarks(top).(*value.Dict)
			_, lowIsDict := withMarks(v).(*value.Dict)
			if !highIsDict || !lowIsDict {
				return top, i
			}
			top = Merge(v, top)
		}
	}
	return top, len(lower)
}

// Merge lays one definition over another, key by key if both are dicts.
func Merge(low, high value.Value) value.Value {
	lowDict, lowIsDict := withMarks(low).(*value.Dict)
	highDict, highIsDict := withMarks(high).(*value.Dict)
	if !lowIsDict || !highIsDict {
		return high
	}
	merged := datafile.Merge(lowDict, highDict)
	if isDistrusted(low) || isDistrusted(high) {
		return distrusted{merged}
	}
	return merged
}

// distrusted is a definition whose keys may come from a managed host. Keys carry no marks of their own.
type distrusted struct{ definition value.Value }

func isDistrusted(definition value.Value) bool {
	final, isSettled := definition.(Rendered)
	_, ok := definition.(distrusted)
	return ok || (isSettled && final.Marks&value.Trusted == 0)
}

// Marked is value.Mark, except that distrust survives in a value that has no string to carry it.
func Marked(v value.Value, marks value.Marks) value.Value {
	marked := value.Mark(v, marks)
	switch v.(type) {
	case *value.Dict, *value.List:
		if _, carried := value.Strip(marked); carried&^marks&value.Trusted != 0 {
			return Rendered{v, marks}
		}
	}
	return marked
}

// withMarks returns a definition as a value whose strings carry their own marks.
func withMarks(definition value.Value) value.Value {
	switch d := definition.(type) {
	case Rendered:
		return value.Mark(d.Value, d.Marks)
	case distrusted:
		return d.definition
	}
	return definition
}

// Get returns a variable's value. One that uses an undefined variable is an error.
func (s *Scope) Get(name string) (v value.Value, found bool, err error) {
	return s.Evaluation().Get(name)
}

// Get is Scope.Get for a value that goes into this evaluation's result.
func (e *Evaluation) Get(name string) (v value.Value, found bool, err error) {
	if v, found, err = e.Lookup(name); err != nil {
		return nil, found, err
	}
	v, err = e.Scope.finish(v)
	return v, found, err
}

var errRecursion = errors.New("recursive loop detected in template string")

// resolve renders the definition of a variable, once if nothing in it can change.
func (s *Scope) resolve(name string, definition value.Value) (result Rendered, volatile bool, err error) {
	if known, ok := s.rendered[name]; ok {
		return known, false, nil
	}
	var container any
	switch definition.(type) {
	case *value.Dict, *value.List:
		container = definition
		if s.renderer.Merge || s.keepsVaults {
			container = nil // made afresh for each use
		} else if known, ok := s.renderer.constants.Load(container); ok {
			result, _ = known.(Rendered)
			return result, false, nil
		}
	}
	if slices.Contains(s.busy, name) || s.family.depth > maxNesting {
		return result, true, recursion(definition)
	}
	s.busy = append(s.busy, name)
	result, e, err := s.define(name, definition)
	s.busy = s.busy[:len(s.busy)-1]
	s.renderer.named(name, result.Value)
	if err != nil || e.volatile {
		return result, true, err
	}
	if container != nil && !e.templated {
		s.renderer.constants.Store(container, result)
	}
	if s.rendered == nil {
		s.rendered = map[string]Rendered{}
	}
	s.rendered[name] = result
	return result, false, nil
}

// define renders all or part of a variable's definition. If that is undefined, so is the result.
func (s *Scope) define(name string, definition value.Value) (Rendered, *Evaluation, error) {
	s.family.depth++
	e := s.Evaluation()
	v, err := e.expand(definition, jinja.Options{KeepVerbatim: true, Nested: true})
	s.family.depth--
	if undefined, ok := errors.AsType[value.Undefined](err); ok {
		if !s.Rules().ErrorsInPlace {
			undefined.Message = describe(definition) + ": " + undefined.Message
		}
		s.family.noteUndefined(undefined, &definitionError{s, name, definition, err})
		v, err = undefined, nil
	} else if err != nil {
		err = &definitionError{s, name, definition, err}
	}
	return Rendered{v, e.marks}, e, err
}

// describe shows a definition in an error, unless it is long or came from a vault.
func describe(definition value.Value) string {
	const limit = 500
	plain, marks := value.Strip(withMarks(definition))
	if marks&value.Secret != 0 {
		return "a vaulted value"
	}
	text := value.Str(plain)
	if len(text) > limit {
		return text[:limit] + "..."
	}
	return text
}
