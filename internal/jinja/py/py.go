// Package py does with values what Python does: operators, iteration,
// attributes, methods and formatting. It has the few types that exist only
// while a template runs, and Export, which turns them back into plain values.
package py

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"

	"github.com/wasible/wasible/sdk/value"
)

// Value is a value.Value or one of this package's types.
type Value = value.Value

const (
	// MaxItems bounds a list that a template builds and a range that it walks.
	MaxItems = 10_000_000
	// MaxText bounds a string that a template builds, in bytes.
	MaxText = 256 << 20
	// maxNesting bounds how deeply lists and dicts hold each other.
	maxNesting = 1000
	// maxBits bounds an integer.
	maxBits = 1 << 20
)

// The errors of the limits.
var (
	ErrTooManyItems = fmt.Errorf("a list or range has more than %d items", MaxItems)
	ErrTextTooLong  = fmt.Errorf("the text is longer than %d MiB", MaxText>>20)
	errTooDeep      = fmt.Errorf("a value is nested more than %d deep", maxNesting)
	errTooManyBits  = fmt.Errorf("an integer has more than %d bits", maxBits)
)

// TypeError is Python's, which Ansible reports in its own words.
type TypeError string

func (e TypeError) Error() string { return string(e) }

// TypeErrorf formats a TypeError.
func TypeErrorf(format string, args ...any) error { return TypeError(fmt.Sprintf(format, args...)) }

// Markup marks a value.Text as HTML that needs no more escaping.
const Markup value.Marks = 1 << 6

// IsMarkup reports whether v is text marked as Markup.
func IsMarkup(v Value) bool {
	text, ok := v.(value.Text)
	return ok && text.Marks&Markup != 0
}

// Object is a value that has attributes of its own.
type Object interface {
	Attr(name string) (v Value, found bool, err error)
}

// Absent is what an inline if with no else gives when its test fails. Unlike
// value.Undefined it prints as nothing and is an empty sequence.
type Absent struct{ Line int }

// TypeName is the name of the type in Python.
func (Absent) TypeName() string { return "Undefined" }

func (Absent) String() string { return "Undefined" }

// AsUndefined returns the error that using v gives, if v is undefined in either way.
func AsUndefined(v Value) (value.Undefined, bool) {
	switch v := v.(type) {
	case value.Undefined:
		return v, true
	case Absent:
		return value.Undefined{Message: "the inline if-expression on line " + strconv.Itoa(v.Line) +
			" evaluated to false and no else section was defined."}, true
	}
	return value.Undefined{}, false
}

// blame returns the error of the first undefined operand, or else err.
func blame(err error, operands ...Value) error {
	for _, v := range operands {
		if u, ok := AsUndefined(v); ok {
			return u
		}
	}
	return err
}

// Range is Python's range. Its length fits an int.
type Range struct{ Start, Stop, Step int64 }

// NewRange checks the bounds of a range.
func NewRange(start, stop, step int64) (Range, error) {
	const limit = 1 << 61 // keeps the arithmetic on bounds from overflowing
	switch {
	case step == 0:
		return Range{}, errors.New("range() arg 3 must not be zero")
	case max(start, stop, step) > limit || min(start, stop, step) < -limit:
		return Range{}, ErrTooManyItems
	}
	return Range{start, stop, step}, nil
}

// Len is the number of items.
func (r Range) Len() int {
	if r.Step > 0 {
		return int(max(0, (r.Stop-r.Start+r.Step-1)/r.Step))
	}
	return int(max(0, (r.Start-r.Stop-r.Step-1)/-r.Step))
}

// At is item i.
func (r Range) At(i int) int64 { return r.Start + int64(i)*r.Step }

// TypeName is the name of the type in Python.
func (Range) TypeName() string { return "range" }

func (r Range) String() string {
	if r.Step == 1 {
		return fmt.Sprintf("range(%d, %d)", r.Start, r.Stop)
	}
	return fmt.Sprintf("range(%d, %d, %d)", r.Start, r.Stop, r.Step)
}

// View is what a dict's keys, values and items methods give, or the set that
// subtracting from one gives.
type View struct {
	Kind  string
	Items []Value
}

// TypeName is the name of the type in Python.
func (v *View) TypeName() string { return v.Kind }

func (v *View) isSet() bool { return v.Kind != "dict_values" }

// Truth is Python's bool(v).
func Truth(v Value) (bool, error) {
	switch v := v.(type) {
	case bool:
		return v, nil
	case value.Undefined:
		return false, v
	case Absent:
		return false, nil
	case Range:
		return v.Len() > 0, nil
	case *View:
		return len(v.Items) > 0, nil
	case Delta:
		return v != 0, nil
	}
	return value.Truthy(v), nil
}

// AsInt returns v if Python would take it as an index. A larger integer is clamped.
func AsInt(v Value) (int, bool) {
	const huge = 1 << 62
	switch v := v.(type) {
	case int64:
		return int(max(-huge, min(v, huge))), true
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	case *big.Int:
		return v.Sign() * huge, true
	}
	return 0, false
}

// CheckKey fails if v cannot be the key of a dict.
func CheckKey(v Value) error { return checkKey(v, 0) }

func checkKey(v Value, depth int) error {
	if depth > maxNesting {
		return errTooDeep
	}
	switch v := v.(type) {
	case string, Absent, Range, Delta:
		return nil
	case value.Undefined:
		return v
	case value.Tuple:
		for _, item := range v {
			if err := checkKey(item, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	if !value.Hashable(v) {
		return TypeErrorf("unhashable type: '%s'", value.TypeName(v))
	}
	return nil
}
