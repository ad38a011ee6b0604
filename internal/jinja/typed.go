package jinja

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/generation"
	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/internal/jinja/syntax"
	"github.com/wasible/wasible/sdk/value"
)

// This file has what templates do under the rules of ansible-core 2.19 and later.

// Failed is a member of a list or dict whose template has failed.
type Failed = py.Failed

// OmitText is what is left of omit once a template has made text of it.
const OmitText = "<<Omit>>"

// Stored returns a template's result as a task gets it. What is undefined or has failed goes to onError, which may give a stand-in.
func Stored(v value.Value, onError func(error) (value.Value, error)) (value.Value, error) {
	return final(v, func(leaf value.Value) (value.Value, error) {
		switch leaf := leaf.(type) {
		case value.Undefined:
			return onError(leaf)
		case Failed:
			return onError(leaf.Err)
		case nil, bool, int64, *big.Int, float64, value.Time:
			return leaf, nil
		case value.Bytes:
			return string(leaf), nil
		}
		kind := value.TypeName(leaf)
		return onError(generation.Rejected(fmt.Sprintf("Type '%s' is unsupported for variable storage.", kind)+storageAdvice[kind], ""))
	})
}

var storageAdvice = map[string]string{"range": " Add '| list'.", "Undefined": " Give the inline if an else."}

// Settled reads the views in a value. What fails stays in its place, as Failed.
func Settled(v value.Value) value.Value { return py.Settle(v) }

// Fail is the usual onError.
func Fail(err error) (value.Value, error) { return nil, err }

// final makes lists of tuples and views, and drops omit from lists and dicts. Other leaves but text go to other.
func final(v value.Value, other func(value.Value) (value.Value, error)) (value.Value, error) {
	if err := py.CheckSize(v); err != nil {
		return nil, err
	}
	var walk func(v value.Value) (value.Value, error)
	walk = func(v value.Value) (_ value.Value, err error) {
		if text, isText := value.AsString(v); isText {
			return withoutPlaceholder(text), nil
		}
		items, isList := value.AsSlice(v)
		switch x := v.(type) {
		case value.Mapping:
			return walk(py.Settle(x))
		case *py.View:
			items, isList = x.Items, true
		case *value.Dict:
			out := value.NewDict()
			for key, item := range x.All() {
				if item, err = walk(item); err != nil {
					return nil, err
				} else if !isOmit(item) {
					out.Set(key, item)
				}
			}
			return out, nil
		}
		if !isList {
			return other(v)
		}
		out := value.NewList(make([]value.Value, 0, len(items))...)
		for _, item := range items {
			if item, err = walk(item); err != nil {
				return nil, err
			} else if !isOmit(item) {
				out.Items = append(out.Items, item)
			}
		}
		return out, nil
	}
	return walk(v)
}

func isOmit(v value.Value) bool {
	text, _ := value.AsString(v)
	return text == value.Omit
}

func withoutPlaceholder(text string) string {
	if len(text) <= len(value.Omit) {
		return text
	}
	return strings.ReplaceAll(text, value.Omit, OmitText)
}

// pieceText is one piece of several, as it is printed.
func pieceText(v value.Value) (string, error) {
	if text, isText := value.AsString(v); isText && text != value.Omit {
		return withoutPlaceholder(text), nil
	} else if isText {
		return "", nil
	}
	plain, err := final(v, func(leaf value.Value) (value.Value, error) { return py.Usable(leaf, nil) })
	if err != nil {
		return "", err
	}
	return toText(plain)
}

// printAsIs outputs the value of {{ }}. None is no piece at all.
func (r *renderer) printAsIs(v value.Value) error {
	if undefined, is := v.(value.Undefined); is {
		if r.standIn == nil {
			return undefined
		}
		v = r.standIn(undefined)
	}
	if v == nil {
		return nil
	}
	return r.out.write(v)
}

// passing turns the use of an undefined value into that value, where the rules have it so.
func (r *renderer) passing(v value.Value, err error) (value.Value, error) {
	if err == nil || !r.env.Rules.PassesUndefined {
		return v, err
	}
	undefined, is := errors.AsType[value.Undefined](err)
	if !is {
		return nil, err
	}
	r.failure = nil
	return undefined, nil
}

// seeUndefined are the builtins that look at an undefined value. Plugins say so themselves.
var seeUndefined = []string{"default", "d", "mandatory", "type_debug", "defined", "undefined", "undef"}

// vetArguments fails for an argument that a call must not get.
func (r *renderer) vetArguments(c *callable, args []value.Value, kwargs *value.Dict) error {
	if !r.env.Rules.PassesUndefined {
		return nil
	}
	takesUndefined := c != nil && (c.builtin == nil || slices.Contains(seeUndefined, c.short))
	for _, arg := range kwargs.All() {
		args = append(slices.Clip(args), arg)
	}
	for _, arg := range args {
		switch arg := arg.(type) {
		case Failed:
			return arg.Err
		case value.Undefined:
			if !takesUndefined {
				return arg
			}
		}
	}
	return nil
}

