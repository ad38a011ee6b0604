package filters

import (
	"errors"
	"slices"

	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

func registerResults() {
	for _, key := range []string{"failed", "unreachable", "skipped"} {
		define.Test(key, "result", func(a *define.Args) (value.Value, error) { return resultFlag(a, key), nil })
	}
	for name, key := range map[string]string{"success": "failed", "reachable": "unreachable"} {
		define.Test(name, "result", func(a *define.Args) (value.Value, error) { return !value.Truthy(resultFlag(a, key)), nil })
	}
	define.Test("timedout", "result", func(a *define.Args) (value.Value, error) {
		limit, _ := resultFlag(a, "timedout").(*value.Dict)
		return value.Truthy(limit.At("period")), nil
	})
	define.Test("changed", "result", changed)
	define.Test("started", "result", asyncState)
	define.Test("finished", "result", asyncState)
}

func taskResult(a *define.Args, test string) *value.Dict {
	result, ok := a.Value("result").(*value.Dict)
	if !ok {
		a.Fail(errors.New("The '" + test + "' test expects a dictionary"))
	}
	return result
}

func resultFlag(a *define.Args, key string) value.Value {
	if flag, ok := taskResult(a, key).Get(key); ok {
		return flag
	}
	return false
}

func changed(a *define.Args) (value.Value, error) {
	result := taskResult(a, "changed")
	if flag, ok := result.Get("changed"); ok {
		return flag, nil
	}
	items, _ := value.AsSlice(result.At("results"))
	return slices.ContainsFunc(items, func(item value.Value) bool {
		itemResult, _ := item.(*value.Dict)
		return value.Truthy(itemResult.At("changed"))
	}), nil
}

func asyncState(a *define.Args) (value.Value, error) {
	if state, ok := taskResult(a, a.Name).Get(a.Name); ok {
		return value.Equal(state, true), nil
	}
	a.Warn("The '" + a.Name + "' test expects an async task, but a non-async task was tested")
	return true, nil
}
