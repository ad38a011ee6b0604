package jinja

import (
	"fmt"

	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/internal/jinja/syntax"
	"github.com/wasible/wasible/sdk/value"
)

func (r *renderer) eval(x syntax.Expr, f *frame) (value.Value, error) {
	switch x := x.(type) {
	case *syntax.Const:
		if r.embeds {
			return r.embedded(x.Value)
		}
		return x.Value, nil
	case *syntax.Name:
		return r.resolve(x, f)
	case *syntax.Attr:
		owner, err := r.eval(x.X, f)
		if err != nil {
			return nil, err
		}
		v, err := py.Usable(getAttr(owner, x.Name, x.Key))
		v = r.worded(v, owner, x.Key)
		r.noteMember(x, owner, x.Key, v)
		return v, err
	case *syntax.Item:
		owner, key, err := r.evalPair(x.X, x.Index, f)
		if err != nil {
			return nil, err
		}
		v, err := py.Usable(getItem(owner, key))
		v = r.worded(v, owner, key)
		r.noteMember(x, owner, key, v)
		return v, err
	case *syntax.Filter:
		return r.evalPlugin(r.env.filter, x.Name, x.X, &x.Args, f)
	case *syntax.Test:
		return r.evalPlugin(r.env.test, x.Name, x.X, &x.Args, f)
	case *syntax.Call:
		return r.evalCall(x, f)
	case *syntax.Compare:
		return r.evalCompare(x, f)
	case *syntax.Logic:
		return r.evalLogic(x, f)
	case *syntax.Not:
		holds, err := r.evalTruth(x.X, f)
		return !holds, err
	case *syntax.Conditional:
		return r.evalConditional(x, f)
	case *syntax.Binary:
		left, right, err := r.evalPair(x.Left, x.Right, f)
		if err != nil {
			return nil, err
		}
		return py.Binary(x.Op, left, right)
	}
	return r.construct(x, f)
}

// construct evaluates the expressions that build a new value.
func (r *renderer) construct(x syntax.Expr, f *frame) (value.Value, error) {
	switch x := x.(type) {
	case *syntax.List:
		items, err := r.evalAll(nil, x.Items, f)
		return value.NewList(items...), err
	case *syntax.Tuple:
		items, err := r.evalAll(nil, x.Items, f)
		return value.Tuple(items), err
	case *syntax.Dict:
		return r.evalDict(x, f)
	case *syntax.Concat:
		return r.evalConcat(x, f)
	case *syntax.Slice:
		return r.evalSlice(x, f)
	case *syntax.Unary:
		v, err := r.eval(x.X, f)
		if err != nil {
			return nil, err
		}
		return py.Unary(x.Op, v)
	case *syntax.Capture:
		return r.capture(func() error { return r.execute(x.Body, f.child()) })
	case *syntax.Macro:
		return &macro{x, r.current, f}, nil
	}
	return nil, fmt.Errorf("cannot evaluate %T", x)
}

func (r *renderer) evalPair(a, b syntax.Expr, f *frame) (x, y value.Value, err error) {
	if x, err = r.eval(a, f); err == nil {
		y, err = r.eval(b, f)
	}
	return x, y, err
}

// evalAll appends the values of expressions to out.
func (r *renderer) evalAll(out []value.Value, expressions []syntax.Expr, f *frame) ([]value.Value, error) {
	if out == nil {
		out = make([]value.Value, 0, len(expressions))
	}
	for _, x := range expressions {
		v, err := r.eval(x, f)
		if err != nil {
			return nil, err
		}
		out = append(out, v)
	}
	return out, nil
}

func (r *renderer) evalTruth(x syntax.Expr, f *frame) (bool, error) {
	v, err := r.eval(x, f)
	if err != nil {
		return false, err
	}
	return py.Truth(v)
}

func (r *renderer) evalLogic(x *syntax.Logic, f *frame) (value.Value, error) {
	left, err := r.eval(x.Left, f)
	if err != nil {
		return nil, err
	}
	if holds, err := py.Truth(left); holds == x.Or || err != nil {
		return left, err
	}
	return r.eval(x.Right, f)
}

func (r *renderer) evalConditional(x *syntax.Conditional, f *frame) (value.Value, error) {
	switch holds, err := r.evalTruth(x.Test, f); {
	case err != nil:
		return nil, err
	case holds:
		return r.eval(x.Then, f)
	case x.Else == nil:
		return py.Absent{Line: x.Line}, nil
	}
	return r.eval(x.Else, f)
}

func (r *renderer) evalCompare(x *syntax.Compare, f *frame) (value.Value, error) {
	left, err := r.eval(x.Operands[0], f)
	if err != nil {
		return nil, err
	}
	for i, op := range x.Ops {
		right, err := r.eval(x.Operands[i+1], f)
		if err != nil {
			return nil, err
		}
		if holds, err := py.Compare(op, left, right); !holds || err != nil {
			return false, err
		}
		left = right
	}
	return true, nil
}

func (r *renderer) evalDict(x *syntax.Dict, f *frame) (value.Value, error) {
	d := value.NewDict()
	for i := range x.Keys {
		key, v, err := r.evalPair(x.Keys[i], x.Values[i], f)
		if err == nil {
			err = py.CheckKey(key)
		}
		if err != nil {
			return nil, err
		}
		d.Set(key, v)
	}
	return d, nil
}

func (r *renderer) evalConcat(x *syntax.Concat, f *frame) (value.Value, error) {
	parts := make([]string, 0, 8)
	for _, part := range x.Parts {
		v, err := r.eval(part, f)
		if err != nil {
			return nil, err
		}
		s, err := py.Str(v)
		if err != nil {
			return nil, err
		}
		parts = append(parts, s)
	}
	return py.Join(parts, "")
}

func (r *renderer) evalSlice(x *syntax.Slice, f *frame) (value.Value, error) {
	owner, err := r.eval(x.X, f)
	var bounds [3]value.Value
	for i, bound := range x.Bounds {
		if bound != nil && err == nil {
			bounds[i], err = r.eval(bound, f)
		}
	}
	if err != nil {
		return nil, err
	}
	piece, err := py.Slice(owner, bounds)
	r.derived(owner, piece)
	return r.passing(piece, err)
}

// getAttr is owner.name: an attribute, or else an item. key is name as a value.
func getAttr(owner value.Value, name string, key value.Value) (value.Value, error) {
	if v, found, err := py.Attr(owner, name); found || err != nil {
		return v, err
	}
	if v, found, err := py.Subscript(owner, key); found || err != nil {
		return v, err
	}
	return missingMember(owner, key)
}

// getItem is owner[key]: an item, or else an attribute.
func getItem(owner, key value.Value) (value.Value, error) {
	if v, found, err := py.Subscript(owner, key); found || err != nil {
		return v, err
	}
	if name, ok := value.AsString(key); ok {
		if v, found, err := py.Attr(owner, name); found || err != nil {
			return v, err
		}
	}
	return missingMember(owner, key)
}

// missingMember keeps the first cause along a chain such as a.b.c.
func missingMember(owner, key value.Value) (value.Value, error) {
	switch owner.(type) {
	case value.Undefined:
		return owner, nil
	case py.Absent:
		undefined, _ := py.AsUndefined(owner)
		return nil, undefined
	}
	return undefinedMember(owner, key), nil
}