// aboutMarkers answers for the builtins that would show what omit, an undefined value or a closed vault is here.
func (r *renderer) aboutMarkers(c *callable, args []value.Value) (v value.Value, answered bool) {
	if len(args) == 0 {
		return nil, false
	}
	if r.env.Rules.PassesUndefined && c.short == "type_debug" && value.TypeName(args[0]) == value.TypeName(value.Undefined{}) {
		return "UndefinedMarker", true
	}
	if closed, _ := args[0].(*value.Dict); r.env.Rules.VaultsTravel && c.builtin == filters["string"] && closed.Has("__ansible_vault") {
		return closed, true
	}
	if !r.env.Rules.OmitIsNoText || c.builtin == nil || !isOmit(args[0]) {
		return nil, false
	}
	switch c.builtin {
	case tests["string"], tests["sequence"], tests["iterable"]:
		return false, true
	case filters["type_debug"]:
		return "_OmitType", true
	case filters["string"], filters["lower"], filters["upper"], filters["trim"], filters["replace"]:
		args[0] = OmitText
	}
	return nil, false
}

// vetResult fails if a filter has written omit into a document.
func (r *renderer) vetResult(c *callable, text string) error {
	if r.env.Rules.OmitIsNoText && strings.HasPrefix(c.short, "to_") && strings.Contains(text, value.Omit) {
		return generation.Rejected(c.short+" cannot write omit.", "")
	}
	return nil
}

// listed makes a list of what keys, values and items give.
func (r *renderer) listed(v value.Value) value.Value {
	if view, is := v.(*py.View); is && r.env.Rules.KeepsTypes && view.Kind != "set" {
		return value.NewList(slices.Clone(view.Items)...)
	}
	return v
}

// embedded renders a template that stands in a string of a condition or of a lookup's term.
func (r *renderer) embedded(v value.Value) (value.Value, error) {
	return value.Transform(v, func(leaf value.Value) (value.Value, error) {
		text, _ := leaf.(string)
		if !IsTemplate(text) || r.env.NoEmbedded {
			return leaf, nil
		}
		return r.passing(r.env.Expand(text, r.scope, Options{Nested: true}))
	})
}

// embedInTerms renders the templates in those of a lookup's terms that are written out.
func (r *renderer) embedInTerms(x *syntax.Call, args []value.Value) (err error) {
	name, isName := x.Fn.(*syntax.Name)
	if !r.env.Rules.KeepsTypes || r.embeds || !isName || !isLookup(name.Name) {
		return nil
	}
	for i, term := range x.Args.Positional {
		if isWrittenOut(term) && err == nil {
			args[i], err = r.embedded(args[i])
		}
	}
	return err
}

func isLookup(name string) bool { return name == "lookup" || name == "query" || name == "q" }

func isWrittenOut(x syntax.Expr) bool {
	isNot := func(x syntax.Expr) bool { return !isWrittenOut(x) }
	switch x := x.(type) {
	case *syntax.Const:
		return true
	case *syntax.List:
		return !slices.ContainsFunc(x.Items, isNot)
	case *syntax.Dict:
		return !slices.ContainsFunc(x.Values, isNot)
	}
	return false
}

// Value evaluates the expression of a condition or of debug's var. The result may hold views, and what is undefined or has failed.
func (e *Environment) Value(expr string, scope Scope, isCondition bool) (value.Value, error) {
	r, x, err := e.prepare(conditionStart+expr+conditionEnd, scope)
	if r == nil {
		return nil, err
	}
	var v value.Value
	if r.embeds = isCondition; err == nil {
		v, err = r.eval(x, &r.root)
	}
	if undefined, is := v.(value.Undefined); is && err == nil {
		err = undefined
	}
	return v, r.explain(err)
}

// Display renders a template for people. Each error is passed to standIn, and a template that it ends says so.
func (e *Environment) Display(src string, scope Scope, standIn func(error) string) string {
	t, err := e.parseInline(src)
	if err != nil {
		return standIn(err)
	}
	r := e.renderer(t, scope, asIs)
	r.standIn, r.out = standIn, &r.main
	r.out.asIs = true
	if err := r.run(t, &r.root); err != nil {
		_ = r.out.write(standIn(err)) // it is text
		if len(t.Body) > 1 {
			_ = r.out.write(standIn(errors.New("template potentially truncated")))
		}
	}
	v, err := asIs.join(r.out)
	text := ""
	if v != nil && err == nil {
		text, err = pieceText(v)
	}
	if err != nil {
		return standIn(err)
	}
	return text
}

// IsOneExpression reports whether a template is a single {{ }} and nothing else.
func (e *Environment) IsOneExpression(src string) bool {
	t, err := e.parseInline(src)
	if err != nil || len(t.Body) != 1 {
		return false
	}
	_, is := t.Body[0].Node.(*syntax.Print)
	return is
}

// result runs a template whose value keeps its type.
func (r *renderer) result(t *template, isNested bool) (v value.Value, err error) {
	if v, err = r.render(t); err == nil && isNested {
		if err = py.CheckSize(v); err == nil {
			v = py.Settle(v) // a view tells only its own evaluation what it reads
		}
	} else if err == nil {
		v, err = Stored(v, Fail)
	}
	return v, r.explain(err)
}

// worded gives the lack of a member the newer wording, which debug shows.
func (r *renderer) worded(v, owner, key value.Value) value.Value {
	undefined, is := v.(value.Undefined)
	if _, isView := py.Unwrap(owner).(View); !is || isView || !r.env.Rules.ErrorsInPlace || undefined != undefinedMember(owner, key) {
		return v
	}
	return value.Undefined{Message: fmt.Sprintf("object of type '%s' has no attribute %s", value.TypeName(owner), value.Repr(key))}
}

// takesDefault holds for what is undefined. From 2.19 on, an inline if without an else is not.
func (r *renderer) takesDefault(v value.Value) bool {
	_, isAbsent := v.(py.Absent)
	return !isDefined(v) && (!isAbsent || !r.env.Rules.PassesUndefined)
}
