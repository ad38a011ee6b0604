package argspec

import (
	"fmt"

	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// FromOptions reads the options of a role's argument spec. Keys that only
// document an option, such as description and version_added, are passed over.
func FromOptions(options *value.Dict) (protocol.Spec, error) {
	spec := protocol.Spec{Options: map[string]*protocol.Option{}}
	for key, x := range options.All() {
		fields, ok := x.(*value.Dict)
		if !ok {
			return spec, fmt.Errorf("the spec of option '%s' must be a dictionary, not %s", value.Str(key), class(x))
		}
		option, err := optionFrom(fields)
		if err != nil {
			return spec, err
		}
		spec.Options[value.Str(key)] = option
	}
	return spec, nil
}

func optionFrom(fields *value.Dict) (*protocol.Option, error) {
	suboptions, _ := fields.At("options").(*value.Dict)
	spec, err := FromOptions(suboptions)
	spec.MutuallyExclusive = groups(fields.At("mutually_exclusive"))
	spec.RequiredTogether = groups(fields.At("required_together"))
	spec.RequiredOneOf = groups(fields.At("required_one_of"))
	rules, _ := value.AsSlice(fields.At("required_if"))
	for _, rule := range rules {
		parts, _ := value.AsSlice(rule)
		spec.RequiredIf = append(spec.RequiredIf, parts)
	}
	requiredBy, _ := fields.At("required_by").(*value.Dict)
	spec.RequiredBy = map[string][]string{}
	for name, others := range requiredBy.All() {
		spec.RequiredBy[value.Str(name)] = texts(others)
	}
	option := &protocol.Option{
		Required: value.Truthy(fields.At("required")), NoLog: value.Truthy(fields.At("no_log")),
		Default: fields.At("default"), Aliases: texts(fields.At("aliases")), Spec: spec,
	}
	option.Type, _ = value.AsString(fields.At("type"))
	option.Elements, _ = value.AsString(fields.At("elements"))
	option.Choices, _ = value.AsSlice(fields.At("choices"))
	return option, err
}

func groups(x value.Value) [][]string {
	items, _ := value.AsSlice(x)
	out := make([][]string, len(items))
	for i, item := range items {
		out[i] = texts(item)
	}
	return out
}
