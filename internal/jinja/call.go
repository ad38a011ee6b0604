package jinja

import (
	"errors"
	"slices"

	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/internal/jinja/syntax"
	"github.com/wasible/wasible/sdk/value"
)

// builtin is a filter, test or function written here.
type builtin struct {
	signature py.Signature
	run       func(r *renderer, a *py.Args) (value.Value, error)
}

func def(params string, run func(r *renderer, a *py.Args) (value.Value, error)) *builtin {
	return &builtin{py.ParseSignature(params), run}
}

// pure defines a builtin that needs only its arguments.
func pure(params string, run func(a *py.Args) (value.Value, error)) *builtin {
	return def(params, func(_ *renderer, a *py.Args) (value.Value, error) { return run(a) })
}

// callable is a named builtin or plugin.
type callable struct {
	name    string
	short   string // without ansible.builtin
	builtin *builtin
	plugin  Func
	// verbatim is set for Ansible's string-type filters.
	verbatim    bool
	seesContext bool
}

func (*callable) TypeName() string { return "function" }

func (c *callable) String() string { return "<function " + c.name + ">" }

var stringTypeFilters = []string{"string", "to_json", "to_nice_json", "to_yaml", "to_nice_yaml", "ppretty", "json"}

func (e *Environment) filter(name string) (*callable, error) {
	return e.filters.get(name, 0, func() (*callable, error) { return e.find("filter", name, e.Filter, filters) })
}

func (e *Environment) test(name string) (*callable, error) {
	return e.tests.get(name, 0, func() (*callable, error) { return e.find("test", name, e.Test, tests) })
}

func (e *Environment) find(kind, name string, plugins func(string) (Func, error), builtins map[string]*builtin) (c *callable, err error) {
	c = &callable{name: name, short: fqcn.Short(name), verbatim: kind == "filter" && !e.Rules.KeepsTypes && slices.Contains(stringTypeFilters, name)}
	if plugins != nil {
		if c.plugin, err = plugins(name); c.plugin != nil || err != nil {
			c.seesContext = err == nil && e.SeesContext != nil && e.SeesContext(kind, name)
			return c, err
		}
	}
	c.builtin = builtins[c.short]
	if c.builtin == nil {
		return nil, unknownPlugin{kind, name}
	}
	return c, nil
}

// apply calls c, which takes over args.
func (r *renderer) apply(c *callable, args []value.Value, kwargs *value.Dict) (v value.Value, err error) {
	if err := r.vetArguments(c, args, kwargs); err != nil {
		return r.passing(nil, err)
	}
	if v, answered := r.aboutMarkers(c, args); answered {
		return v, nil
	}
	switch {
	case c.builtin != nil:
		var a *py.Args
		if a, err = c.builtin.signature.Bind(c.name, args, kwargs); err == nil {
			v, err = a.Result(c.builtin.run(r, a))
		}
	case c.seesContext:
		v, err = r.callOut(func(_ Scope, args []value.Value, kwargs *value.Dict) (value.Value, error) {
			return c.plugin(r.context(), args, kwargs)
		}, args, kwargs)
	case c.short == "ternary":
		v, err = r.choose(c.plugin, args, kwargs)
	case c.short == "vault":
		v, err = r.seal(c.plugin, args, kwargs)
	case writesYAML(c.short):
		v, err = r.dumpYAML(c.plugin, args, kwargs)
	default:
		v, err = r.callOut(c.plugin, args, kwargs)
	}
	if s, ok := value.AsString(v); ok && c.verbatim {
		v = value.Text{S: s, Marks: Verbatim}
	} else if ok && err == nil {
		err = r.vetResult(c, s)
	}
	return r.passing(py.Usable(v, err))
}

// choose calls a plugin that returns one of its arguments, which keeps its marks.
func (r *renderer) choose(f Func, args []value.Value, kwargs *value.Dict) (value.Value, error) {
	v, err := r.callOut(f, slices.Clone(args), kwargs)
	for _, arg := range args[1:] {
		if text, marked := arg.(value.Text); marked && v == text.S {
			return arg, err
		}
	}
	return v, err
}

// callOut calls a function from outside this package, which sees only plain values.
func (r *renderer) callOut(f Func, args []value.Value, kwargs *value.Dict) (v value.Value, err error) {
	for i, arg := range args {
		if args[i], err = py.Export(arg); err != nil {
			return nil, err
		}
	}
	if kwargs != nil {
		if v, err = py.Export(kwargs); err != nil {
			return nil, err
		}
		kwargs, _ = v.(*value.Dict)
	}
	v, err = f(r.scope, args, kwargs)
	return r.adopt(v), err
}

