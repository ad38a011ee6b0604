package define

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/sdk/value"
)

// Text is Ansible's to_text: str(v), but bytes are taken as text.
func Text(v value.Value) string {
	if data, ok := v.(value.Bytes); ok {
		return string(data)
	}
	return value.Str(v)
}

// Int returns an int, or a bool as one.
func Int(v value.Value) (int, bool) {
	switch v := v.(type) {
	case int64:
		return int(v), true
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

// ToInteger is Python's int(v).
func ToInteger(v value.Value) (*big.Int, bool) {
	switch v := v.(type) {
	case *big.Int:
		return v, true
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, false
		}
		n, _ := big.NewFloat(v).Int(nil)
		return n, true
	case string:
		return new(big.Int).SetString(strings.TrimSpace(v), 10)
	}
	n, ok := Int(v)
	return big.NewInt(int64(n)), ok
}

// Float returns any number as a float.
func Float(v value.Value) (float64, bool) {
	switch v := v.(type) {
	case float64:
		return v, true
	case *big.Int:
		f, _ := v.Float64()
		return f, true
	}
	n, ok := Int(v)
	return float64(n), ok
}

// ToFloat is Python's float(v).
func ToFloat(v value.Value) (float64, bool) {
	if s, ok := v.(string); ok {
		f, err := strconv.ParseFloat(strings.TrimSpace(s), 64)
		return f, err == nil
	}
	return Float(v)
}

// Items is Python's list(v). The result must not be changed.
func Items(v value.Value) (items []value.Value, err error) {
	switch v := v.(type) {
	case *value.List:
		return v.Items, nil
	case value.Tuple:
		return v, nil
	case *value.Dict:
		return v.Keys(), nil
	case value.Undefined:
		return nil, v
	case string:
		for char := range strings.SplitSeq(v, "") {
			items = append(items, char)
		}
		return items, nil
	case value.Bytes:
		for _, b := range v {
			items = append(items, int64(b))
		}
		return items, nil
	}
	return nil, errors.New("'" + value.TypeName(v) + "' object is not iterable")
}

// Class is how Python prints the type of v.
func Class(v value.Value) string { return "<class '" + value.TypeName(v) + "'>" }

// Unhashable is the error for using v as a key, or nil if it can be one.
func Unhashable(v value.Value) error {
	if undefined, ok := v.(value.Undefined); ok {
		return undefined
	}
	if value.Hashable(v) {
		return nil
	}
	return errors.New("unhashable type: '" + value.TypeName(v) + "'")
}

// Groups matches one of our own patterns at the start of text, and returns the
// text of each group, from group 0, or nil.
func Groups(pattern, text string) []string {
	re, err := pyre.Compile(pattern, pyre.ASCII)
	if err != nil {
		panic(err)
	}
	match, _ := re.Match(text) // text that exhausts the matcher is not of the form
	if match == nil {
		return nil
	}
	groups := make([]string, re.NumGroups()+1)
	for i := range groups {
		groups[i] = match.Group(i)
	}
	return groups
}
