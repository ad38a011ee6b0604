package py

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/wasible/wasible/sdk/value"
)

// walker rewrites the leaves of a value and copies only what holds a changed one.
type walker struct {
	// leaf returns a replacement for anything but a list, tuple, dict or plain scalar.
	// Without it the walk only measures, and leaves lazy views alone.
	leaf func(w *walker, v Value) (Value, error)
	// size is roughly what printing would take, so that a list which holds the
	// same list many times over is refused before it is expanded.
	size, depth int
	// unreadable is set once something is met whose repr is not a literal.
	unreadable bool
}

func (w *walker) walk(v Value) (out Value, changed bool, err error) {
	w.size += 4
	if w.size > MaxText {
		return nil, false, ErrTextTooLong
	}
	switch x := v.(type) {
	case nil, bool, int64, *big.Int, value.Bytes:
	case string:
		w.size += len(x)
	case float64:
		w.unreadable = w.unreadable || math.IsInf(x, 0) || math.IsNaN(x)
	case value.Time:
		w.unreadable = true
	case *value.List:
		if items, changed, err := w.items(x.Items); changed || err != nil {
			return value.NewList(items...), true, err
		}
	case value.Tuple:
		if items, changed, err := w.items(x); changed || err != nil {
			return value.Tuple(items), true, err
		}
	case *value.Dict:
		return w.dict(x)
	case value.Mapping:
		if w.leaf == nil {
			break
		}
		d, err := AsDict(x)
		if err == nil {
			out, _, err = w.dict(d)
		}
		return out, true, err
	default:
		if w.leaf != nil {
			out, err = w.leaf(w, v)
			return out, true, err
		}
	}
	return v, false, nil
}

func (w *walker) items(items []Value) (out []Value, copied bool, err error) {
	w.depth++
	if w.depth > maxNesting {
		return nil, false, errTooDeep
	}
	for i, item := range items {
		v, changed, err := w.walk(item)
		if err != nil {
			return nil, false, err
		}
		if changed {
			if !copied {
				items, copied = slices.Clone(items), true
			}
			items[i] = v
		}
	}
	w.depth--
	return items, copied, nil
}

func (w *walker) dict(d *value.Dict) (out Value, copied bool, err error) {
	w.depth++
	if w.depth > maxNesting {
		return nil, false, errTooDeep
	}
	result := d
	for key, item := range d.All() {
		v, changed, err := w.walk(item)
		if err != nil {
			return nil, false, err
		}
		if changed {
			if !copied {
				result, copied = d.Clone(), true
			}
			result.Set(key, v)
		}
		if _, plain := key.(string); !plain {
			if _, _, err := w.walk(key); err != nil {
				return nil, false, err
			}
		}
	}
	w.depth--
	return result, copied, nil
}

// printed stands in for a value whose repr is known.
type printed string

func (p printed) String() string { return string(p) }

func printLeaf(w *walker, v Value) (Value, error) {
	if text, ok := v.(value.Text); ok && !IsMarkup(v) {
		w.size += len(text.S)
		return text.S, nil
	}
	w.unreadable = true
	switch v := v.(type) {
	case value.Undefined:
		return nil, v
	case Failed:
		return nil, v.Err
	case value.Text:
		return printed("Markup(" + value.Repr(v.S) + ")"), nil
	case *View:
		items, _, err := w.items(v.Items)
		list := value.Repr(value.NewList(items...))
		switch {
		case v.Kind != "set":
			return printed(v.Kind + "(" + list + ")"), err
		case len(items) == 0:
			return printed("set()"), err
		}
		return printed("{" + list[1:len(list)-1] + "}"), err
	case Delta:
		return printed(v.repr()), nil
	}
	return v, nil
}

// Printable prepares v for value.Repr. If literal is set, reading the repr back
// would give a value equal to out, which then holds only plain values.
func Printable(v Value) (out Value, literal bool, err error) {
	w := walker{leaf: printLeaf}
	out, _, err = w.walk(v)
	return out, !w.unreadable, err
}

// Repr is Python's repr(v). It fails if v holds anything undefined.
func Repr(v Value) (string, error) {
	out, _, err := Printable(v)
	if err != nil {
		return "", err
	}
	return value.Repr(out), nil
}

// Str is Python's str(v).
func Str(v Value) (string, error) {
	switch v := v.(type) {
	case string:
		return v, nil
	case nil, bool, int64, float64, value.Text, value.Time:
		return value.Str(v), nil
	case Absent:
		return "", nil
	case Delta:
		return v.String(), nil
	}
	return Repr(v)
}

func exportLeaf(w *walker, v Value) (Value, error) {
	switch v := v.(type) {
	case value.Undefined:
		return v, nil
	case Failed:
		return nil, v.Err
	case value.Text:
		return v.S, nil
	case Range, *View:
		items, err := Items(v)
		if err == nil {
			items, _, err = w.items(items)
		}
		return value.NewList(items...), err
	case Absent:
		return "", nil
	case fmt.Stringer:
		return v.String(), nil
	}
	return "<" + value.TypeName(v) + ">", nil
}

// Export returns v made of plain values alone. Undefined stays as it is.
func Export(v Value) (Value, error) {
	if _, ok := v.(string); ok {
		return v, nil
	}
	w := walker{leaf: exportLeaf}
	out, _, err := w.walk(v)
	return out, err
}

// ExportDefined is Export that fails if v holds anything undefined.
func ExportDefined(v Value) (Value, error) {
	w := walker{leaf: func(w *walker, v Value) (Value, error) {
		if u, ok := v.(value.Undefined); ok {
			return nil, u
		}
		return exportLeaf(w, v)
	}}
	out, _, err := w.walk(v)
	return out, err
}

// CheckSize fails if v is too large or deep to copy.
func CheckSize(v Value) error {
	_, _, err := new(walker).walk(v)
	return err
}

// Own returns a copy of v that a template may change.
func Own(v Value) Value {
	out, _ := value.Transform(v, func(leaf Value) (Value, error) {
		if deferred, is := leaf.(Deferred); is {
			return Own(members(deferred)), nil
		}
		if m, lazy := Unwrap(leaf).(value.Mapping); lazy {
			return ownedMapping{m}, nil
		}
		return leaf, nil
	})
	return out
}

// Unwrap returns the view behind one that Own made, or else v.
func Unwrap(v Value) Value {
	if owned, ok := v.(ownedMapping); ok {
		return owned.Mapping
	}
	return v
}

type ownedMapping struct{ value.Mapping }

func (m ownedMapping) Lookup(key string) (Value, bool, error) {
	v, found, err := m.Mapping.Lookup(key)
	return Own(v), found, err
}
