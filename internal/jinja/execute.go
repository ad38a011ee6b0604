package jinja

import (
	"errors"
	"fmt"

	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/internal/jinja/syntax"
	"github.com/wasible/wasible/sdk/value"
)

// These travel up to the nearest loop, which the parser has made sure of.
var (
	errBreak    = errors.New("break")
	errContinue = errors.New("continue")
)

func (r *renderer) execute(body []syntax.Stmt, f *frame) error {
	for _, stmt := range body {
		if err := r.statement(stmt.Node, f); err != nil {
			if r.failure == nil && !errors.Is(err, errBreak) && !errors.Is(err, errContinue) {
				r.failure = r.errorAt(stmt.Line, err)
			}
			return err
		}
	}
	return nil
}

func (r *renderer) statement(node any, f *frame) error {
	switch n := node.(type) {
	case *syntax.Text:
		if r.out.muted {
			return nil
		}
		return r.out.write(n.Value)
	case *syntax.Print:
		if r.out.muted {
			return nil
		}
		return r.use(n.X, f, r.print)
	case *syntax.Emit:
		return r.use(n.X, f, r.out.write)
	case *syntax.If:
		holds, err := r.evalTruth(n.Test, f)
		if err != nil {
			return err
		} else if holds {
			return r.execute(n.Then, f)
		}
		return r.execute(n.Else, f)
	case *syntax.For:
		return r.use(n.Items, f, func(items value.Value) error { return r.runLoop(n, items, f, 0) })
	case *syntax.Set:
		return r.use(n.Value, f, func(v value.Value) error { return r.assign(n.Target, v, f) })
	case *syntax.With:
		return r.with(n, f)
	case *syntax.Macro:
		f.set(n.Name, &macro{n, r.current, f})
		return nil
	case *syntax.Do:
		_, err := r.eval(n.X, f)
		return err
	case *syntax.Jump:
		if n.Break {
			return errBreak
		}
		return errContinue
	case *syntax.Block:
		return r.block(n, f)
	case *syntax.Extends:
		return r.extend(n, f)
	case *syntax.Include:
		return r.include(n, f)
	case *syntax.Import:
		return r.importNames(n, f)
	}
	return fmt.Errorf("cannot execute %T", node)
}

// use passes the value of x on.
func (r *renderer) use(x syntax.Expr, f *frame, then func(value.Value) error) error {
	v, err := r.eval(x, f)
	if err != nil {
		return err
	}
	return then(v)
}

func (r *renderer) with(n *syntax.With, f *frame) error {
	inner := f.child()
	for i, target := range n.Targets {
		if err := r.use(n.Values[i], f, func(v value.Value) error { return r.assign(target, v, inner) }); err != nil {
			return err
		}
	}
	return r.execute(n.Body, inner)
}

func (r *renderer) assign(target syntax.Expr, v value.Value, f *frame) error {
	switch target := target.(type) {
	case *syntax.Name:
		f.set(target.Name, v)
	case *syntax.Attr:
		owner, err := r.eval(target.X, f)
		if err != nil {
			return err
		}
		ns, ok := owner.(*namespace)
		if !ok {
			return errors.New("cannot assign attribute on non-namespace object")
		}
		ns.attributes.Set(target.Name, v)
	case *syntax.Tuple:
		items, err := unpacked(v, len(target.Items))
		for i := 0; err == nil && i < len(items); i++ {
			err = r.assign(target.Items[i], items[i], f)
		}
		return err
	}
	return nil
}

// unpacked returns the items of v, of which there must be n.
func unpacked(v value.Value, n int) ([]value.Value, error) {
	if isDefined(v) && !py.Iterable(v) {
		return nil, py.TypeErrorf("cannot unpack non-iterable %s object", value.TypeName(v))
	}
	items, err := py.Items(v)
	switch {
	case err != nil:
		return nil, err
	case len(items) > n:
		return nil, fmt.Errorf("too many values to unpack (expected %d)", n)
	case len(items) < n:
		return nil, fmt.Errorf("not enough values to unpack (expected %d, got %d)", n, len(items))
	}
	return items, nil
}
