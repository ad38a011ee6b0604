package jinja

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/internal/jinja/syntax"
	"github.com/wasible/wasible/sdk/value"
)

// templateNotFound is the failure that ignore missing passes over.
type templateNotFound struct{ error }

func (e templateNotFound) Unwrap() error { return e.error }

// loadTemplate returns the template that x names, or the first that exists of a list.
func (r *renderer) loadTemplate(x syntax.Expr, f *frame) (*template, error) {
	v, err := r.eval(x, f)
	if err != nil {
		return nil, err
	}
	names, isList := value.AsSlice(v)
	if !isList {
		return r.loadNamed(v)
	}
	var tried []string
	for _, name := range names {
		if !isDefined(name) {
			continue
		}
		t, err := r.loadNamed(name)
		if _, missing := errors.AsType[templateNotFound](err); !missing {
			return t, err
		}
		tried = append(tried, value.Str(name))
	}
	return nil, templateNotFound{errors.New("none of the templates given were found: " + strings.Join(tried, ", "))}
}

func (r *renderer) loadNamed(v value.Value) (*template, error) {
	if undefined, ok := py.AsUndefined(v); ok {
		return nil, undefined
	}
	name, ok := value.AsString(v)
	if !ok {
		return nil, py.TypeErrorf("the name of a template must be str, not %s", value.TypeName(v))
	}
	src, err := "", fs.ErrNotExist
	if r.load != nil {
		src, err = r.load(name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, templateNotFound{fmt.Errorf("'%s' not found in search path: %w", name, err)}
	} else if err != nil {
		return nil, err
	}
	return r.env.parseFile(fileKey{name: name, src: src, config: r.current.config})
}

func topFrame(withContext bool, f *frame) *frame {
	if withContext {
		return &frame{parent: f, inherited: &bindings{}}
	}
	return &frame{isolated: true, inherited: &bindings{}}
}

func (r *renderer) include(n *syntax.Include, f *frame) error {
	t, err := r.loadTemplate(n.Template, f)
	if _, missing := err.(templateNotFound); missing && n.IgnoreMissing { //nolint:errorlint // a wrapped one is about another template
		return nil
	} else if err != nil {
		return err
	}
	wasMuted := r.out.muted
	r.out.muted = false
	err = r.within(t, func() error { return r.run(t, topFrame(n.WithContext, f)) })
	r.out.muted = wasMuted
	return err
}

// module is an imported template.
type module struct {
	name string
	top  *frame
	body value.Value
}

func (*module) TypeName() string { return "TemplateModule" }
func (*module) Module() string   { return "jinja2.environment" }
func (m *module) String() string { return value.Str(m.body) }

func (m *module) Attr(name string) (value.Value, bool, error) {
	if exported := m.top.find(name); exported != nil && !strings.HasPrefix(name, "_") {
		return exported.value, true, nil
	}
	return nil, false, nil
}

// importModule runs a template for what it defines. Without context it runs once in a render.
func (r *renderer) importModule(n *syntax.Import, f *frame) (*module, error) {
	t, err := r.loadTemplate(n.Template, f)
	if err != nil {
		return nil, err
	}
	if m := r.modules[t]; m != nil && !n.WithContext {
		return m, nil
	}
	m := &module{name: t.name, top: topFrame(n.WithContext, f)}
	if m.body, err = r.captureWithin(t, func() error { return r.run(t, m.top) }); err != nil {
		return nil, err
	}
	if r.modules == nil {
		r.modules = map[*template]*module{}
	}
	if !n.WithContext {
		r.modules[t] = m
	}
	return m, nil
}

func (r *renderer) importNames(n *syntax.Import, f *frame) error {
	m, err := r.importModule(n, f)
	if err != nil {
		return err
	}
	if n.As != "" {
		f.set(n.As, m)
	}
	for _, alias := range n.Names {
		v, found, _ := m.Attr(alias.Name)
		if !found {
			v = value.Undefined{Message: fmt.Sprintf("the template '%s' does not export the requested name '%s'", m.name, alias.Name)}
		}
		f.set(alias.As, v)
	}
	return nil
}
