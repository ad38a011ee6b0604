package jinja

import (
	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/internal/jinja/syntax"
	"github.com/wasible/wasible/sdk/value"
)

// maxRecursion bounds how deeply macros, recursive loops and includes call each other.
const maxRecursion = 300

// renderer is the state of one render.
type renderer struct {
	env    *Environment
	scope  Scope
	typing typing
	load   func(name string) (string, error)
	// owning is set if the template may change values, and so gets copies.
	owning bool
	// hasSealed is set once the template has made an encrypted string.
	hasSealed bool
	// embeds is set in a condition, whose strings may be templates. standIn, if set, words what is undefined.
	embeds  bool
	standIn func(error) string
	// asked holds the Scope's answers so far.
	asked bindings

	// calling is the frame of the latest filter or test.
	calling *frame

	current *template
	out     *output
	depth   int
	// failure is the error with the place of the statement that first met it.
	failure error
	misses  []miss
	modules map[*template]*module
	// inNamespace is set while one is being printed, as it may hold itself.
	inNamespace bool

	// These start every render, and are here to share its allocation.
	root       frame
	main       output
	firstAsked [4]binding
}

func (e *Environment) renderer(t *template, scope Scope, typing typing) *renderer {
	r := &renderer{env: e, scope: scope, typing: typing, owning: t.mayMutate, current: t}
	r.asked.list = r.firstAsked[:0]
	if r.owning {
		r.root.inherited = &bindings{}
	}
	return r
}

type binding struct {
	name  string
	value value.Value
}

// bindings is a map that is cheap while it is small, as most are.
type bindings struct {
	list  []binding
	index map[string]int
}

func (b *bindings) find(name string) *binding {
	if b.index != nil {
		if i, ok := b.index[name]; ok {
			return &b.list[i]
		}
		return nil
	}
	for i := range b.list {
		if b.list[i].name == name {
			return &b.list[i]
		}
	}
	return nil
}

func (b *bindings) set(name string, v value.Value) {
	const indexFrom = 16
	if old := b.find(name); old != nil {
		old.value = v
		return
	}
	if len(b.list) == indexFrom {
		b.index = make(map[string]int, 2*indexFrom)
		for i, old := range b.list {
			b.index[old.name] = i
		}
	}
	if b.index != nil {
		b.index[name] = len(b.list)
	}
	b.list = append(b.list, binding{name, v})
}

func (b *bindings) clear() { b.list, b.index = b.list[:0], nil }

// frame holds the names that a template, loop pass, macro call or with sets.
type frame struct {
	bindings
	parent *frame
	// isolated is set on an outermost frame that does not see the Scope's variables.
	isolated bool
	// inherited is set on the outermost frame of each template in a render that
	// may change values. It holds the copies of what was read from outside.
	inherited *bindings
	// family is set on the frame of a template that has blocks or extends another.
	family *family
}

func (f *frame) child() *frame { return &frame{parent: f} }

// notFound is the remembered answer for a name that the Scope lacks.
type notFound struct{}

// variable returns the Scope's own value, which must not be changed.
func (r *renderer) variable(name string) (v value.Value, found bool, err error) {
	if known := r.asked.find(name); known != nil {
		_, missing := known.value.(notFound)
		return known.value, !missing, nil
	}
	if v, found, err = r.scope.Lookup(name); err != nil {
		return nil, false, err
	}
	if !found {
		v = notFound{}
	}
	r.asked.set(name, v)
	return v, found, nil
}

// adopt takes in a value that others may hold too.
func (r *renderer) adopt(v value.Value) value.Value {
	if r.owning {
		return py.Own(v)
	}
	return v
}

func (r *renderer) resolve(n *syntax.Name, from *frame) (value.Value, error) {
	if v, found, err := r.search(n, from); found || err != nil {
		return py.Usable(v, err)
	}
	if global, ok := globals[n.Name]; ok && !n.Local {
		return global, nil
	}
	if n.Name == "self" {
		return templateReference{familyOf(from)}, nil
	}
	undefined := undefinedName(n.Name)
	r.noteMiss(miss{undefined: undefined, x: n, key: n.Name, frame: from})
	return undefined, nil
}

// search looks through the frames and then the Scope.
func (r *renderer) search(n *syntax.Name, from *frame) (v value.Value, found bool, err error) {
	var copies *bindings
	isolated := false
	for f := from; f != nil && !found; f = f.parent {
		if local := f.find(n.Name); local != nil {
			v, found = local.value, true
		} else if copies == nil && f.inherited != nil {
			copies = f.inherited
			if n.Local {
				return nil, false, nil
			} else if earlier := copies.find(n.Name); earlier != nil {
				return earlier.value, true, nil
			}
		}
		isolated = f.isolated
	}
	// The lookup functions are globals in Ansible, but here the Scope has them.
	if !found && !n.Local && (!isolated || isLookup(n.Name)) {
		v, found, err = r.variable(n.Name)
	}
	if found && copies != nil {
		if err = py.CheckSize(v); err == nil {
			v = py.Own(v)
			copies.set(n.Name, v)
		}
	}
	return v, found, err
}

// within runs code of template t one level deeper.
func (r *renderer) within(t *template, run func() error) error {
	if r.depth >= maxRecursion {
		return errRecursion
	}
	outer := r.current
	r.current = t
	r.depth++
	err := run()
	r.depth--
	r.current = outer
	return err
}
