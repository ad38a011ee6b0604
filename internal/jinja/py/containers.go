package py

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/wasible/wasible/sdk/value"
)

var containerMethods = methods[Value]{
	"__contains__": def("item, /", func(v Value, a *Args) (Value, error) { return Contains(v, a.Values[0]) }),
	"__len__": def("", func(v Value, _ *Args) (Value, error) {
		n, err := Len(v)
		return int64(n), err
	}),
	"__getitem__": def("key, /", func(v Value, a *Args) (Value, error) {
		item, found, err := Subscript(v, a.Values[0])
		if !found && err == nil {
			err = keyError(a.Values[0])
		}
		return item, err
	}),
}

func keyError(key Value) error {
	text, err := Repr(key)
	return cmp.Or(err, errors.New(text))
}

var sequenceMethods = methods[Value]{
	"count": def("item, /", func(v Value, a *Args) (Value, error) {
		items, err := Items(v)
		var count int64
		for _, item := range items {
			same, err := Equal(item, a.Values[0])
			a.Fail(err)
			if same {
				count++
			}
		}
		return count, err
	}),
	"index": def("item, start=0, stop=None, /", func(v Value, a *Args) (Value, error) {
		items, err := Items(v)
		a.Fail(err)
		r, err := sliceRange(len(items), [3]Value{a.Values[1], a.Values[2]})
		a.Fail(err)
		i, err := indexOf(items[r.Start:max(r.Start, r.Stop)], a.Values[0])
		if i < 0 {
			err = fmt.Errorf("%w is not in %s", keyError(a.Values[0]), value.TypeName(v))
		}
		return r.Start + int64(i), err
	}),
}

// checkAcyclic refuses to store in container anything that holds it, as
// printing or copying the result would never end.
func checkAcyclic(container Value, items ...Value) error {
	var seen map[Value]bool
	for pending := slices.Clone(items); len(pending) > 0; {
		v := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		switch v := v.(type) {
		case value.Tuple:
			pending = append(pending, v...)
		case *View:
			pending = append(pending, v.Items...)
		case *value.List, *value.Dict:
			if v == container {
				return errors.New("a " + value.TypeName(v) + " cannot contain itself")
			}
			if seen == nil {
				seen = map[Value]bool{}
			}
			if !seen[v] {
				seen[v] = true
				pending = append(pending, contents(v)...)
			}
		}
	}
	return nil
}

// contents returns the items of a list or the values of a dict.
func contents(container Value) []Value {
	items, _ := value.AsSlice(container)
	d, _ := container.(*value.Dict)
	for _, v := range d.All() {
		items = append(items, v)
	}
	return items
}

func insert(l *value.List, at int, items ...Value) (Value, error) {
	if len(l.Items)+len(items) > MaxItems {
		return nil, ErrTooManyItems
	}
	err := checkAcyclic(l, items...)
	if err == nil {
		l.Items = slices.Insert(l.Items, at, items...)
	}
	return nil, err
}

// position resolves a possibly negative index into l.
func position(l *value.List, i int) (at int, exists bool) {
	if i < 0 {
		i += len(l.Items)
	}
	return max(0, min(i, len(l.Items))), i >= 0 && i < len(l.Items)
}

func popItem(l *value.List, i int) (Value, error) {
	at, exists := position(l, i)
	switch {
	case len(l.Items) == 0:
		return nil, errors.New("pop from empty list")
	case !exists:
		return nil, errors.New("pop index out of range")
	}
	item := l.Items[at]
	l.Items = slices.Delete(l.Items, at, at+1)
	return item, nil
}

var listMethods = methods[*value.List]{
	"append": def("item, /", func(l *value.List, a *Args) (Value, error) { return insert(l, len(l.Items), a.Values[0]) }),
	"extend": def("items, /", func(l *value.List, a *Args) (Value, error) { return insert(l, len(l.Items), a.Items(0)...) }),
	"insert": def("index, item, /", func(l *value.List, a *Args) (Value, error) {
		at, _ := position(l, a.Int(0))
		return insert(l, at, a.Values[1])
	}),
	"pop": def("index=-1, /", func(l *value.List, a *Args) (Value, error) { return popItem(l, a.Int(0)) }),
	"remove": def("item, /", func(l *value.List, a *Args) (Value, error) {
		i, err := indexOf(l.Items, a.Values[0])
		if i < 0 {
			return nil, errors.New("list.remove(x): x not in list")
		}
		l.Items = slices.Delete(l.Items, i, i+1)
		return nil, err
	}),
	"copy": def("", func(l *value.List, _ *Args) (Value, error) { return value.NewList(slices.Clone(l.Items)...), nil }),
	"clear": def("", func(l *value.List, _ *Args) (none Value, err error) {
		l.Items = nil
		return none, nil
	}),
	"reverse": def("", func(l *value.List, _ *Args) (none Value, err error) {
		slices.Reverse(l.Items)
		return none, nil
	}),
	"sort": def("key=None, reverse=False", func(l *value.List, a *Args) (none Value, err error) {
		if a.Values[0] != nil {
			return nil, TypeError("sort() with a key function is not supported")
		}
		l.Items, err = Sort(l.Items, func(v Value) (Value, error) { return v, nil }, a.Bool(1))
		return none, err
	}),
	"__setitem__": def("index, item, /", func(l *value.List, a *Args) (Value, error) {
		at, exists := position(l, a.Int(0))
		if !exists {
			return nil, errors.New("list assignment index out of range")
		}
		err := checkAcyclic(l, a.Values[1])
		if err == nil {
			l.Items[at] = a.Values[1]
		}
		return nil, err
	}),
	"__delitem__": def("index, /", func(l *value.List, a *Args) (Value, error) {
		_, err := popItem(l, a.Int(0))
		return nil, err
	}),
}

