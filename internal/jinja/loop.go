package jinja

import (
	"errors"
	"fmt"
	"math"

	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/internal/jinja/syntax"
	"github.com/wasible/wasible/sdk/value"
)

// loop is the loop variable. It tests an item only when it must, because the
// test of a filtered loop may read what the body changes.
type loop struct {
	r        *renderer
	node     *syntax.For
	template *template
	outer    *frame
	depth    int

	// source is read afresh for each item, as the body may append to it.
	source *value.List
	read   int
	// passed are the items so far that meet the test.
	passed []value.Value
	index  int
	// trial is the frame in which the test sees an item.
	trial *frame

	lastChanged value.Value
}

func (r *renderer) runLoop(n *syntax.For, over value.Value, f *frame, depth int) error {
	l := &loop{r: r, node: n, template: r.current, outer: f, depth: depth}
	var isList bool
	l.source, isList = over.(*value.List)
	if !isList {
		items, err := py.Items(over)
		if err != nil {
			return err
		}
		l.source = value.NewList(items...)
	}
	pass := f.child()
	for ; ; l.index++ {
		items, err := l.through(l.index)
		if err != nil {
			return err
		}
		if l.index >= len(items) {
			break
		}
		pass.clear()
		if err = r.assign(n.Target, items[l.index], pass); err == nil {
			pass.set("loop", l)
			err = r.execute(n.Body, pass)
		}
		if errors.Is(err, errBreak) {
			return nil
		} else if err != nil && !errors.Is(err, errContinue) {
			return err
		}
	}
	if l.index > 0 {
		return nil
	}
	return r.execute(n.Else, pass)
}

// through returns the loop's items at least up to index i, if it has that many.
func (l *loop) through(i int) ([]value.Value, error) {
	if l.node.Test == nil {
		return l.source.Items, nil
	}
	if l.trial == nil {
		l.trial = l.outer.child()
	}
	for ; len(l.passed) <= i && l.read < len(l.source.Items); l.read++ {
		item := l.source.Items[l.read]
		if err := l.r.assign(l.node.Target, item, l.trial); err != nil {
			return nil, err
		}
		if holds, err := l.r.evalTruth(l.node.Test, l.trial); err != nil {
			return nil, err
		} else if holds {
			l.passed = append(l.passed, item)
		}
	}
	return l.passed, nil
}

func (*loop) TypeName() string { return "LoopContext" }
func (*loop) Module() string   { return "jinja2.runtime" }

func (l *loop) String() string {
	items, _ := l.through(math.MaxInt)
	return fmt.Sprintf("<LoopContext %d/%d>", l.index+1, len(items))
}

func (l *loop) Attr(name string) (value.Value, bool, error) {
	switch name {
	case "index":
		return int64(l.index + 1), true, nil
	case "index0":
		return int64(l.index), true, nil
	case "first":
		return l.index == 0, true, nil
	case "last":
		items, err := l.through(l.index + 1)
		return l.index+1 >= len(items), true, err
	case "length", "revindex", "revindex0":
		items, err := l.through(math.MaxInt)
		done := map[string]int{"revindex": l.index, "revindex0": l.index + 1}[name]
		return int64(len(items) - done), true, err
	case "depth":
		return int64(l.depth + 1), true, nil
	case "depth0":
		return int64(l.depth), true, nil
	case "previtem":
		return l.neighbour(l.index-1, "there is no previous item")
	case "nextitem":
		return l.neighbour(l.index+1, "there is no next item")
	case "cycle":
		return &py.Method{Name: name, Self: l, Call: l.cycle}, true, nil
	case "changed":
		return &py.Method{Name: name, Self: l, Call: l.changed}, true, nil
	}
	return nil, false, nil
}

func (l *loop) neighbour(i int, otherwise string) (value.Value, bool, error) {
	items, err := l.through(i)
	if i < 0 || i >= len(items) {
		return value.Undefined{Message: otherwise}, true, err
	}
	return items[i], true, err
}

func (l *loop) cycle(args []value.Value, _ *value.Dict) (value.Value, error) {
	if len(args) == 0 {
		return nil, py.TypeError("no items for cycling given")
	}
	return args[l.index%len(args)], nil
}

func (l *loop) changed(args []value.Value, _ *value.Dict) (value.Value, error) {
	same, err := py.Equal(l.lastChanged, value.Tuple(args))
	l.lastChanged = value.Tuple(args)
	return !same, err
}

func (l *loop) invoke(r *renderer, args []value.Value, _ *value.Dict) (value.Value, error) {
	switch {
	case !l.node.Recursive:
		return nil, py.TypeError("The loop must have the 'recursive' marker to be called recursively.")
	case len(args) != 1:
		return nil, py.TypeError("loop() takes exactly one argument")
	}
	return r.captureWithin(l.template, func() error { return r.runLoop(l.node, args[0], l.outer, l.depth+1) })
}
