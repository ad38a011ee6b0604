package value

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"math/big"
	"slices"
	"strings"
)

// Equal is Python's a == b.
func Equal(a, b Value) bool {
	switch a := a.(type) {
	case nil:
		return b == nil
	case *List:
		b, ok := b.(*List)
		return ok && (a == b || slices.EqualFunc(a.Items, b.Items, Equal))
	case Tuple:
		b, ok := b.(Tuple)
		return ok && slices.EqualFunc(a, b, Equal)
	case *Dict:
		b, ok := b.(*Dict)
		if !ok || a.Len() != b.Len() {
			return false
		}
		for key, v := range a.All() {
			if other, ok := b.Get(key); !ok || !Equal(v, other) {
				return false
			}
		}
		return true
	case float64:
		if math.IsNaN(a) {
			return false
		}
	}
	order, ok := compareScalars(a, b)
	return ok && order == 0
}

// Compare orders two values as Python's < does, and fails where it does.
func Compare(a, b Value) (int, error) {
	if order, ok := compareScalars(a, b); ok {
		return order, nil
	}
	left, isSequence := AsSlice(a)
	if !isSequence || TypeName(a) != TypeName(b) {
		return 0, errors.New("'<' not supported between instances of '" + TypeName(a) + "' and '" + TypeName(b) + "'")
	}
	right, _ := AsSlice(b)
	for i := range min(len(left), len(right)) {
		if !Equal(left[i], right[i]) {
			return Compare(left[i], right[i])
		}
	}
	return cmp.Compare(len(left), len(right)), nil
}

func compareScalars(a, b Value) (order int, ok bool) {
	switch a := a.(type) {
	case string:
		s, ok := AsString(b)
		return strings.Compare(a, s), ok
	case Text:
		return compareScalars(a.S, b)
	case Bytes:
		b, ok := b.(Bytes)
		return bytes.Compare(a, b), ok
	case Time:
		b, ok := b.(Time)
		return a.Compare(b.Time), ok && a.DateOnly == b.DateOnly && a.Zoned == b.Zoned
	case int64:
		if b, ok := b.(int64); ok {
			return cmp.Compare(a, b), true
		}
	}
	x, xIsNumber := exact(a)
	y, yIsNumber := exact(b)
	switch {
	case !xIsNumber || !yIsNumber:
		return 0, false
	case x == nil || y == nil:
		return 1, true // NaN is neither less than nor equal to anything
	}
	return x.Cmp(y), true
}

// exact returns a number without rounding, and nil for NaN.
func exact(v Value) (n *big.Float, isNumber bool) {
	switch v := v.(type) {
	case bool:
		return exact(hashKey(v))
	case int64:
		return new(big.Float).SetInt64(v), true
	case *big.Int:
		return new(big.Float).SetInt(v), true
	case float64:
		if math.IsNaN(v) {
			return nil, true
		}
		return big.NewFloat(v), true
	}
	return nil, false
}
