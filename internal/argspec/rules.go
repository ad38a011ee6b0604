package argspec

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Each check returns its complaint, or "".

func absent(names []string, options *value.Dict) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return options.Has(name) })
}

// checkExclusive also returns the first option that is at fault.
func checkExclusive(spec *protocol.Spec, options *value.Dict) (complaint, first string) {
	var broken []string
	for _, group := range spec.MutuallyExclusive {
		if len(group)-len(absent(group, options)) > 1 {
			broken = append(broken, strings.Join(group, "|"))
			first = cmp.Or(first, group[slices.IndexFunc(group, func(name string) bool { return options.Has(name) })])
		}
	}
	if broken == nil {
		return "", ""
	}
	return "parameters are mutually exclusive: " + strings.Join(broken, ", "), first
}

func checkTogether(spec *protocol.Spec, options *value.Dict) string {
	for _, group := range spec.RequiredTogether {
		if n := len(absent(group, options)); n > 0 && n < len(group) {
			return "parameters are required together: " + strings.Join(group, ", ")
		}
	}
	return ""
}

func checkOneOf(spec *protocol.Spec, options *value.Dict) string {
	for _, group := range spec.RequiredOneOf {
		if len(absent(group, options)) == len(group) {
			return "one of the following is required: " + strings.Join(group, ", ")
		}
	}
	return ""
}

func checkRequiredIf(spec *protocol.Spec, options *value.Dict) string {
	for _, rule := range spec.RequiredIf {
		if len(rule) < 3 {
			continue
		}
		if x, ok := options.Get(rule[0]); !ok || !value.Equal(x, rule[1]) {
			continue
		}
		wanted := texts(rule[2])
		missing, quantity := absent(wanted, options), "all"
		if len(rule) > 3 && value.Truthy(rule[3]) {
			quantity = "any"
			if len(missing) < len(wanted) {
				continue
			}
		}
		if len(missing) > 0 {
			return value.Str(rule[0]) + " is " + value.Str(rule[1]) + " but " + quantity +
				" of the following are missing: " + strings.Join(missing, ", ")
		}
	}
	return ""
}

func checkRequiredBy(spec *protocol.Spec, options *value.Dict) string {
	for _, name := range slices.Sorted(maps.Keys(spec.RequiredBy)) {
		missing := slices.DeleteFunc(slices.Clone(spec.RequiredBy[name]), func(other string) bool { return options.At(other) != nil })
		if options.At(name) != nil && len(missing) > 0 {
			return "missing parameter(s) required by '" + name + "': " + strings.Join(missing, ", ")
		}
	}
	return ""
}

func checkChoices(name string, option *protocol.Option, options *value.Dict) string {
	x, ok := options.Get(name)
	if !ok || len(option.Choices) == 0 {
		return ""
	}
	allowed := func(x value.Value) bool {
		return slices.ContainsFunc(option.Choices, func(choice value.Value) bool { return value.Equal(x, choice) })
	}
	if allowed(x) {
		return ""
	}
	choices := strings.Join(texts(value.Tuple(option.Choices)), ", ")
	if list, ok := x.(*value.List); ok {
		strays := slices.DeleteFunc(slices.Clone(list.Items), allowed)
		if len(strays) == 0 {
			return ""
		}
		return "value of " + name + " must be one or more of: " + choices + ". Got no match for: " + strings.Join(texts(value.Tuple(strays)), ", ")
	}
	if choice, ok := booleanChoice(x, option.Choices); ok {
		options.Set(name, choice)
		return ""
	}
	return "value of " + name + " must be one of: " + choices + ", got: " + value.Str(x)
}

// booleanChoice undoes YAML's reading of a bare yes or no, if just one choice can be meant.
func booleanChoice(x value.Value, choices []value.Value) (value.Value, bool) {
	text, _ := value.AsString(x)
	if text != "True" && text != "False" {
		return nil, false
	}
	alike := slices.DeleteFunc(slices.Clone(choices), func(choice value.Value) bool {
		b, ok := value.AsBool(choice)
		return !ok || b != (text == "True")
	})
	if len(alike) != 1 {
		return nil, false
	}
	return alike[0], true
}

// texts returns the items of a list as text. Any other value is one item, and nil is none.
func texts(x value.Value) []string {
	items, ok := value.AsSlice(x)
	if !ok && x != nil {
		items = []value.Value{x}
	}
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = value.Str(item)
	}
	return out
}
