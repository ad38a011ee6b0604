package vars

import (
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/value"
)

// Hosts is the inventory as hostvars sees it.
type Hosts interface {
	Names() []string
	// Layers returns a host's own variables, or nil if there is no such host.
	Layers(name string) ([]*value.Dict, error)
}

// HostVars defines the hostvars variable.
func HostVars(hosts Hosts) Lazy {
	return func(e *Evaluation) value.Value { return hostsView{e, hosts} }
}

// AsHost defines a variable like hostvars, whose one host has the variables of s.
func (s *Scope) AsHost(name string) Lazy {
	return func(e *Evaluation) value.Value { return oneHostView{name, hostView{e, s}} }
}

// AsView defines a variable whose members are the variables of s.
func (s *Scope) AsView() Lazy {
	return func(e *Evaluation) value.Value { return hostView{e, s} }
}

// Variable defines a variable by the one of that name in s.
func (s *Scope) Variable(name string) Lazy {
	return func(e *Evaluation) value.Value {
		v, _, err := e.lookupIn(s, name)
		if err != nil {
			return value.Undefined{Message: err.Error()}
		}
		return v
	}
}

type oneHostView struct {
	name string
	host hostView
}

func (v oneHostView) Keys() []string { return []string{v.name} }

func (v oneHostView) Lookup(name string) (value.Value, bool, error) {
	return v.host, name == v.name, nil
}

type hostsView struct {
	reader *Evaluation
	hosts  Hosts
}

func (v hostsView) Keys() []string { return v.hosts.Names() }

func (v hostsView) Has(name string) bool {
	_, found, _ := v.Lookup(name)
	return found
}

func (v hostsView) Missing(name string) value.Undefined {
	if v.reader.Scope.Rules().ErrorsInPlace {
		return value.Undefined{Message: "hostvars[" + value.Repr(name) + "]"}
	}
	return value.Undefined{Message: `"hostvars['` + name + `']" is undefined`}
}

func (v hostsView) Lookup(name string) (value.Value, bool, error) {
	outer := v.reader.Scope
	scope, ok := outer.others[name]
	if !ok {
		layers, err := v.hosts.Layers(name)
		if layers == nil {
			return nil, false, err
		}
		if outer.others == nil {
			outer.others = map[string]*Scope{}
		}
		scope = &Scope{Caller: outer.Caller, renderer: outer.renderer, layers: layers, family: outer.family, lenient: !outer.Rules().LazyContainers, others: outer.others}
		outer.others[name] = scope
	}
	return hostView{v.reader, scope}, true, nil
}

type hostView struct {
	reader *Evaluation
	scope  *Scope
}

func (v hostView) Keys() []string { return v.reader.ReadNames(withoutViews(v.scope)...) }

func (v hostView) Has(name string) bool { return isListed(v.scope, v.reader.ReadNames(name)[0]) }

func (v hostView) Missing(name string) value.Undefined {
	if v.scope.Rules().ErrorsInPlace {
		return value.Undefined{Message: "object of type 'HostVarsVars' has no attribute " + value.Repr(name)}
	}
	return value.Undefined{Message: "'ansible.vars.hostvars.HostVarsVars object' has no attribute " + value.Repr(name)}
}

func (v hostView) Lookup(name string) (value.Value, bool, error) {
	if !isListed(v.scope, name) {
		return nil, false, nil
	}
	return v.reader.lookupIn(v.scope, name)
}

func isListed(scope *Scope, name string) bool {
	definition, found := scope.Definition(name)
	_, isFunction := definition.(Function)
	return found && !isFunction && name != "vars" && name != "hostvars"
}

// withoutViews lists a scope's variables, less those that would list the scope again.
func withoutViews(scope *Scope) []string {
	var names []string
	for _, name := range scope.Names() {
		if isListed(scope, name) {
			names = append(names, name)
		}
	}
	return names
}

// Raw defines the vars variable, whose values are not rendered.
func Raw(e *Evaluation) value.Value { return rawView{e} }

type rawView struct{ reader *Evaluation }

func (v rawView) Keys() []string { return v.reader.ReadNames(withoutViews(v.reader.Scope)...) }

func (v rawView) Has(name string) bool { return isListed(v.reader.Scope, v.reader.ReadNames(name)[0]) }

func (v rawView) Lookup(name string) (value.Value, bool, error) {
	definition, found := v.reader.Scope.Definition(name)
	switch d := definition.(type) {
	case Rendered:
		if d.Marks&(fromPlugin|holdsPluginFacts) != 0 {
			return v.reader.Lookup(name)
		}
	case Function:
		return nil, false, nil
	case Lazy:
		return v.reader.Lookup(name)
	}
	if v.reader.Scope.Rules().LazyContainers {
		return v.reader.Lookup(name)
	}
	raw, err := value.Transform(withMarks(definition), func(leaf value.Value) (value.Value, error) {
		if _, ok := leaf.(yaml.Vaulted); ok {
			return v.reader.expandLeaf(leaf, jinja.Options{})
		}
		return leaf, nil
	})
	plain, marks := value.Strip(raw)
	v.reader.Read(marks)
	if isDistrusted(definition) {
		v.reader.Read(0)
	}
	return plain, found, err
}
