package py

import (
	"math"
	"math/big"
	"slices"

	"github.com/wasible/wasible/sdk/value"
)

// method is a method of values of type T.
type method[T any] struct {
	signature Signature
	run       func(self T, a *Args) (Value, error)
}

type methods[T any] map[string]*method[T]

func def[T any](params string, run func(self T, a *Args) (Value, error)) *method[T] {
	return &method[T]{ParseSignature(params), run}
}

// Method is a method bound to its value.
type Method struct {
	Name string
	Self Value
	Call func(args []Value, kwargs *value.Dict) (Value, error)
}

// TypeName is the name of the type in Python.
func (*Method) TypeName() string { return "builtin_function_or_method" }

func (m *Method) String() string {
	return "<built-in method " + m.Name + " of " + value.TypeName(m.Self) + " object>"
}

// Mutates reports whether calling m changes its value.
func (m *Method) Mutates() bool { return IsMutator(m.Name) }

// IsMutator reports whether a method of this name changes a list or dict.
func IsMutator(name string) bool {
	switch name {
	case "append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse",
		"update", "setdefault", "popitem", "__setitem__", "__delitem__":
		return true
	}
	return false
}

func (table methods[T]) bind(name string, v Value, self T) (Value, bool) {
	m, ok := table[name]
	if !ok {
		return nil, false
	}
	return &Method{name, v, func(args []Value, kwargs *value.Dict) (Value, error) {
		a, err := m.signature.Bind(name, args, kwargs)
		if err != nil {
			return nil, err
		}
		return a.Result(m.run(self, a))
	}}, true
}

// Attr is Python's getattr(v, name). Only what the tables of this package list
// can be reached, never a field or method of Go.
func Attr(v Value, name string) (attr Value, found bool, err error) {
	if _, undefined := AsUndefined(v); name == "__class__" && !undefined {
		return class(value.TypeName(v)), true, nil
	}
	switch x := v.(type) {
	case string:
		attr, found = stringMethods.bind(name, v, x)
	case value.Text:
		attr, found = stringMethods.bind(name, v, x.S)
		if found && IsMarkup(v) {
			attr = keepingMarkup(attr)
		}
	case *value.Dict:
		attr, found = mappingMethods.bind(name, v, v)
		if !found {
			attr, found = dictMethods.bind(name, v, x)
		}
	case *value.List:
		attr, found = listMethods.bind(name, v, x)
		if !found {
			attr, found = sequenceMethods.bind(name, v, v)
		}
	case value.Tuple:
		attr, found = tupleAttr(x, name)
	case value.Bytes:
		attr, found = bytesMethods.bind(name, v, x)
	case bool, int64, *big.Int, float64:
		attr, found = numberAttr(v, name)
	case value.Time:
		attr, found = timeAttr(x, name)
	case Delta:
		attr, found = x.attr(name)
	case Range:
		attr, found = (map[string]Value{"start": x.Start, "stop": x.Stop, "step": x.Step})[name]
		if !found {
			attr, found = sequenceMethods.bind(name, v, v)
		}
	case value.Mapping:
		attr, found = mappingMethods.bind(name, v, v)
	case Object:
		return x.Attr(name)
	}
	if !found && len(name) > 2 && name[0] == '_' && Iterable(v) {
		attr, found = containerMethods.bind(name, v, v)
	}
	return attr, found, nil
}

// class is the type of a value, of which a template can learn only the name.
type class string

func (class) TypeName() string { return "type" }
func (c class) String() string { return "<class '" + string(c) + "'>" }

func (c class) Attr(name string) (Value, bool, error) { return string(c), name == "__name__", nil }

// keepingMarkup makes a method of Markup give Markup where it would give a string.
func keepingMarkup(attr Value) Value {
	m, _ := attr.(*Method)
	return &Method{m.Name, m.Self, func(args []Value, kwargs *value.Dict) (Value, error) {
		v, err := m.Call(args, kwargs)
		if s, ok := v.(string); ok {
			v = like(m.Self, s)
		}
		return v, err
	}}
}

// tupleAttr also gives the fields of Python's named tuples, which are plain tuples here and known by their shape.
func tupleAttr(t value.Tuple, name string) (Value, bool) {
	var fields []string
	switch {
	case len(t) == 2 && value.TypeName(t[1]) == "list":
		fields = []string{"grouper", "list"}
	case slices.ContainsFunc(t, func(item Value) bool { return value.TypeName(item) != "int" }):
	case len(t) == len(isoCalendarFields):
		fields = isoCalendarFields
	case len(t) == len(timeTupleFields):
		fields = timeTupleFields
	}
	if i := slices.Index(fields, name); i >= 0 {
		return t[i], true
	}
	return sequenceMethods.bind(name, t, t)
}

func numberAttr(v Value, name string) (Value, bool) {
	n, _ := Number(v)
	f, isFloat := n.(float64)
	switch {
	case name == "real", name == "numerator" && !isFloat:
		return n, true
	case name == "imag" && isFloat:
		return 0.0, true
	case isFloat:
		return floatMethods.bind(name, v, f)
	case name == "imag":
		return int64(0), true
	case name == "denominator":
		return int64(1), true
	}
	return integerMethods.bind(name, v, toBig(n))
}

var integerMethods = methods[*big.Int]{
	"bit_length": def("", func(n *big.Int, _ *Args) (Value, error) { return int64(n.BitLen()), nil }),
	"conjugate":  def("", func(n *big.Int, _ *Args) (Value, error) { return value.Integer(n), nil }),
	"bit_count": def("", func(n *big.Int, _ *Args) (Value, error) {
		var count int64
		for i, size := 0, new(big.Int).Abs(n); i < n.BitLen(); i++ {
			count += int64(size.Bit(i))
		}
		return count, nil
	}),
	"as_integer_ratio": def("", func(n *big.Int, _ *Args) (Value, error) {
		return value.Tuple{value.Integer(n), int64(1)}, nil
	}),
	// Jinja has no bitwise operators, so templates call these instead.
	"__and__": bitwise((*big.Int).And),
	"__or__":  bitwise((*big.Int).Or),
	"__xor__": bitwise((*big.Int).Xor),
}

func bitwise(op func(z, x, y *big.Int) *big.Int) *method[*big.Int] {
	return def("other, /", func(n *big.Int, a *Args) (Value, error) {
		a.Int(0)
		other, _ := Number(a.Values[0])
		return value.Integer(op(new(big.Int), n, toBig(other))), nil
	})
}

var floatMethods = methods[float64]{
	"conjugate":  def("", func(f float64, _ *Args) (Value, error) { return f, nil }),
	"is_integer": def("", func(f float64, _ *Args) (Value, error) { return f == math.Trunc(f) && !math.IsInf(f, 0), nil }),
	"as_integer_ratio": def("", func(f float64, _ *Args) (Value, error) {
		if _, err := Truncate(f); err != nil {
			return nil, err
		}
		r := new(big.Rat).SetFloat64(f)
		return value.Tuple{value.Integer(r.Num()), value.Integer(r.Denom())}, nil
	}),
}
