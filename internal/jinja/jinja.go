// Package jinja is Jinja2 3.1 as Ansible configures it. typed.go has what that changed in 2.19.
//
// Package syntax turns text into a tree, package py holds what Python does with
// values, and this package walks the tree and has Jinja's filters, tests and
// globals. A result may share lists and dicts with the Scope, so neither side
// may change one in place.
package jinja

import (
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/generation"
	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/internal/jinja/syntax"
	"github.com/wasible/wasible/sdk/value"
)

// Scope gives a template its variables, already rendered. Besides plain values
// it may give a value.Mapping, a Func, or value.Undefined for a variable whose
// own template was undefined. A name is asked for at most once in a render.
type Scope interface {
	Lookup(name string) (v value.Value, found bool, err error)
}

// Definitions is what a Scope adds to get Ansible's typing of a lone variable:
// "{{ n }}" is a number or None only if n was written as one, and is text if n
// is itself a template that gave a number.
type Definitions interface {
	IsTemplated(name string) bool
}

// View is what a value.Mapping adds to answer "in" without listing its keys, and
// to word the lack of a key.
type View interface {
	Has(key string) bool
	Missing(key string) value.Undefined
}

// Func is a function that a template can call. A filter or test gets its
// subject as args[0]. kwargs may be nil.
type Func func(scope Scope, args []value.Value, kwargs *value.Dict) (value.Value, error)

// Verbatim marks a value.Text that result typing leaves as text although it
// looks like a list or dict, as the output of to_json does. A Scope or Func may
// give such a Text; a result is one only under Options.KeepVerbatim.
const Verbatim value.Marks = 1 << 7

// Environment renders templates. It is safe for use by many goroutines and
// parses each source once. Its fields must not change after the first use.
type Environment struct {
	// Filter and Test find plugins, which win over Jinja's own. A nil Func means
	// that there is none. A name that was found is not asked for again.
	Filter, Test func(name string) (Func, error)
	// SeesContext says which of those get a *Context as their Scope. The kind is filter or test. It may be nil.
	SeesContext func(kind, name string) bool
	// CouldExist says which missing filters and tests fail only if they are
	// reached. Any other fails every template that names it. Nil spares them all.
	CouldExist func(name string) bool
	// Native is the jinja2_native setting.
	Native bool
	Rules  generation.Rules
	// NoEmbedded is allow_embedded_templates=false.
	NoEmbedded bool
	// Extensions may hold jinja2.ext.do and jinja2.ext.loopcontrols.
	Extensions []string

	inline, expressions cache[string, *template]
	files               cache[fileKey, *template]
	filters, tests      cache[string, *callable]
}

// Options vary how Expand types its result.
type Options struct {
	// NoConvert is Ansible's convert_data=False: text that looks like a list,
	// dict or bool stays text.
	NoConvert bool
	// KeepVerbatim is for a variable's value, which other templates will read:
	// text from a string-type filter comes back as a value.Text marked Verbatim.
	KeepVerbatim bool
	// Nested is for a value that only other templates will read. Where types are kept, it is left as they would see it.
	Nested bool
}

// FileOptions describe a template file. The zero value has Ansible's defaults.
type FileOptions struct {
	// Name is shown in errors.
	Name string
	// Load returns the source of an included, imported or extended template, or
	// an error that is fs.ErrNotExist.
	Load func(name string) (string, error)
	// NoTrimBlocks is trim_blocks=False.
	NoTrimBlocks bool
	LstripBlocks bool
	// NewlineSequence and the delimiters have their usual values when empty.
	NewlineSequence            string
	BlockStart, BlockEnd       string
	VariableStart, VariableEnd string
	CommentStart, CommentEnd   string
}

// Delimiters makes FileOptions of the options that the template module has for them.
func Delimiters(option func(name string) string) FileOptions {
	return FileOptions{
		BlockStart: option("block_start_string"), BlockEnd: option("block_end_string"),
		VariableStart: option("variable_start_string"), VariableEnd: option("variable_end_string"),
		CommentStart: option("comment_start_string"), CommentEnd: option("comment_end_string"),
	}
}

// Uses lists the filters and tests that a template names.
type Uses struct {
	Filters, Tests []string
	Mentions       []syntax.Mention
}

// IsTemplate reports whether s has anything for Jinja to do.
func IsTemplate(s string) bool {
	for rest := s; ; {
		i := strings.IndexByte(rest, '{')
		if i < 0 || i+1 == len(rest) {
			return strings.HasPrefix(s, headerMark) && strings.Contains(s, "_start_string")
		}
		rest = rest[i+1:]
		if rest[0] == '{' || rest[0] == '%' || rest[0] == '#' {
			return true
		}
	}
}

// Plain returns what a Scope gave with its views read and its marks removed,
// copying only what must change.
func Plain(v value.Value) (value.Value, error) { return py.Export(v) }

