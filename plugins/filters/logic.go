package filters

import (
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

func registerLogic() {
	define.Filter("bool", "a", toBool)
	define.Filter("ternary", "value, true_val, false_val, none_val=None", ternary)
	define.Test("truthy", "value, convert_bool=False", func(a *define.Args) (value.Value, error) { return truthy(a), nil })
	define.Test("falsy", "value, convert_bool=False", func(a *define.Args) (value.Value, error) { return !truthy(a), nil })
	define.Test("any", "iterable", func(a *define.Args) (value.Value, error) { return hasTruth(a, true), nil })
	define.Test("all", "iterable", func(a *define.Args) (value.Value, error) { return !hasTruth(a, false), nil })
}

func toBool(a *define.Args) (value.Value, error) {
	switch v := a.Value("a").(type) {
	case nil:
		return nil, nil
	case string:
		word := strings.ToLower(v)
		return word == "yes" || word == "on" || word == "1" || word == "true", nil
	default:
		return value.Equal(v, true), nil
	}
}

func ternary(a *define.Args) (value.Value, error) {
	if undefined, ok := a.Value("value").(value.Undefined); ok {
		return nil, undefined
	}
	switch {
	case a.Value("value") == nil && a.Value("none_val") != nil:
		return a.Value("none_val"), nil
	case a.Bool("value"):
		return a.Value("true_val"), nil
	}
	return a.Value("false_val"), nil
}

func truthy(a *define.Args) bool {
	if b, ok := value.AsBool(a.Value("value")); ok && a.Bool("convert_bool") {
		return b
	}
	return a.Bool("value")
}

// hasTruth stops at the first item with that truth, so later ones may be undefined.
func hasTruth(a *define.Args, want bool) bool {
	return slices.ContainsFunc(a.Items("iterable"), func(item value.Value) bool {
		if undefined, ok := item.(value.Undefined); ok {
			a.Fail(undefined)
		}
		return value.Truthy(item) == want
	})
}
