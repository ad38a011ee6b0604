package py

import (
	"bytes"
	"math/big"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

// Binary applies +, -, *, /, //, % or **.
func Binary(op string, a, b Value) (Value, error) {
	if x, ok := Number(a); ok {
		if y, ok := Number(b); ok {
			return arithmetic(op, x, y)
		}
	}
	if format, ok := value.AsString(a); ok && op == "%" {
		s, err := Percent(format, b, IsMarkup(a))
		return like(a, s), err
	}
	if err := blame(nil, a, b); err != nil {
		return nil, err
	}
	if v, ok, err := timeArithmetic(op, a, b); ok {
		return v, err
	}
	switch {
	case op == "+" && isSequence(a):
		return concatenate(a, b)
	case op == "*" && isSequence(a):
		return repeat(a, b)
	case op == "*" && isSequence(b):
		return repeat(b, a)
	case op == "-" && (isSet(a) || isSet(b)):
		return difference(a, b)
	case op == "**":
		op = "** or pow()"
	}
	return nil, TypeErrorf("unsupported operand type(s) for %s: '%s' and '%s'", op, typeName(a), typeName(b))
}

// Unary applies - or +.
func Unary(op string, v Value) (Value, error) {
	if d, ok := v.(Delta); ok {
		if op == "-" {
			return -d, nil
		}
		return d, nil
	}
	n, ok := Number(v)
	if !ok {
		return nil, blame(TypeErrorf("bad operand type for unary %s: '%s'", op, typeName(v)), v)
	}
	if op == "+" {
		return n, nil
	}
	if f, ok := n.(float64); ok {
		return -f, nil
	}
	return arithmetic("-", int64(0), n)
}

// Abs is Python's abs(v).
func Abs(v Value) (Value, error) {
	if d, ok := v.(Delta); ok {
		return max(d, -d), nil
	}
	switch n, _ := Number(v); n := n.(type) {
	case float64:
		return max(n, -n), nil
	case int64, *big.Int:
		return value.Integer(new(big.Int).Abs(toBig(n))), nil
	}
	return nil, blame(TypeErrorf("bad operand type for abs(): '%s'", typeName(v)), v)
}

func isSequence(v Value) bool {
	switch v.(type) {
	case string, value.Text, *value.List, value.Tuple, value.Bytes:
		return true
	}
	return false
}

func isSet(v Value) bool {
	view, ok := v.(*View)
	return ok && view.isSet()
}

func difference(a, b Value) (Value, error) {
	x, err := Items(a)
	if err != nil {
		return nil, err
	}
	y, err := Items(b)
	if err != nil {
		return nil, err
	}
	rest, err := without(x, y)
	return &View{"set", rest}, err
}

func concatenate(a, b Value) (Value, error) {
	if value.TypeName(a) != value.TypeName(b) {
		return nil, TypeErrorf(`can only concatenate %s (not "%s") to %[1]s`, typeName(a), typeName(b))
	}
	if x, ok := value.AsString(a); ok {
		y := value.Str(b)
		switch {
		case len(x)+len(y) > MaxText:
			return nil, ErrTextTooLong
		case IsMarkup(a) || IsMarkup(b):
			return value.Text{S: escapeUnlessMarkup(a, x) + escapeUnlessMarkup(b, y), Marks: Markup}, nil
		}
		return x + y, nil
	}
	if x, ok := a.(value.Bytes); ok {
		y, _ := b.(value.Bytes)
		if len(x)+len(y) > MaxText {
			return nil, ErrTextTooLong
		}
		return slices.Concat(x, y), nil
	}
	x, _ := value.AsSlice(a)
	y, _ := value.AsSlice(b)
	if len(x)+len(y) > MaxItems {
		return nil, ErrTooManyItems
	}
	return sequenceLike(a, slices.Concat(x, y)), nil
}

func sequenceLike(model Value, items []Value) Value {
	if _, ok := model.(value.Tuple); ok {
		return value.Tuple(items)
	}
	return value.NewList(items...)
}

func repeat(sequence, times Value) (Value, error) {
	n, ok := AsInt(times)
	if !ok {
		return nil, TypeErrorf("can't multiply sequence by non-int of type '%s'", typeName(times))
	}
	n = max(n, 0)
	if s, ok := value.AsString(sequence); ok {
		s, err := Repeat(s, n)
		return like(sequence, s), err
	}
	if b, ok := sequence.(value.Bytes); ok {
		if n > 0 && len(b) > MaxText/n {
			return nil, ErrTextTooLong
		}
		return value.Bytes(bytes.Repeat(b, n)), nil
	}
	items, _ := value.AsSlice(sequence)
	if n > 0 && len(items) > MaxItems/n {
		return nil, ErrTooManyItems
	}
	return sequenceLike(sequence, slices.Repeat(items, n)), nil
}

// Repeat is s * n.
func Repeat(s string, n int) (string, error) {
	if n > 0 && len(s) > MaxText/n {
		return "", ErrTextTooLong
	}
	return strings.Repeat(s, max(n, 0)), nil
}

// like returns s as Markup if model is.
func like(model Value, s string) Value {
	if IsMarkup(model) {
		return value.Text{S: s, Marks: Markup}
	}
	return s
}

var htmlEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "'", "&#39;", `"`, "&#34;")

func escapeUnlessMarkup(v Value, s string) string {
	if IsMarkup(v) {
		return s
	}
	return htmlEscaper.Replace(s)
}

// Escape makes v safe for HTML, unless it already is.
func Escape(v Value) (value.Text, error) {
	s, err := Str(v)
	return value.Text{S: escapeUnlessMarkup(v, s), Marks: Markup}, err
}
