package py

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/pyliteral"
	"github.com/wasible/wasible/sdk/value"
)

// Signature lists the parameters of a built-in function.
type Signature struct {
	names            []string
	defaults         []Value // of the last names
	positionalOnly   bool
	rest, anyKeyword bool
}

// ParseSignature reads parameters written as in Python, with a space after each
// comma: "s, width=4, /, *args, **kwargs".
func ParseSignature(params string) (s Signature) {
	for param := range strings.SplitSeq(params, ", ") {
		switch name, literal, optional := strings.Cut(param, "="); {
		case name == "":
		case name == "/":
			s.positionalOnly = true
		case name == "*args":
			s.rest = true
		case name == "**kwargs":
			s.anyKeyword = true
		case optional:
			v, err := pyliteral.Eval(literal)
			if err != nil {
				panic("bad default in " + params)
			}
			s.defaults = append(s.defaults, v)
			fallthrough
		default:
			s.names = append(s.names, name)
		}
	}
	return s
}

// Args are arguments bound to a Signature. Its accessors remember their first
// error, so a function can read them all and leave the check to Result.
type Args struct {
	// Values has one item for each named parameter.
	Values []Value
	// Rest and Keywords are *args and **kwargs.
	Rest     []Value
	Keywords *value.Dict
	// Given is the number of positional arguments.
	Given int
	Err   error
}

// unbound marks a parameter that has no argument yet.
type unbound struct{}

// Bind matches arguments to parameters. It takes over args.
func (s *Signature) Bind(function string, args []Value, kwargs *value.Dict) (*Args, error) {
	a := &Args{Values: args, Given: len(args)}
	if n := len(s.names); len(args) > n {
		if !s.rest {
			return nil, TypeErrorf("%s() takes at most %d positional argument(s) but %d were given", function, n, len(args))
		}
		a.Values, a.Rest = args[:n], args[n:]
	}
	for len(a.Values) < len(s.names) {
		a.Values = append(a.Values, unbound{})
	}
	if kwargs != nil {
		if err := s.bindKeywords(function, a, kwargs); err != nil {
			return nil, err
		}
	}
	required := len(s.names) - len(s.defaults)
	for i := a.Given; i < len(s.names); i++ {
		if _, missing := a.Values[i].(unbound); !missing {
			continue
		}
		if i < required {
			return nil, TypeErrorf("%s() missing 1 required positional argument: '%s'", function, s.names[i])
		}
		a.Values[i] = s.defaults[i-required]
	}
	return a, nil
}

func (s *Signature) bindKeywords(function string, a *Args, kwargs *value.Dict) error {
	a.Keywords = value.NewDict()
	for key, v := range kwargs.All() {
		switch i := slices.Index(s.names, value.Str(key)); {
		case (i < 0 || s.positionalOnly) && s.anyKeyword:
			a.Keywords.Set(key, v)
		case s.positionalOnly:
			return TypeErrorf("%s() takes no keyword arguments", function)
		case i < 0:
			return TypeErrorf("%s() got an unexpected keyword argument '%s'", function, key)
		case i < a.Given:
			return TypeErrorf("%s() got multiple values for argument '%s'", function, key)
		default:
			a.Values[i] = v
		}
	}
	return nil
}

// Fail remembers err unless there is an earlier error.
func (a *Args) Fail(err error) { a.Err = cmp.Or(a.Err, err) }

// Result is the outcome of a function that read its arguments from a.
func (a *Args) Result(v Value, err error) (Value, error) {
	a.Fail(err)
	if a.Err != nil {
		return nil, a.Err
	}
	return v, nil
}

// String is argument i, which must be a string.
func (a *Args) String(i int) string {
	s, ok := value.AsString(a.Values[i])
	if !ok {
		a.Fail(blame(TypeErrorf("must be str, not %s", typeName(a.Values[i])), a.Values[i]))
	}
	return s
}

// Str is str() of argument i.
func (a *Args) Str(i int) string {
	s, err := Str(a.Values[i])
	a.Fail(err)
	return s
}

// Int is argument i, which must be an integer.
func (a *Args) Int(i int) int {
	n, ok := AsInt(a.Values[i])
	if !ok {
		a.Fail(blame(TypeErrorf("'%s' object cannot be interpreted as an integer", typeName(a.Values[i])), a.Values[i]))
	}
	return n
}

// Bool is bool() of argument i.
func (a *Args) Bool(i int) bool {
	b, err := Truth(a.Values[i])
	a.Fail(err)
	return b
}

// Items is what iterating over argument i gives.
func (a *Args) Items(i int) []Value {
	items, err := Items(a.Values[i])
	a.Fail(err)
	return items
}
