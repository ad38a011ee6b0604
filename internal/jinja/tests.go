package jinja

import (
	"errors"

	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/sdk/value"
)

// tests are Jinja's own.
var tests map[string]*builtin

var definedTest = predicate(isDefined)

// The table is filled here because the test named test reads it.
func init() {
	tests = map[string]*builtin{
		"vault_encrypted": def("value", isVaultEncrypted),

		"defined":   definedTest,
		"undefined": predicate(func(v value.Value) bool { return !isDefined(v) }),
		"none":      predicate(func(v value.Value) bool { return v == nil }),
		"true":      predicate(func(v value.Value) bool { return v == true }),
		"false":     predicate(func(v value.Value) bool { return v == false }),
		"boolean":   typeTest("bool"), "integer": typeTest("int"), "float": typeTest("float"), "string": typeTest("str"),
		"number":   predicate(func(v value.Value) bool { _, ok := py.Number(v); return ok }),
		"mapping":  predicate(py.IsMapping),
		"sequence": predicate(func(v value.Value) bool { _, isView := v.(*py.View); return py.Iterable(v) && !isView }),
		"iterable": pure("value", isIterable),
		"callable": predicate(isCallable),
		"escaped":  predicate(py.IsMarkup),
		"lower":    pure("value", func(a *py.Args) (value.Value, error) { return py.IsLower(a.Str(0)), nil }),
		"upper":    pure("value", func(a *py.Args) (value.Value, error) { return py.IsUpper(a.Str(0)), nil }),

		"even":        pure("value", func(a *py.Args) (value.Value, error) { return hasRemainder(a.Values[0], int64(2), 0) }),
		"odd":         pure("value", func(a *py.Args) (value.Value, error) { return hasRemainder(a.Values[0], int64(2), 1) }),
		"divisibleby": pure("value, num", func(a *py.Args) (value.Value, error) { return hasRemainder(a.Values[0], a.Values[1], 0) }),
		"sameas":      pure("value, other", func(a *py.Args) (value.Value, error) { return py.Same(a.Values[0], a.Values[1]), nil }),

		"filter": def("value", func(r *renderer, a *py.Args) (value.Value, error) { return exists(r.env.filter(a.String(0))) }),
		"test":   def("value", func(r *renderer, a *py.Args) (value.Value, error) { return exists(r.env.test(a.String(0))) }),
	}
	for op, names := range map[string][]string{
		"==": {"eq", "equalto"}, "!=": {"ne"}, "<": {"lt", "lessthan"}, "<=": {"le"}, ">": {"gt", "greaterthan"}, ">=": {"ge"}, "in": nil,
	} {
		tests[op] = pure("value, seq", func(a *py.Args) (value.Value, error) { return py.Compare(op, a.Values[0], a.Values[1]) })
		for _, name := range names {
			tests[name] = tests[op]
		}
	}
}

func predicate(holds func(value.Value) bool) *builtin {
	return pure("value", func(a *py.Args) (value.Value, error) { return holds(a.Values[0]), nil })
}

func typeTest(name string) *builtin {
	return predicate(func(v value.Value) bool { return value.TypeName(v) == name })
}

func isDefined(v value.Value) bool {
	switch v.(type) {
	case value.Undefined, py.Absent:
		return false
	}
	return true
}

func isIterable(a *py.Args) (value.Value, error) {
	if undefined, ok := a.Values[0].(value.Undefined); ok {
		return nil, undefined
	}
	return py.Iterable(a.Values[0]), nil
}

func hasRemainder(v, divisor value.Value, want int64) (value.Value, error) {
	remainder, err := py.Binary("%", v, divisor)
	if err != nil {
		return nil, err
	}
	return py.Equal(remainder, want)
}

func exists(_ *callable, err error) (value.Value, error) {
	if _, unknown := errors.AsType[unknownPlugin](err); unknown {
		return false, nil
	}
	return true, err
}
