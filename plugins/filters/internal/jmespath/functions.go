package jmespath

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

func typeOf(v value.Value) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case int64, *big.Int, float64:
		return "number"
	case string:
		return "string"
	case *value.List:
		return "array"
	case *value.Dict:
		return "object"
	case query:
		return "expref"
	}
	return "unknown"
}

// hasType checks v against choices such as "string|array-number".
func hasType(v value.Value, choices string) bool {
	for choice := range strings.SplitSeq(choices, "|") {
		kind, element, typed := strings.Cut(choice, "-")
		mismatch := func(item value.Value) bool { return typeOf(item) != element }
		if kind == "any" || (kind == typeOf(v) && (!typed || !slices.ContainsFunc(items(v), mismatch))) {
			return true
		}
	}
	return false
}

func items(v value.Value) []value.Value {
	list, _ := value.AsSlice(v)
	return list
}

type arguments = []value.Value

// function has the types of its parameters, of which "..." repeats the last.
type function struct {
	parameters string
	run        func(a arguments) value.Value
}

const sortable = "array-number|array-string"

var functions = sync.OnceValue(func() map[string]function {
	return map[string]function{
		"abs":         {"number", absolute},
		"avg":         {"array-number", average},
		"ceil":        {"number", func(a arguments) value.Value { return rounded(a[0], math.Ceil) }},
		"floor":       {"number", func(a arguments) value.Value { return rounded(a[0], math.Floor) }},
		"sum":         {"array-number", sum},
		"contains":    {"array|string any", contains},
		"starts_with": {"string string", func(a arguments) value.Value { return strings.HasPrefix(a[0].(string), a[1].(string)) }},
		"ends_with":   {"string string", func(a arguments) value.Value { return strings.HasSuffix(a[0].(string), a[1].(string)) }},
		"join":        {"string array-string", join},
		"keys":        {"object", func(a arguments) value.Value { return value.NewList(a[0].(*value.Dict).Keys()...) }},
		"values":      {"object", func(a arguments) value.Value { return valuesOf(a[0]) }},
		"length":      {"string|array|object", length},
		"map":         {"expref array", func(a arguments) value.Value { return mapped(a[0].(query), a[1]) }},
		"merge":       {"object ...", merge},
		"not_null":    {"any ...", notNull},
		"reverse":     {"array|string", reverse},
		"sort":        {sortable, func(a arguments) value.Value { return sorted(a[0], itself, 1) }},
		"min":         {sortable, func(a arguments) value.Value { return index(0)(sorted(a[0], itself, 1)) }},
		"max":         {sortable, func(a arguments) value.Value { return index(0)(sorted(a[0], itself, -1)) }},
		"sort_by":     {"array expref", func(a arguments) value.Value { return sorted(a[0], a[1].(query), 1) }},
		"min_by":      {"array expref", func(a arguments) value.Value { return index(0)(sorted(a[0], a[1].(query), 1)) }},
		"max_by":      {"array expref", func(a arguments) value.Value { return index(0)(sorted(a[0], a[1].(query), -1)) }},
		"to_array":    {"any", toArray},
		"to_number":   {"any", toNumber},
		"to_string":   {"any", toString},
		"type":        {"any", func(a arguments) value.Value { return typeOf(a[0]) }},
	}
})

func call(name string, queries []query) query {
	return func(v value.Value) value.Value {
		f, known := functions()[name]
		if !known {
			panic(failure("Unknown function: " + name + "()"))
		}
		types, variadic := strings.CutSuffix(f.parameters, " ...")
		parameters, a := strings.Fields(types), evaluate(queries, v)
		if len(a) < len(parameters) || (len(a) > len(parameters) && !variadic) {
			panic(failure("Expected " + strconv.Itoa(len(parameters)) + " argument(s) for function " + name + "(), received " + strconv.Itoa(len(a))))
		}
		for i, argument := range a {
			if want := parameters[min(i, len(parameters)-1)]; !hasType(argument, want) {
				panic(failure("In function " + name + "(), invalid type for value: " + value.Str(argument) +
					", expected one of: " + value.Repr(value.Strings(strings.Split(want, "|"))) + `, received: "` + typeOf(argument) + `"`))
			}
		}
		return f.run(a)
	}
}