func (r *renderer) evalPlugin(find func(string) (*callable, error), name string, subject syntax.Expr, rest *syntax.Args, f *frame) (value.Value, error) {
	c, err := find(name)
	if err != nil {
		return nil, err
	}
	v, err := r.evalSubject(c, subject, f)
	if err != nil {
		return nil, err
	}
	if c.builtin != nil && rest.Keywords == nil && rest.Star == nil && rest.StarStar == nil {
		if v, done, err := r.shortcut(c.builtin, v, rest.Positional, f); done {
			return v, err
		}
	}
	args, kwargs, err := r.evalArgs(append(make([]value.Value, 0, 4), v), rest, f)
	if err != nil {
		return nil, err
	}
	r.calling = f
	return r.apply(c, args, kwargs)
}

// shortcut does the commonest filter and test without binding arguments.
func (r *renderer) shortcut(b *builtin, subject value.Value, args []syntax.Expr, f *frame) (v value.Value, done bool, err error) {
	switch {
	case b == definedTest && len(args) == 0:
		return isDefined(subject), true, nil
	case b == defaultFilter && len(args) == 1:
		v, err = r.eval(args[0], f)
		if !r.takesDefault(subject) {
			v = subject
		}
		return v, true, err
	}
	return nil, false, nil
}

// evalArgs appends the positional arguments to args.
func (r *renderer) evalArgs(args []value.Value, x *syntax.Args, f *frame) (_ []value.Value, kwargs *value.Dict, err error) {
	if args, err = r.evalAll(args, x.Positional, f); err != nil {
		return nil, nil, err
	}
	if x.Star != nil {
		v, err := r.eval(x.Star, f)
		if err != nil {
			return nil, nil, err
		}
		items, err := py.Items(v)
		if err != nil {
			return nil, nil, err
		}
		args = append(args, items...)
	}
	if x.Keywords != nil || x.StarStar != nil {
		kwargs, err = r.evalKeywords(x, f)
	}
	return args, kwargs, err
}

func (r *renderer) evalKeywords(x *syntax.Args, f *frame) (*value.Dict, error) {
	kwargs := value.NewDict()
	add := func(key, v value.Value) error {
		if _, ok := key.(string); !ok {
			return py.TypeError("keywords must be strings")
		}
		if kwargs.Has(key) {
			return py.TypeErrorf("got multiple values for keyword argument '%s'", key)
		}
		kwargs.Set(key, v)
		return nil
	}
	for _, keyword := range x.Keywords {
		v, err := r.eval(keyword.Value, f)
		if err == nil {
			err = add(keyword.Name, v)
		}
		if err != nil {
			return nil, err
		}
	}
	if x.StarStar == nil {
		return kwargs, nil
	}
	v, err := r.eval(x.StarStar, f)
	if err != nil {
		return nil, err
	}
	if isDefined(v) && !py.IsMapping(v) {
		return nil, py.TypeErrorf("argument after ** must be a mapping, not %s", value.TypeName(v))
	}
	more, err := py.AsDict(v)
	for key, v := range more.All() {
		if err := add(key, v); err != nil {
			return nil, err
		}
	}
	return kwargs, err
}

func (r *renderer) evalCall(x *syntax.Call, f *frame) (value.Value, error) {
	fn, err := r.eval(x.Fn, f)
	if err != nil {
		return nil, err
	}
	args, kwargs, err := r.evalArgs(make([]value.Value, 0, max(3, len(x.Args.Positional))), &x.Args, f)
	if err == nil {
		err = r.embedInTerms(x, args)
	}
	if err != nil {
		return nil, err
	}
	return r.passing(r.call(fn, args, kwargs))
}

func (r *renderer) call(fn value.Value, args []value.Value, kwargs *value.Dict) (value.Value, error) {
	switch fn := fn.(type) {
	case *py.Method:
		if err := r.vetArguments(nil, args, kwargs); err != nil {
			return nil, err
		}
		if fn.Mutates() && !r.owning {
			return nil, errors.New("a template must spell out the name of a method that changes a value: " + fn.Name)
		}
		v, err := fn.Call(args, kwargs)
		r.derived(fn.Self, v)
		return py.Usable(r.listed(v), err)
	case Func:
		return r.callOut(fn, args, kwargs)
	case *callable:
		return r.apply(fn, args, kwargs)
	case invoker:
		return fn.invoke(r, args, kwargs)
	}
	if undefined, ok := py.AsUndefined(fn); ok {
		return nil, undefined
	}
	return nil, py.TypeErrorf("'%s' object is not callable", value.TypeName(fn))
}

// invoker is an object of this package that a template can call.
type invoker interface {
	invoke(r *renderer, args []value.Value, kwargs *value.Dict) (value.Value, error)
}

func isCallable(v value.Value) bool {
	switch v.(type) {
	case *py.Method, Func, *callable, invoker, value.Undefined, py.Absent:
		return true
	}
	return false
}
