package argspec

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func load(t *testing.T, text string) *value.Dict {
	t.Helper()
	v, err := yaml.Load([]byte(text), "test", 0)
	if err != nil {
		t.Fatal(err)
	}
	return v.(*value.Dict)
}

func outcome(r Result) string {
	if len(r.Errors) > 0 {
		return errors.Join(r.Errors...).Error()
	}
	return value.Repr(r.Options)
}

// The expected texts are those of ansible-core 2.17, but for unsupported.
func TestValidate(t *testing.T) {
	const abc = "options: {a: {aliases: [z, w]}, b: {}, c: {}, d: {default: '1'}}"
	for _, test := range [][3]string{
		{"options: {a: {}, b: {}, c: {}}", "{a: true, b: [1, x], c: ~}", `{'a': 'True', 'b': "[1, 'x']", 'c': None}`},
		{"options: {a: {type: bool}, b: {type: int}, c: {type: float}}", "{a: ' Yes', b: ' 1_0 ', c: '1'}", `{'a': True, 'b': 10, 'c': 1.0}`},
		{"options: {a: {type: list}, b: {type: list}, c: {type: list}}", "{a: 'a, b', b: '', c: 1.5}", `{'a': ['a', ' b'], 'b': [''], 'c': ['1.5']}`},
		{"options: {a: {type: dict}, b: {type: dict}}", `{a: 'a=1, b="x y" c=\,d', b: "{'a':1}"}`, `{'a': {'a': '1', 'b': 'x y', 'c': ',d'}, 'b': {'a': 1}}`},
		{"options: {a: {type: json}, b: {type: bytes}, c: {type: bits}}", "{a: {a: [1]}, b: 1.5 MB, c: 1Kb}", `{'a': '{"a": [1]}', 'b': 1572864, 'c': 1024}`},
		{"options: {a: {type: int}}", "a: 1.0", "argument 'a' is of type <class 'float'> and we were unable to convert to int: <class 'float'> cannot be converted to an int"},
		{"options: {a: {type: bytes}}", "a: 2kb", "argument 'a' is of type <class 'str'> and we were unable to convert to bytes: <class 'str'> cannot be converted to a Byte value"},
		{"options: {a: {required: true}}", "a: ~", "argument 'a' is of type <class 'NoneType'> and we were unable to convert to str: 'None' is not a string and conversion is not allowed"},
		{"options: {a: {choices: ['yes', 'no', z]}}", "a: true", `{'a': 'yes'}`},
		{"options: {a: {choices: ['yes', 'on']}}", "a: true", "value of a must be one of: yes, on, got: True"},
		{"options: {a: {type: list, choices: [x, v]}}", "a: [z, x, w]", "value of a must be one or more of: x, v. Got no match for: z, w"},
		{abc, "{a: 1, z: 2, w: 3}", `{'a': '3', 'd': '1'}`},
		{abc, "{q: 1, p: 2}", "Unsupported parameters for (m) module: p, q. Supported parameters include: a, b, c, d (w, z)."},
		{"options: {b: {required: true}, a: {required: true}}", "{}", "missing required arguments: a, b"},
		{abc + "\nmutually_exclusive: [[a, b], [c, b, d]]", "{z: 1, b: ~, c: 1}", "parameters are mutually exclusive: a|b, c|b|d"},
		{abc + "\nrequired_together: [[a, b], [a, c]]", "a: 1", "parameters are required together: a, b"},
		{abc + "\nrequired_one_of: [[a, b]]", "{}", "one of the following is required: a, b"},
		{abc + "\nrequired_if: [[d, '1', [a, b]]]", "a: 1", "d is 1 but all of the following are missing: b"},
		{abc + "\nrequired_if: [[d, '1', [a, b], true]]", "{}", "d is 1 but any of the following are missing: a, b"},
		{abc + "\nrequired_if: [[d, '1', [a, b], true]]", "b: 1", `{'b': '1', 'd': '1'}`},
		{abc + "\nrequired_by: {d: [b, c]}", "b: ~", "missing parameter(s) required by 'd': b, c"},
		{"options: {a: {type: bool, default: 'no', unsupported: why}}", "a: false", `{'a': False}`},
		{"options: {a: {type: int, unsupported: why}}", "a: 0", "wasible does not support the option 'a' of m: why"},
	} {
		var spec protocol.Spec
		if err := manifest.FromValue(load(t, test[0]), &spec); err != nil {
			t.Fatal(err)
		}
		if got := outcome(Validate("m", spec, load(t, test[1]))); got != test[2] {
			t.Errorf("%s with %s:\n got %s\nwant %s", test[0], test[1], got, test[2])
		}
	}
}

func TestSuboptionsOfARole(t *testing.T) {
	spec, err := FromOptions(load(t, `
top: {type: list, elements: dict, description: [a, b], options: {m: {type: dict, mutually_exclusive: [[b, c]], options: {
  b: {}, c: {}, r: {required: true}, i: {type: int, no_log: true}, l: {type: list, elements: int}}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	given := load(t, "top: [{m: {b: 1, c: 1, i: x, q: 1, l: [x]}}]")
	before := value.Repr(given)
	result := Validate("", spec, given)
	want := strings.Join([]string{
		"parameters are mutually exclusive: b|c found in top -> m",
		"missing required arguments: r found in top -> m",
		"argument 'i' is of type <class 'str'> found in 'top -> m'. and we were unable to convert to int: <class 'str'> cannot be converted to an int",
		"Elements value for option 'l' found in 'top -> m' is of type <class 'str'> and we were unable to convert to int: <class 'str'> cannot be converted to an int",
		"top.m.q. Supported parameters include: b, c, i, l, r.",
	}, "\n")
	if got := outcome(result); got != want || !slices.Equal(result.Secrets, []string{"x"}) || value.Repr(given) != before {
		t.Errorf("got %s\nwith the secrets %q, and the input is now %s", got, result.Secrets, value.Repr(given))
	}
}

func TestErrorsNameTheirOption(t *testing.T) {
	inner := protocol.Spec{Options: map[string]*protocol.Option{"n": {Type: "int"}}}
	spec := protocol.Spec{Options: map[string]*protocol.Option{
		"size":  {Type: "int", Aliases: []string{"length"}},
		"state": {Choices: []value.Value{"on"}},
		"inner": {Type: "dict", Spec: inner},
	}}
	for _, c := range []struct {
		given *value.Dict
		want  OptionError
	}{
		{value.NewDict("length", "x"), OptionError{Option: "length"}},
		{value.NewDict("state", "off"), OptionError{Option: "state"}},
		{value.NewDict("inner", value.NewDict("n", "x")), OptionError{Option: "inner"}},
		{value.NewDict("inner", value.NewDict("m", "1")), OptionError{Option: "inner"}},
		{value.NewDict("sise", "1"), OptionError{Option: "sise", Unknown: true, Known: []string{"inner", "size", "state", "length"}}},
	} {
		got, _ := errors.AsType[*OptionError](Validate("m", spec, c.given).Errors[0])
		if got.Option != c.want.Option || got.Unknown != c.want.Unknown || !slices.Equal(got.Known, c.want.Known) {
			t.Errorf("%s: got %#v", value.Repr(c.given), got)
		}
	}
}