func absolute(a arguments) value.Value {
	if f, ok := a[0].(float64); ok {
		return math.Abs(f)
	}
	n, _ := define.ToInteger(a[0])
	return value.Integer(new(big.Int).Abs(n))
}

func rounded(v value.Value, round func(float64) float64) value.Value {
	if f, ok := v.(float64); ok {
		v = round(f)
	}
	n, ok := define.ToInteger(v)
	if !ok {
		panic(failure("cannot convert float " + value.Str(v) + " to integer"))
	}
	return value.Integer(n)
}

func sum(a arguments) value.Value {
	whole, total, exact := new(big.Int), 0.0, true
	for _, item := range items(a[0]) {
		f, _ := define.Float(item)
		n, _ := define.ToInteger(item)
		_, isFloat := item.(float64)
		total, exact = total+f, exact && !isFloat
		if exact {
			whole.Add(whole, n)
		}
	}
	if exact {
		return value.Integer(whole)
	}
	return total
}

func average(a arguments) value.Value {
	if len(items(a[0])) == 0 {
		return nil
	}
	total, _ := define.Float(sum(a))
	return total / float64(len(items(a[0])))
}

func contains(a arguments) value.Value {
	text, isText := a[0].(string)
	if !isText {
		return slices.ContainsFunc(items(a[0]), func(item value.Value) bool { return value.Equal(item, a[1]) })
	}
	part, ok := a[1].(string)
	if !ok {
		panic(failure("'in <string>' requires string as left operand, not " + value.TypeName(a[1])))
	}
	return strings.Contains(text, part)
}

func join(a arguments) value.Value {
	var parts []string
	for _, item := range items(a[1]) {
		parts = append(parts, item.(string))
	}
	return strings.Join(parts, a[0].(string))
}

func length(a arguments) value.Value {
	all, _ := define.Items(a[0])
	return int64(len(all))
}

func mapped(each query, list value.Value) *value.List {
	out := value.NewList()
	for _, item := range items(list) {
		out.Items = append(out.Items, each(item))
	}
	return out
}

func merge(a arguments) value.Value {
	out := &value.Dict{}
	for _, d := range a {
		out.Update(d.(*value.Dict))
	}
	return out
}

func notNull(a arguments) value.Value {
	for _, v := range a {
		if v != nil {
			return v
		}
	}
	return nil
}

func reverse(a arguments) value.Value {
	all, _ := define.Items(a[0])
	out := value.NewList(slices.Clone(all)...)
	slices.Reverse(out.Items)
	if typeOf(a[0]) == "string" {
		return join(arguments{"", out})
	}
	return out
}

// sorted is stable in either direction, so that the first of equal items is the least and the greatest.
func sorted(list value.Value, key query, direction int) value.Value {
	keys := mapped(key, list)
	if !hasType(keys, sortable) {
		panic(failure("invalid type for value: the keys to sort by must be all numbers or all strings"))
	}
	for i, item := range items(list) {
		keys.Items[i] = value.Tuple{keys.Items[i], item}
	}
	slices.SortStableFunc(keys.Items, func(a, b value.Value) int { return direction * compare(items(a)[0], items(b)[0]) })
	return mapped(func(pair value.Value) value.Value { return items(pair)[1] }, keys)
}

func toArray(a arguments) value.Value {
	if typeOf(a[0]) == "array" {
		return a[0]
	}
	return value.NewList(a[0])
}

func toNumber(a arguments) value.Value {
	if typeOf(a[0]) == "number" {
		return a[0]
	} else if typeOf(a[0]) != "string" {
		return nil
	}
	if n, ok := define.ToInteger(a[0]); ok {
		return value.Integer(n)
	}
	if f, ok := define.ToFloat(a[0]); ok {
		return f
	}
	return nil
}

func toString(a arguments) value.Value {
	if typeOf(a[0]) == "string" {
		return a[0]
	}
	text, err := pyjson.Dumps(a[0], pyjson.Options{Separators: &[2]string{",", ":"}})
	if err != nil {
		panic(failure(err.Error()))
	}
	return text
}
