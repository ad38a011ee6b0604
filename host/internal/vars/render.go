package vars

import (
	"errors"

	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/value"
)

// Function defines a global function, such as lookup. It is not listed as a variable.
type Function func(e *Evaluation, args []value.Value, kwargs *value.Dict) (value.Value, error)

// Evaluation is the rendering of one value. It joins the marks of everything
// that is read on the way, and is the scope that Jinja sees.
type Evaluation struct {
	Scope *Scope

	marks     value.Marks
	volatile  bool // the result may differ next time
	templated bool
	// keepUndefined turns an undefined string into value.Undefined instead of failing.
	keepUndefined bool
	keepVaults    bool
}

// Evaluation begins an evaluation in the scope.
func (s *Scope) Evaluation() *Evaluation { return &Evaluation{Scope: s, marks: value.Trusted} }

// Read notes that something with these marks went into the result.
func (e *Evaluation) Read(marks value.Marks) { e.marks = Join(e.marks, marks) }

// IsSecret reports whether anything secret has been read so far.
func (e *Evaluation) IsSecret() bool { return e.marks&value.Secret != 0 }

// Volatile notes that the result must be worked out afresh each time.
func (e *Evaluation) Volatile() { e.volatile = true }

// Lookup gives a template a variable.
func (e *Evaluation) Lookup(name string) (value.Value, bool, error) { return e.lookupIn(e.Scope, name) }

func (e *Evaluation) lookupIn(scope *Scope, name string) (value.Value, bool, error) {
	definition, found := scope.Definition(name)
	switch d := definition.(type) {
	case nil, bool:
		return d, found, nil
	case int64, float64:
		scope.renderer.named(name, d)
		return d, true, nil
	case Rendered:
		e.Read(d.Marks)
		if facts, ok := d.Value.(*value.Dict); ok && d.Marks&holdsPluginFacts != 0 {
			return factsView{e, facts}, true, nil
		}
		if _, isText := d.Value.(string); isText { // a task that stores a list or dict has searched it
			scope.renderer.named(name, d.Value)
		}
		return d.Value, true, nil
	case Lazy:
		return d(e), true, nil
	case Function:
		return jinja.Func(func(_ jinja.Scope, args []value.Value, kwargs *value.Dict) (value.Value, error) {
			return d(e, args, kwargs)
		}), true, nil
	case value.Text:
		if !isTemplate(d) {
			e.Read(d.Marks)
			scope.renderer.named(name, d.S)
			return d.S, true, nil
		}
	}
	if scope.Rules().LazyContainers && scope.renderer.isLazy(definition) {
		return e.lazily(place{scope: scope, variable: name}, definition), true, nil
	}
	result, volatile, err := scope.resolve(name, definition)
	e.Read(result.Marks)
	e.volatile = e.volatile || volatile
	return result.Value, true, err
}

// IsTemplated tells Jinja whether a variable is itself a template.
func (e *Evaluation) IsTemplated(name string) bool {
	definition, _ := e.Scope.Definition(name)
	return isTemplate(definition)
}

// Ciphertext gives Jinja a variable that is an inline vault, still encrypted.
func (e *Evaluation) Ciphertext(name string) (string, bool) {
	definition, _ := e.Scope.Definition(name)
	vaulted, ok := definition.(yaml.Vaulted)
	if ok {
		e.Read(value.Trusted | value.Secret)
	}
	return vaulted.Ciphertext, ok
}

// WithVaultsClosed gives Jinja a variable that holds inline vaults, with each of them still encrypted.
func (e *Evaluation) WithVaultsClosed(name string) (v value.Value, found bool, err error) {
	if e.Scope.Rules().VaultsTravel {
		return e.throughClosedScope(name)
	}
	definition, _ := e.Scope.Definition(name)
	if !holds(withMarks(definition), func(leaf value.Value) bool { _, ok := leaf.(yaml.Vaulted); return ok }) {
		return nil, false, nil
	}
	closed, err := e.Scope.Evaluate(func(inner *Evaluation) (value.Value, error) {
		inner.keepVaults = true
		v, err := inner.expand(definition, jinja.Options{})
		e.volatile = e.volatile || inner.volatile
		return v, err
	})
	e.Read(closed.Marks)
	return closed.Value, true, err
}

// CameFromVault tells Jinja whether text that it has read was an inline vault.
func (e *Evaluation) CameFromVault(text string) bool {
	return e.IsSecret() && e.Scope.renderer.Files.Opened(text)
}

func isTemplate(v value.Value) bool {
	text, ok := v.(value.Text)
	return ok && text.Marks&value.Trusted != 0 && jinja.IsTemplate(text.S)
}

// HasTemplate reports whether rendering v could change it.
func HasTemplate(v value.Value) bool { return holds(v, isTemplate) }

