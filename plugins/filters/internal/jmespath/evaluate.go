package jmespath

import (
	"slices"

	"github.com/wasible/wasible/sdk/value"
)

func itself(v value.Value) value.Value { return v }

func pipe(first, second query) query {
	return func(v value.Value) value.Value { return second(first(v)) }
}

func evaluate(queries []query, v value.Value) []value.Value {
	results := make([]value.Value, len(queries))
	for i, run := range queries {
		results[i] = run(v)
	}
	return results
}

func unlessNull(run query) query {
	return func(v value.Value) value.Value {
		if v == nil {
			return nil
		}
		return run(v)
	}
}

// onList gives null for anything but a list.
func onList(run func(items []value.Value) value.Value) query {
	return func(v value.Value) value.Value {
		if list, ok := v.(*value.List); ok {
			return run(list.Items)
		}
		return nil
	}
}

func field(name value.Value) query {
	return func(v value.Value) value.Value {
		d, _ := v.(*value.Dict)
		return d.At(name)
	}
}

func valuesOf(v value.Value) value.Value {
	d, ok := v.(*value.Dict)
	if !ok {
		return nil
	}
	out := value.NewList()
	for _, item := range d.All() {
		out.Items = append(out.Items, item)
	}
	return out
}

func project(source, each query) query {
	return pipe(source, onList(func(items []value.Value) value.Value {
		out := value.NewList()
		for _, item := range items {
			if result := each(item); result != nil {
				out.Items = append(out.Items, result)
			}
		}
		return out
	}))
}

func where(condition query) query {
	return onList(func(items []value.Value) value.Value {
		return value.NewList(slices.DeleteFunc(slices.Clone(items), func(item value.Value) bool { return !isTrue(condition(item)) })...)
	})
}

func flatten(v value.Value) value.Value {
	return onList(func(items []value.Value) value.Value {
		out := value.NewList()
		for _, item := range items {
			if inner, ok := item.(*value.List); ok {
				out.Items = append(out.Items, inner.Items...)
			} else {
				out.Items = append(out.Items, item)
			}
		}
		return out
	})(v)
}

func index(i int) query {
	return onList(func(items []value.Value) value.Value {
		if i < -len(items) || i >= len(items) {
			return nil
		}
		return items[(i+len(items))%len(items)]
	})
}

func slice(start, stop, step value.Value) query {
	return onList(func(items []value.Value) value.Value {
		stride, given := step.(int)
		if !given {
			stride = 1
		} else if stride == 0 {
			panic(failure("slice step cannot be zero"))
		}
		from, to := 0, len(items)
		if stride < 0 {
			from, to = len(items)-1, -1
		}
		bound := func(v value.Value, missing int) int {
			n, given := v.(int)
			if !given {
				return missing
			} else if n < 0 {
				n += len(items)
			}
			return min(max(n, min(from, to)), max(from, to))
		}
		out := value.NewList()
		for i, end := bound(start, from), bound(stop, to); (end-i)*stride > 0; i += stride {
			out.Items = append(out.Items, items[i])
		}
		return out
	})
}

func isTrue(v value.Value) bool { return typeOf(v) == "number" || value.Truthy(v) }

func binary(operator string, left, right query) query {
	return func(v value.Value) value.Value {
		a := left(v)
		if operator == "||" || operator == "&&" {
			if isTrue(a) == (operator == "||") {
				return a
			}
			return right(v)
		}
		b := right(v)
		if operator == "==" || operator == "!=" {
			equal := value.Equal(a, b) && (typeOf(a) == "boolean") == (typeOf(b) == "boolean")
			return equal == (operator == "==")
		}
		if !hasType(a, "number|string") || !hasType(b, "number|string") {
			return nil
		}
		order := compare(a, b)
		return (order == 0 && len(operator) == 2) || (order < 0 && operator[0] == '<') || (order > 0 && operator[0] == '>')
	}
}

func compare(a, b value.Value) int {
	order, err := value.Compare(a, b)
	if err != nil {
		panic(failure(err.Error()))
	}
	return order
}
