package py

import (
	"cmp"
	"math"
	"math/big"
	"reflect"

	"github.com/wasible/wasible/sdk/value"
)

// Equal is Python's a == b.
func Equal(a, b Value) (bool, error) { return equal(a, b, 0) }

func equal(a, b Value, depth int) (bool, error) {
	switch x := a.(type) {
	case string:
		if y, ok := b.(string); ok {
			return x == y, nil
		}
	case bool:
		if y, ok := b.(bool); ok {
			return x == y, nil
		}
	case value.Undefined:
		return false, x
	}
	if u, ok := b.(value.Undefined); ok {
		return false, u
	}
	depth++
	if depth > maxNesting {
		return false, errTooDeep
	}
	switch x := a.(type) {
	case nil, bool, int64, *big.Int, float64, string, value.Text, value.Bytes, value.Time:
		return value.Equal(a, b), nil
	case *value.List:
		y, ok := b.(*value.List)
		if !ok || x == y {
			return ok, nil
		}
		return equalItems(x.Items, y.Items, depth)
	case value.Tuple:
		if y, ok := b.(value.Tuple); ok {
			return equalItems(x, y, depth)
		}
		return false, nil
	case *value.Dict, value.Mapping:
		return equalMappings(a, b, depth)
	case Absent:
		_, ok := b.(Absent)
		return ok, nil
	case Range:
		y, ok := b.(Range)
		n := x.Len()
		return ok && n == y.Len() && (n == 0 || x.Start == y.Start && (n == 1 || x.Step == y.Step)), nil
	case *View:
		if y, ok := b.(*View); ok && x.isSet() && y.isSet() && len(x.Items) == len(y.Items) {
			return isSubset(x, y)
		}
	}
	return Same(a, b), nil
}

// Same is Python's a is b, taking equal scalars of one type to be the same.
func Same(a, b Value) bool {
	if a == nil || b == nil {
		return a == b
	}
	if _, undefined := AsUndefined(a); undefined || reflect.TypeOf(a) != reflect.TypeOf(b) {
		return false
	}
	if reflect.ValueOf(a).Comparable() {
		return a == b
	}
	x, isTuple := a.(value.Tuple)
	y, _ := b.(value.Tuple)
	return isTuple && len(x) == len(y) && (len(x) == 0 || &x[0] == &y[0])
}

func equalItems(a, b []Value, depth int) (bool, error) {
	if len(a) != len(b) {
		return false, nil
	}
	for i := range a {
		if same, err := equal(a[i], b[i], depth); !same {
			return false, err
		}
	}
	return true, nil
}

func equalMappings(a, b Value, depth int) (bool, error) {
	if !IsMapping(b) {
		return false, nil
	}
	n, _ := Len(a)
	if m, _ := Len(b); n != m {
		return false, nil
	}
	x, err := AsDict(a)
	if err != nil {
		return false, err
	}
	for key, v := range x.All() {
		other, found, err := Subscript(b, key)
		if !found || err != nil {
			return false, err
		}
		if same, err := equal(v, other, depth); !same {
			return false, err
		}
	}
	return true, nil
}

func isSubset(a, b *View) (bool, error) {
	rest, err := without(a.Items, b.Items)
	return len(rest) == 0 && err == nil, err
}

// without returns the distinct items of a that are not in b.
func without(a, b []Value) (rest []Value, err error) {
	seen := value.NewDict()
	for _, item := range b {
		if err := CheckKey(item); err != nil {
			return nil, err
		}
		seen.Set(item, nil)
	}
	for _, item := range a {
		if err := CheckKey(item); err != nil {
			return nil, err
		}
		if !seen.Has(item) {
			seen.Set(item, nil)
			rest = append(rest, item)
		}
	}
	return rest, nil
}

// Compare applies ==, !=, <, <=, >, >=, in or not in.
func Compare(op string, a, b Value) (bool, error) {
	switch op {
	case "==", "!=":
		same, err := Equal(a, b)
		return same == (op == "=="), err
	case "in", "not in":
		found, err := Contains(b, a)
		return found == (op == "in"), err
	}
	order, err := compare(op, a, b, 0)
	switch {
	case err != nil || order == unordered:
		return false, err
	case order == 0:
		return len(op) == 2, nil
	}
	return (order < 0) == (op[0] == '<'), nil
}

// unordered is the order of NaN, and of sets of which neither holds the other.
const unordered = 2

// compare orders two values; op is for the error.
func compare(op string, a, b Value, depth int) (int, error) {
	x, isSequence := value.AsSlice(a)
	if y, ok := value.AsSlice(b); ok && isSequence && value.TypeName(a) == value.TypeName(b) {
		for i := range min(len(x), len(y)) {
			if same, err := equal(x[i], y[i], depth); err != nil {
				return 0, err
			} else if !same {
				return compare(op, x[i], y[i], depth+1)
			}
		}
		return cmp.Compare(len(x), len(y)), nil
	}
	switch a := a.(type) {
	case Delta:
		if b, ok := b.(Delta); ok {
			return cmp.Compare(a, b), nil
		}
	case *View:
		if b, ok := b.(*View); ok && a.isSet() && b.isSet() {
			return compareSets(a, b)
		}
	case value.Time:
		if b, ok := b.(value.Time); ok && a.Zoned != b.Zoned {
			return 0, TypeError("can't compare offset-naive and offset-aware datetimes")
		}
	}
	order, err := value.Compare(a, b)
	switch {
	case err != nil:
		return 0, blame(TypeErrorf("'%s' not supported between instances of '%s' and '%s'", op, typeName(a), typeName(b)), a, b)
	case isNaN(a) || isNaN(b):
		return unordered, nil
	}
	return order, nil
}

func compareSets(a, b *View) (int, error) {
	order := cmp.Compare(len(a.Items), len(b.Items))
	if order > 0 {
		a, b = b, a
	}
	if within, err := isSubset(a, b); !within {
		return unordered, err
	}
	return order, nil
}

func isNaN(v Value) bool {
	f, ok := v.(float64)
	return ok && math.IsNaN(f)
}

// typeName is the name by which Python's errors call v's type.
func typeName(v Value) string {
	switch v.(type) {
	case value.Time, Delta:
		return "datetime." + value.TypeName(v)
	}
	return value.TypeName(v)
}
