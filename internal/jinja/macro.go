package jinja

import (
	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/internal/jinja/syntax"
	"github.com/wasible/wasible/sdk/value"
)

// macro is a macro or the body of a call block, with the names that it can see.
type macro struct {
	node     *syntax.Macro
	template *template
	closure  *frame
}

func (*macro) TypeName() string { return "Macro" }
func (*macro) Module() string   { return "jinja2.runtime" }
func (m *macro) String() string { return "<Macro '" + m.node.Name + "'>" }

func (m *macro) Attr(name string) (value.Value, bool, error) {
	arguments := make(value.Tuple, len(m.node.Params))
	for i, param := range m.node.Params {
		arguments[i] = param.Name
	}
	v, found := map[string]value.Value{
		"name": m.node.Name, "arguments": arguments,
		"catch_varargs": m.node.Varargs, "catch_kwargs": m.node.Kwargs, "caller": m.node.Caller,
	}[name]
	return v, found, nil
}

// captureWithin returns what code of template t prints.
func (r *renderer) captureWithin(t *template, run func() error) (value.Value, error) {
	return r.capture(func() error { return r.within(t, run) })
}

func (m *macro) invoke(r *renderer, args []value.Value, kwargs *value.Dict) (value.Value, error) {
	f := m.closure.child()
	unset, err := m.bind(f, args, kwargs)
	if err != nil {
		return nil, err
	}
	return r.captureWithin(m.template, func() error {
		for _, param := range unset {
			v, err := r.eval(param.Value, f)
			if err != nil {
				return err
			}
			f.set(param.Name, v)
		}
		return r.execute(m.node.Body, f)
	})
}

// bind sets the parameters in f and returns those whose defaults apply.
func (m *macro) bind(f *frame, args []value.Value, kwargs *value.Dict) (unset []syntax.Binding, err error) {
	for i, param := range m.node.Params {
		if i < len(args) {
			f.set(param.Name, args[i])
			continue
		}
		v, given := kwargs.Delete(param.Name)
		if !given {
			v = value.Undefined{Message: "parameter '" + param.Name + "' was not provided"}
			if param.Value != nil {
				unset = append(unset, param)
			}
		}
		f.set(param.Name, v)
	}
	if m.node.Caller {
		caller, _ := kwargs.Delete("caller")
		if caller == nil {
			caller = value.Undefined{Message: "No caller defined"}
		}
		f.set("caller", caller)
	}
	if m.node.Kwargs {
		f.set("kwargs", kwargs.Clone())
	} else if kwargs.Len() > 0 {
		return nil, py.TypeErrorf("macro '%s' takes no keyword argument '%s'", m.node.Name, kwargs.Keys()[0])
	}
	extra := args[min(len(args), len(m.node.Params)):]
	if m.node.Varargs {
		f.set("varargs", value.Tuple(extra))
	} else if len(extra) > 0 {
		return nil, py.TypeErrorf("macro '%s' takes not more than %d argument(s)", m.node.Name, len(m.node.Params))
	}
	return unset, nil
}
