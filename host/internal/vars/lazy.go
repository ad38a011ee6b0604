package vars

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/sdk/value"
)

// This file renders a variable's members only as they are used, as ansible-core does from 2.19 on.
// A dict becomes a view. A list is made at once, of views, values and the errors of its items.

// A place is where a value stands within a variable.
type place struct {
	scope    *Scope
	variable string
	keys     []value.Value
}

func (p place) at(key value.Value) place {
	return place{p.scope, p.variable, append(slices.Clip(p.keys), key)}
}

// name tells of a value, since the names on the way to it may make it a secret.
func (p place) name(v value.Value) {
	for _, key := range slices.Backward(p.keys) {
		v = value.NewDict(key, v)
	}
	p.scope.renderer.named(p.variable, v)
}

// A member is one template of a list or dict.
type member struct{ container, key value.Value }

// lazyState is what a scope knows of its variables' members.
type lazyState struct {
	rendered map[member]Rendered
	busy     map[member]bool
	building map[*value.List][]value.Value
}

// isLazy reports whether a definition is a list or dict with a template in it.
func (r *Renderer) isLazy(definition value.Value) bool {
	switch d := definition.(type) {
	case distrusted:
		return HasTemplate(d.definition)
	case *value.Dict, *value.List:
		if r.Merge { // merged afresh for each use
			return HasTemplate(d)
		}
		known, ok := r.hasTemplate.Load(d)
		if !ok {
			known = HasTemplate(d)
			r.hasTemplate.Store(d, known)
		}
		return known.(bool)
	}
	return false
}

// lazily returns a list or dict of which isLazy holds.
func (e *Evaluation) lazily(p place, definition value.Value) value.Value {
	if p.scope.lazy == nil {
		p.scope.lazy = &lazyState{map[member]Rendered{}, map[member]bool{}, map[*value.List][]value.Value{}}
	}
	switch d := definition.(type) {
	case distrusted:
		e.Read(0)
		return e.lazily(p, d.definition)
	case *value.List:
		return e.lazyList(p, d)
	}
	d, _ := definition.(*value.Dict)
	view := &lazyDict{reader: e, place: p, definition: d}
	if !slices.ContainsFunc(d.Keys(), func(key value.Value) bool { _, isText := key.(string); return !isText }) {
		return view
	}
	made := &value.Dict{} // a view has only text for keys
	for key, item := range d.All() {
		made.Set(key, orFailed(e.member(p.at(key), member{d, key}, item)))
	}
	return made
}

func orFailed(v value.Value, err error) value.Value {
	if err != nil {
		return jinja.Failed{Err: err}
	}
	return v
}

func (e *Evaluation) lazyList(p place, list *value.List) value.Value {
	done, isReentered := p.scope.lazy.building[list]
	items := make([]value.Value, 0, len(list.Items))
	for i, item := range list.Items {
		if isReentered && i >= len(done) && isTemplate(item) { // an item may use those before it
			e.volatile = true
			items = append(items, jinja.Failed{Err: recursion(item)})
			continue
		}
		if !isReentered {
			p.scope.lazy.building[list] = items
		}
		items = append(items, orFailed(e.member(p.at(i), member{list, i}, item)))
	}
	if !isReentered {
		delete(p.scope.lazy.building, list)
	}
	return value.NewList(items...)
}

func recursion(definition value.Value) error {
	return fmt.Errorf("%w: %s", errRecursion, describe(definition))
}

// member renders one, once if nothing in it can change.
func (e *Evaluation) member(p place, m member, definition value.Value) (value.Value, error) {
	s := p.scope
	if s.renderer.isLazy(definition) {
		return e.lazily(p, definition), nil
	}
	if known, ok := s.lazy.rendered[m]; ok {
		e.Read(known.Marks)
		return known.Value, nil
	}
	if s.lazy.busy[m] || s.family.depth > maxNesting {
		e.volatile = true // so that nothing which holds this error is kept
		return nil, recursion(definition)
	}
	s.lazy.busy[m] = true
	result, inner, err := s.define(p.variable, definition)
	delete(s.lazy.busy, m)
	p.name(result.Value)
	e.Read(result.Marks)
	_, isUndefined := result.Value.(value.Undefined)
	if e.volatile = e.volatile || inner.volatile; !inner.volatile && err == nil && !isUndefined {
		s.lazy.rendered[m] = result
	}
	return result.Value, err
}

type lazyDict struct {
	reader     *Evaluation
	place      place
	definition *value.Dict
	read       map[string]value.Value // so that a random member has one value within a template
}

func (*lazyDict) IsDeferred() {}

func (d *lazyDict) Keys() []string {
	keys := make([]string, 0, d.definition.Len())
	for key := range d.definition.All() {
		keys = append(keys, key.(string))
	}
	return keys
}

func (d *lazyDict) Has(key string) bool { return d.definition.Has(key) }

func (d *lazyDict) Missing(key string) value.Undefined {
	return value.Undefined{Message: "object of type 'dict' has no attribute " + value.Repr(key)}
}

func (d *lazyDict) Lookup(key string) (value.Value, bool, error) {
	if known, ok := d.read[key]; ok {
		return known, true, nil
	}
	definition, found := d.definition.Get(key)
	if !found {
		return nil, false, nil
	}
	v, err := d.reader.member(d.place.at(key), member{d.definition, key}, definition)
	if d.read == nil {
		d.read = map[string]value.Value{}
	}
	if err == nil {
		d.read[key] = v
	}
	return v, true, err
}

// Numbered returns a function that words each error as a stand-in for its value.
func Numbered() func(error) string {
	count := 0
	return func(err error) string {
		if undefined, is := errors.AsType[value.Undefined](err); is {
			err = undefined
		}
		count++
		return fmt.Sprintf("<< error %d - %s >>", count, err)
	}
}

// throughClosedScope works a variable out once more, with no vault opened on the way and no lookup run again.
func (e *Evaluation) throughClosedScope(name string) (value.Value, bool, error) {
	if !e.IsSecret() {
		return nil, false, nil
	}
	closed, caller := e.Scope.Detached(), *e.Scope.Caller
	caller.OnlyEnvLookup = true
	closed.Caller, closed.keepsVaults = &caller, true
	v, found, err := closed.Evaluation().Lookup(name)
	return jinja.Settled(v), found && err == nil, nil
}
