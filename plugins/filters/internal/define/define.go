// Package define registers a filter or test under a Python signature, and hands
// it its arguments by name and type.
package define

import (
	"errors"
	"strconv"
	"strings"
	"sync"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

// Func is a filter or test. An error in reading an argument wins over what it returns.
type Func func(a *Args) (value.Value, error)

// Filter registers a filter. A signature reads like "text, count=0, sep=”, *, **":
// "*" collects further arguments in Rest, and "**" further keywords in Keywords.
func Filter(name, signature string, run Func) { plugin.Filter(name, bind(signature, run)) }

// Test registers a test, as Filter does a filter.
func Test(name, signature string, run Func) { plugin.Test(name, bind(signature, run)) }

type signature struct {
	params   []plugin.Param
	restFrom int // how many parameters come before "*", or -1
	keywords bool
}

func parseSignature(text string) signature {
	s := signature{restFrom: -1}
	for word := range strings.SplitSeq(text, ", ") {
		name, literal, optional := strings.Cut(word, "=")
		switch name {
		case "*":
			s.restFrom = len(s.params)
		case "**":
			s.keywords = true
		default:
			s.params = append(s.params, plugin.Param{Name: name, Default: parseDefault(literal), Required: !optional})
		}
	}
	return s
}

func parseDefault(literal string) value.Value {
	switch literal {
	case "None":
		return nil
	case "True", "False":
		return literal == "True"
	}
	if n, err := strconv.ParseInt(literal, 10, 64); err == nil {
		return n
	}
	return strings.Trim(literal, "'")
}

func bind(text string, run Func) plugin.Func {
	parsed := sync.OnceValue(func() signature { return parseSignature(text) })
	return func(c *plugin.Call) (result value.Value, err error) {
		s := parsed()
		a := &Args{Call: c, params: s.params}
		if s.restFrom >= 0 && len(c.Args) > s.restFrom {
			c.Args, a.Rest = c.Args[:s.restFrom], c.Args[s.restFrom:]
		}
		if s.keywords {
			a.Keywords, c.Options = c.Options.Clone(), &value.Dict{}
			for _, param := range s.params {
				if v, ok := a.Keywords.Delete(param.Name); ok {
					c.Options.Set(param.Name, v)
				}
			}
		}
		if a.values, err = c.Bind(s.params...); err != nil {
			return nil, err
		}
		if result, err = run(a); a.err != nil {
			return nil, a.err
		}
		return result, err
	}
}

// Args are the arguments of one call. Reading one as the wrong type gives a zero
// value and makes the call fail.
type Args struct {
	*plugin.Call
	Rest     []value.Value
	Keywords *value.Dict

	params []plugin.Param
	values []value.Value
	err    error
}

// Fail makes the call fail, unless err is nil or it has failed already.
func (a *Args) Fail(err error) {
	if a.err == nil {
		a.err = err
	}
}

// Value returns an argument as it is.
func (a *Args) Value(name string) value.Value {
	for i, param := range a.params {
		if param.Name == name {
			return a.values[i]
		}
	}
	panic(a.Name + " has no parameter " + name)
}

// Bool returns the truth of an argument.
func (a *Args) Bool(name string) bool { return value.Truthy(a.Value(name)) }

// Text returns any argument as text.
func (a *Args) Text(name string) string { return Text(a.Value(name)) }

// String returns an argument that must be text.
func (a *Args) String(name string) string {
	s, ok := a.Value(name).(string)
	if !ok {
		a.Fail(a.wrongType(name, "str"))
	}
	return s
}

// Int returns an argument that must be an integer.
func (a *Args) Int(name string) int {
	n, ok := Int(a.Value(name))
	if !ok {
		a.Fail(a.wrongType(name, "int"))
	}
	return n
}

// Items returns what iterating over an argument gives.
func (a *Args) Items(name string) []value.Value {
	items, err := Items(a.Value(name))
	a.Fail(err)
	return items
}

func (a *Args) wrongType(name, want string) error {
	if undefined, ok := a.Value(name).(value.Undefined); ok {
		return undefined
	}
	return errors.New(a.Name + "() argument '" + name + "' must be " + want + ", not " + value.TypeName(a.Value(name)))
}