// Templates returns the templates in a definition, unrendered.
func Templates(definition value.Value) (texts []string) {
	if d, ok := definition.(distrusted); ok {
		definition = d.definition
	}
	holds(definition, func(leaf value.Value) bool {
		if isTemplate(leaf) {
			texts = append(texts, leaf.(value.Text).S)
		}
		return false
	})
	return texts
}

func holds(v value.Value, wanted func(leaf value.Value) bool) bool {
	found := errors.New("found")
	_, err := value.Transform(v, func(leaf value.Value) (value.Value, error) {
		if wanted(leaf) {
			return nil, found
		}
		return leaf, nil
	})
	return err != nil
}

// expand renders every trusted string in v.
func (e *Evaluation) expand(v value.Value, options jinja.Options) (value.Value, error) {
	return value.Transform(v, func(leaf value.Value) (value.Value, error) { return e.expandLeaf(leaf, options) })
}

func (e *Evaluation) expandLeaf(leaf value.Value, options jinja.Options) (value.Value, error) {
	switch leaf := leaf.(type) {
	case string:
		e.Read(0)
	case Rendered:
		e.Read(leaf.Marks)
		return leaf.Value, nil
	case distrusted:
		e.Read(0)
		return e.expand(leaf.definition, options)
	case yaml.Vaulted:
		e.Read(value.Trusted | value.Secret)
		if e.keepVaults || e.Scope.keepsVaults {
			return value.NewDict("__ansible_vault", leaf.Ciphertext), nil
		}
		return e.Scope.renderer.Files.Open(leaf)
	case value.Text:
		e.Read(leaf.Marks)
		if !isTemplate(leaf) {
			return leaf.S, nil
		}
		e.templated = true
		defer e.Scope.time().End()
		v, err := e.Scope.renderer.Jinja.Expand(leaf.S, e, options)
		if undefined, ok := errors.AsType[value.Undefined](err); ok && e.keepUndefined {
			return undefined, nil
		} else if ok && (e.Scope.lenient || e.Scope.renderer.Lenient) {
			return leaf.S, nil
		}
		return v, err
	}
	return leaf, nil
}

// finish turns what Lookup gives into a plain value.
func (s *Scope) finish(v value.Value) (value.Value, error) {
	if s.Rules().KeepsTypes {
		return jinja.Stored(v, jinja.Fail)
	}
	if undefined, ok := v.(value.Undefined); ok {
		return nil, undefined
	}
	return jinja.Plain(v)
}

// Render renders the templates in v. The result has plain strings.
func (s *Scope) Render(v value.Value) (Rendered, error) {
	return s.Evaluation().render(v, jinja.Options{})
}

func (e *Evaluation) render(v value.Value, options jinja.Options) (Rendered, error) {
	out, err := e.expand(v, options)
	if err == nil && e.Scope.Rules().OmitIsNoText {
		out = withoutOmitted(out, true)
	}
	return Rendered{out, e.marks}, err
}

// RenderDefinition is Render for a value that will define a variable. Text from to_json and its like stays marked.
func (s *Scope) RenderDefinition(v value.Value) (Rendered, error) {
	return s.Evaluation().render(v, jinja.Options{KeepVerbatim: true})
}

// RenderEach is Render, except that each string that is undefined becomes value.Undefined.
func (s *Scope) RenderEach(v value.Value) (Rendered, error) {
	e := s.Evaluation()
	e.keepUndefined = true
	return e.render(v, jinja.Options{})
}

// Evaluate runs work that reads variables, and returns its result with their marks.
func (s *Scope) Evaluate(work func(e *Evaluation) (value.Value, error)) (Rendered, error) {
	if s.family.depth > maxNesting {
		return Rendered{}, errRecursion
	}
	s.family.depth++
	defer func() { s.family.depth-- }()
	defer s.time().End()
	e := s.Evaluation()
	out, err := work(e)
	return Rendered{out, e.marks}, err
}

// Expression evaluates a bare expression.
func (s *Scope) Expression(expression string) (value.Value, error) {
	defer s.time().End()
	v, err := s.renderer.Jinja.Eval(expression, s.Evaluation())
	if err != nil {
		return nil, err
	}
	return s.finish(v)
}

// Printed gives what the template "{{ expression }}" gives, except that undefined is always an error.
func (s *Scope) Printed(expression string) (value.Value, error) {
	defer s.time().End()
	return s.renderer.Jinja.Expand("{{"+expression+"}}", s.Evaluation(), jinja.Options{})
}

// ApplyFilter calls a built-in filter, whether Jinja's or a plugin's.
func (s *Scope) ApplyFilter(name string, args []value.Value, kwargs *value.Dict) (value.Value, error) {
	s = s.With(value.NewDict("args", Rendered{Value: value.NewList(args...)}, "kwargs", Rendered{Value: kwargs.Clone()}))
	return s.Expression("args[0] | " + fqcn.Join(fqcn.Builtin, fqcn.Short(name)) + "(*args[1:], **kwargs)")
}