// mappingMethods are those that a lazy view has too.
var mappingMethods = methods[Value]{
	"get": def("key, default=None, /", func(m Value, a *Args) (Value, error) {
		a.Fail(CheckKey(a.Values[0]))
		v, found, err := Subscript(m, a.Values[0])
		if !found {
			v = a.Values[1]
		}
		return v, err
	}),
	"keys": def("", func(m Value, _ *Args) (Value, error) {
		keys, err := Items(m)
		return &View{"dict_keys", keys}, err
	}),
	"values": def("", func(m Value, _ *Args) (Value, error) {
		d, err := AsDict(m)
		return &View{"dict_values", contents(d)}, err
	}),
	"items": def("", func(m Value, _ *Args) (Value, error) {
		pairs, err := Pairs(m)
		return &View{"dict_items", pairs}, err
	}),
	"copy": def("", func(m Value, _ *Args) (Value, error) {
		d, err := AsDict(m)
		return d.Clone(), err
	}),
}

func store(d *value.Dict, key, v Value) error {
	if err := CheckKey(key); err != nil {
		return err
	}
	if err := checkAcyclic(d, v); err != nil {
		return err
	}
	d.Set(key, v)
	return nil
}

// Update is d.update(*args, **kwargs), and so also Python's dict().
func Update(d *value.Dict, args []Value, kwargs *value.Dict) error {
	if len(args) > 1 {
		return TypeErrorf("dict expected at most 1 argument, got %d", len(args))
	}
	for _, source := range append(slices.Clone(args), kwargs) {
		read := Items
		if IsMapping(source) {
			read = Pairs
		}
		pairs, err := read(source)
		if err != nil {
			return err
		}
		for i, item := range pairs {
			switch pair, err := Items(item); {
			case err != nil:
				return blame(TypeErrorf("cannot convert dictionary update sequence element #%d to a sequence", i), item)
			case len(pair) != 2:
				return fmt.Errorf("dictionary update sequence element #%d has length %d; 2 is required", i, len(pair))
			default:
				if err := store(d, pair[0], pair[1]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func popKey(d *value.Dict, a *Args) (Value, error) {
	if err := CheckKey(a.Values[0]); err != nil {
		return nil, err
	}
	if v, found := d.Delete(a.Values[0]); found {
		return v, nil
	}
	if a.Given < 2 {
		return nil, keyError(a.Values[0])
	}
	return a.Values[1], nil
}

var dictMethods = methods[*value.Dict]{
	"update": def("/, *args, **kwargs", func(d *value.Dict, a *Args) (Value, error) { return nil, Update(d, a.Rest, a.Keywords) }),
	"pop":    def("key, default=None, /", popKey),
	"setdefault": def("key, default=None, /", func(d *value.Dict, a *Args) (Value, error) {
		if v, found, _ := Subscript(d, a.Values[0]); found {
			return v, nil
		}
		return a.Values[1], store(d, a.Values[0], a.Values[1])
	}),
	"popitem": def("", func(d *value.Dict, _ *Args) (Value, error) {
		if d.Len() == 0 {
			return nil, keyError("popitem(): dictionary is empty")
		}
		key := d.Keys()[d.Len()-1]
		v, _ := d.Delete(key)
		return value.Tuple{key, v}, nil
	}),
	"clear": def("", func(d *value.Dict, _ *Args) (none Value, err error) {
		*d = value.Dict{}
		return none, nil
	}),
	"fromkeys": def("keys, value=None, /", func(_ *value.Dict, a *Args) (Value, error) {
		d := value.NewDict()
		for _, key := range a.Items(0) {
			a.Fail(store(d, key, a.Values[1]))
		}
		return d, nil
	}),
	"__setitem__": def("key, value, /", func(d *value.Dict, a *Args) (Value, error) { return nil, store(d, a.Values[0], a.Values[1]) }),
	"__delitem__": def("key, /", func(d *value.Dict, a *Args) (Value, error) {
		_, err := popKey(d, a)
		return nil, err
	}),
}
