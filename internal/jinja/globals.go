package jinja

import (
	"errors"
	"time"

	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/internal/pytime"
	"github.com/wasible/wasible/sdk/value"
)

var globals = functions(map[string]*builtin{
	"range":     pure("start, stop=None, step=1, /", newRange),
	"dict":      pure("/, *args, **kwargs", func(a *py.Args) (value.Value, error) { return newDict(a) }),
	"namespace": def("/, *args, **kwargs", newNamespace),
	"cycler":    pure("*args", newCycler),
	"joiner":    pure("sep=',\\x20'", func(a *py.Args) (value.Value, error) { return &joiner{separator: a.Values[0]}, nil }),
	"now":       pure("utc=False, fmt=None", now),
	"undef":     pure("hint=None", undef),
	"lipsum": pure("*args, **kwargs", func(*py.Args) (value.Value, error) {
		return nil, errors.New("lipsum is not supported")
	}),
})

func functions(builtins map[string]*builtin) map[string]value.Value {
	named := make(map[string]value.Value, len(builtins))
	for name, b := range builtins {
		named[name] = &callable{name: name, builtin: b}
	}
	return named
}

func newRange(a *py.Args) (value.Value, error) {
	if a.Given == 1 {
		return py.NewRange(0, int64(a.Int(0)), 1)
	}
	return py.NewRange(int64(a.Int(0)), int64(a.Int(1)), int64(a.Int(2)))
}

func newDict(a *py.Args) (*value.Dict, error) {
	d := value.NewDict()
	return d, py.Update(d, a.Rest, a.Keywords)
}

func now(a *py.Args) (value.Value, error) {
	t := time.Now()
	if a.Bool(0) {
		t = t.UTC()
	}
	if a.Bool(1) {
		return pytime.Strftime(py.Naive(t), a.String(1)), nil
	}
	return py.Naive(t), nil
}

func undef(a *py.Args) (value.Value, error) {
	if !isDefined(a.Values[0]) || a.Values[0] == nil || a.Str(0) == "" {
		return value.Undefined{Message: "Mandatory variable has not been overridden"}, nil
	}
	return value.Undefined{Message: a.Str(0)}, nil
}

// namespace holds attributes that set can change from inside a loop.
type namespace struct {
	attributes *value.Dict
	r          *renderer
}

func newNamespace(r *renderer, a *py.Args) (value.Value, error) {
	d, err := newDict(a)
	return &namespace{d, r}, err
}

func (*namespace) TypeName() string { return "Namespace" }
func (*namespace) Module() string   { return "jinja2.utils" }

func (n *namespace) String() string {
	if !n.r.inNamespace {
		n.r.inNamespace = true
		text, err := py.Repr(n.attributes)
		n.r.inNamespace = false
		if err == nil {
			return "<Namespace " + text + ">"
		}
	}
	return "<Namespace {...}>"
}

func (n *namespace) Attr(name string) (value.Value, bool, error) {
	v, found := n.attributes.Get(name)
	return v, found, nil
}

type cycler struct {
	items    value.Tuple
	position int
}

func newCycler(a *py.Args) (value.Value, error) {
	if len(a.Rest) == 0 {
		return nil, errors.New("at least one item has to be provided")
	}
	return &cycler{items: a.Rest}, nil
}

func (*cycler) TypeName() string { return "Cycler" }
func (*cycler) Module() string   { return "jinja2.utils" }

func (c *cycler) Attr(name string) (value.Value, bool, error) {
	switch name {
	case "current":
		return c.items[c.position], true, nil
	case "items":
		return c.items, true, nil
	case "pos":
		return int64(c.position), true, nil
	case "next", "reset":
		return &py.Method{Name: name, Self: c, Call: func([]value.Value, *value.Dict) (item value.Value, err error) {
			if name == "reset" {
				c.position = 0
			} else {
				item, c.position = c.items[c.position], (c.position+1)%len(c.items)
			}
			return item, nil
		}}, true, nil
	}
	return nil, false, nil
}

// joiner gives its separator on every call but the first.
type joiner struct {
	separator value.Value
	used      bool
}

func (*joiner) TypeName() string { return "Joiner" }

func (j *joiner) invoke(*renderer, []value.Value, *value.Dict) (value.Value, error) {
	if !j.used {
		j.used = true
		return "", nil
	}
	return j.separator, nil
}