// Template renders a string of a task or variable and types the result.
func (e *Environment) Template(src string, scope Scope) (value.Value, error) {
	return e.Expand(src, scope, Options{})
}

// Expand is Template with options.
func (e *Environment) Expand(src string, scope Scope, opts Options) (value.Value, error) {
	if !IsTemplate(src) {
		return src, nil
	}
	t, err := e.parseInline(src)
	if err != nil {
		return nil, err
	}
	r := e.renderer(t, scope, e.typing(!opts.NoConvert))
	if r.typing == asIs {
		return r.result(t, opts.Nested)
	}
	v, err := r.typed(t)
	if text, ok := v.(value.Text); ok && (!opts.KeepVerbatim || text.Marks != Verbatim) {
		v = text.S
	}
	return v, r.explain(err)
}

// Eval returns the value of a bare expression, with no result typing.
func (e *Environment) Eval(expr string, scope Scope) (value.Value, error) {
	r, v, err := e.evaluate("{{ "+expr+" }}", scope)
	if r == nil {
		return nil, err
	}
	if err == nil {
		v, err = py.ExportDefined(v)
	}
	return v, r.explain(err)
}

const conditionStart, conditionEnd = "{% if ", " %} True {% else %} False {% endif %}"

// Condition evaluates the expression of a when. Ansible first renders a
// condition that holds braces; that is left to the caller, who knows whether
// the outcome can be trusted.
func (e *Environment) Condition(expr string, scope Scope) (holds bool, err error) {
	r, v, err := e.evaluate(conditionStart+expr+conditionEnd, scope)
	if r == nil {
		return false, err
	}
	if err == nil {
		holds, err = py.Truth(v)
	}
	return holds, r.explain(err)
}

// evaluate works out the expression of a source that is one print or if. There
// is no renderer if the source does not parse.
func (e *Environment) evaluate(src string, scope Scope) (*renderer, value.Value, error) {
	r, x, err := e.prepare(src, scope)
	if err != nil {
		return r, nil, err
	}
	v, err := r.eval(x, &r.root)
	return r, v, err
}

func (e *Environment) prepare(src string, scope Scope) (*renderer, syntax.Expr, error) {
	t, err := e.parseExpression(src)
	if err != nil {
		return nil, nil, err
	}
	var x syntax.Expr
	switch node := t.Body[0].Node.(type) {
	case *syntax.Print:
		x = node.X
	case *syntax.If:
		x = node.Test
	}
	return e.renderer(t, scope, e.typing(true)), x, e.checkNames(t)
}

// Render renders a template file to text, whatever Native says.
func (e *Environment) Render(src string, scope Scope, file FileOptions) (string, error) {
	typing := asText
	if e.Rules.KeepsTypes {
		typing = asIs
	}
	v, err := e.renderFile(src, scope, &file, typing)
	if err != nil || v == nil {
		return "", err
	} else if typing == asIs {
		return pieceText(v)
	}
	return value.Str(v), nil
}

// RenderValue renders a template file and types the result, as the template
// lookup does with convert_data or jinja2_native. Text may be marked Verbatim.
func (e *Environment) RenderValue(src string, scope Scope, file FileOptions) (value.Value, error) {
	v, err := e.renderFile(src, scope, &file, e.typing(true))
	if text, ok := v.(value.Text); ok && text.Marks != Verbatim {
		v = text.S
	}
	return v, err
}

func (e *Environment) renderFile(src string, scope Scope, file *FileOptions, typing typing) (value.Value, error) {
	t, err := e.parseFile(fileKey{name: file.Name, src: src, config: e.fileConfig(file), topLevel: true})
	if err != nil {
		return nil, err
	}
	r := e.renderer(t, scope, typing)
	r.load = file.Load
	if typing == asIs {
		return r.result(t, true)
	}
	render := r.typed
	if typing == asText {
		render = r.render
	}
	v, err := render(t)
	return v, r.explain(err)
}

// Check parses what Render takes, without rendering it.
func (e *Environment) Check(src string, file FileOptions) (Uses, error) {
	return usesOf(compile(fileKey{src: src, config: e.fileConfig(&file), topLevel: true}))
}

// CheckInline parses what Template takes.
func (e *Environment) CheckInline(src string) (Uses, error) { return usesOf(e.parseInline(src)) }

// CheckCondition parses what Condition takes.
func (e *Environment) CheckCondition(expr string) (Uses, error) {
	return usesOf(e.parseExpression(conditionStart + expr + conditionEnd))
}

func usesOf(t *template, err error) (Uses, error) {
	if err != nil {
		return Uses{}, err
	}
	mentions := slices.Clone(t.Mentions)
	for i := range mentions {
		mentions[i].Line += t.headerLines
	}
	return Uses{t.Filters, t.Tests, mentions}, nil
}
