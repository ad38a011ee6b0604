// Package value is the data model that the host and Go plugins share: Python's
// scalars, lists and insertion-ordered dicts.
//
// A Value is one of
//
//	nil  bool  int64  *big.Int  float64  string  Bytes  Time
//	*List  Tuple  *Dict  Undefined
//
// and, in the host alone, Text (a string with marks) or a Mapping (a lazy
// view). A *big.Int is used only for numbers outside the range of int64.
package value

import (
	"encoding/hex"
	"math/big"
	"strings"
	"time"
)

// Value is any of the types listed in the package comment.
type Value = any

// Bytes is Python's bytes.
type Bytes []byte

// List is Python's list. It is a pointer because templates can alias one.
type List struct{ Items []Value }

// Tuple is Python's tuple.
type Tuple []Value

// Time is Python's date (DateOnly) or datetime, which is naive unless Zoned.
type Time struct {
	time.Time
	DateOnly bool
	Zoned    bool
}

// Undefined stands for a missing variable, attribute or item. It is also the
// error that using one gives.
type Undefined struct{ Message string }

func (u Undefined) Error() string { return u.Message }

// Mapping is a read-only dict whose values are worked out on demand.
type Mapping interface {
	Keys() []string
	Lookup(key string) (v Value, found bool, err error)
}

const omitPrefix = "__omit_place_holder__"

// Omit is the text of the omit variable. It is random so that no managed host
// can print it and so drop a task's argument.
var Omit = omitPrefix + hex.EncodeToString(omitSuffix())

// IsOmit tells a plugin whether v is the omit variable of the host that called it.
func IsOmit(v Value) bool {
	s, _ := AsString(v)
	return len(s) == len(Omit) && strings.HasPrefix(s, omitPrefix)
}

// NewList returns a list that owns items.
func NewList(items ...Value) *List { return &List{Items: items} }

// Strings returns a list of the given strings.
func Strings(texts []string) *List {
	items := make([]Value, len(texts))
	for i, s := range texts {
		items[i] = s
	}
	return &List{Items: items}
}

// Integer returns n as an int64 if it fits, else as itself.
func Integer(n *big.Int) Value {
	if n.IsInt64() {
		return n.Int64()
	}
	return n
}

// AsString returns the text of a string, marked or not.
func AsString(v Value) (string, bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case Text:
		return v.S, true
	}
	return "", false
}

// AsSlice returns the items of a list or tuple, without copying them.
func AsSlice(v Value) ([]Value, bool) {
	switch v := v.(type) {
	case *List:
		return v.Items, true
	case Tuple:
		return v, true
	}
	return nil, false
}

// AsBool reads v as Ansible reads a boolean option: yes, on, 1, t and so on.
func AsBool(v Value) (b, ok bool) {
	switch v := v.(type) {
	case bool:
		return v, true
	case int64:
		return v == 1, v == 0 || v == 1
	case float64:
		return v == 1, v == 0 || v == 1
	}
	s, _ := AsString(v)
	switch strings.ToLower(strings.TrimSpace(s)) {
	case "y", "yes", "on", "1", "true", "t":
		return true, true
	case "n", "no", "off", "0", "false", "f":
		return false, true
	}
	return false, false
}

// Truthy is Python's bool(v). Undefined is false.
func Truthy(v Value) bool {
	switch v := v.(type) {
	case nil, Undefined:
		return false
	case bool:
		return v
	case int64:
		return v != 0
	case float64:
		return v != 0
	case string:
		return v != ""
	case Text:
		return v.S != ""
	case Bytes:
		return len(v) > 0
	case *List:
		return len(v.Items) > 0
	case Tuple:
		return len(v) > 0
	case *Dict:
		return v.Len() > 0
	case Mapping:
		return len(v.Keys()) > 0
	}
	return true
}

// TypeName is the name of v's type in Python.
func TypeName(v Value) string {
	switch v := v.(type) {
	case nil:
		return "NoneType"
	case bool:
		return "bool"
	case int64, *big.Int:
		return "int"
	case float64:
		return "float"
	case string, Text:
		return "str"
	case Bytes:
		return "bytes"
	case *List:
		return "list"
	case Tuple:
		return "tuple"
	case *Dict, Mapping:
		return "dict"
	case Undefined:
		return "AnsibleUndefined"
	case Time:
		if v.DateOnly {
			return "date"
		}
		return "datetime"
	case interface{ TypeName() string }:
		return v.TypeName()
	}
	return "object"
}

// Transform returns a deep copy of v in which leaf has replaced everything that
// is not a list, tuple or dict. Keys stay as they are.
func Transform(v Value, leaf func(Value) (Value, error)) (Value, error) {
	var err error
	switch v := v.(type) {
	case *List:
		items, err := transformAll(v.Items, leaf)
		return &List{Items: items}, err
	case Tuple:
		items, err := transformAll(v, leaf)
		return Tuple(items), err
	case *Dict:
		d := v.Clone()
		for i := range d.entries {
			if d.entries[i].value, err = Transform(d.entries[i].value, leaf); err != nil {
				return nil, err
			}
		}
		return d, nil
	}
	return leaf(v)
}

func transformAll(items []Value, leaf func(Value) (Value, error)) ([]Value, error) {
	out := make([]Value, len(items))
	for i, item := range items {
		var err error
		if out[i], err = Transform(item, leaf); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// Copy returns a deep copy of v.
func Copy(v Value) Value {
	out, _ := Transform(v, func(leaf Value) (Value, error) { return leaf, nil })
	return out
}
