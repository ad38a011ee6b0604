package filters

import (
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

func registerDicts() {
	define.Filter("combine", "*, recursive=False, list_merge='replace', **", combine)
	define.Filter("dict2items", "mydict, key_name='key', value_name='value'", dictToItems)
	define.Filter("items2dict", "mylist, key_name='key', value_name='value'", itemsToDict)
	define.Filter("subelements", "obj, subelements, skip_missing=False", subelements)
	define.Filter("rekey_on_member", "data, key, duplicates='error'", rekeyOnMember)
}

func firstUndefined(v value.Value) error {
	items, _ := value.AsSlice(v)
	switch v := v.(type) {
	case value.Undefined:
		return v
	case *value.Dict:
		items = valuesOf(v)
	}
	for _, item := range items {
		if err := firstUndefined(item); err != nil {
			return err
		}
	}
	return nil
}

func valuesOf(d *value.Dict) []value.Value {
	values := make([]value.Value, 0, d.Len())
	for _, v := range d.All() {
		values = append(values, v)
	}
	return values
}

func combine(a *define.Args) (value.Value, error) {
	if a.Keywords.Len() > 0 {
		return nil, errors.New("'recursive' and 'list_merge' are the only valid keyword arguments")
	}
	dicts := flatten(a, nil, a.Rest, 1, true)
	if err := firstUndefined(value.Tuple(dicts)); err != nil || len(dicts) == 0 {
		return &value.Dict{}, err
	}
	result := dicts[len(dicts)-1]
	for _, lower := range slices.Backward(dicts[:len(dicts)-1]) {
		var err error
		if result, err = define.Merge(lower, result, a.Bool("recursive"), a.Text("list_merge")); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func dictToItems(a *define.Args) (value.Value, error) {
	d, ok := a.Value("mydict").(*value.Dict)
	if !ok {
		return nil, errors.New("dict2items requires a dictionary, got " + define.Class(a.Value("mydict")) + " instead.")
	}
	return mapItems(d.Keys(), func(key value.Value) value.Value {
		return value.NewDict(a.Value("key_name"), key, a.Value("value_name"), d.At(key))
	}), nil
}

func itemsToDict(a *define.Args) (value.Value, error) {
	items, ok := value.AsSlice(a.Value("mylist"))
	if !ok {
		return nil, errors.New("items2dict requires a list, got " + define.Class(a.Value("mylist")) + " instead.")
	}
	out := &value.Dict{}
	for _, item := range items {
		d, isDict := item.(*value.Dict)
		key, hasKey := d.Get(a.Value("key_name"))
		v, hasValue := d.Get(a.Value("value_name"))
		if isDict && (!hasKey || !hasValue) {
			return nil, errors.New("items2dict requires each dictionary in the list to contain the keys '" +
				a.Text("key_name") + "' and '" + a.Text("value_name") + "', got " + a.Text("mylist") + " instead.")
		}
		if !isDict || !value.Hashable(key) {
			a.Fail(firstUndefined(item))
			return nil, errors.New("items2dict requires a list of dictionaries, got " + a.Text("mylist") + " instead.")
		}
		out.Set(key, v)
	}
	return out, nil
}

// members returns the items of a list or the values of a dict.
func members(v value.Value) ([]value.Value, bool) {
	if d, ok := v.(*value.Dict); ok {
		return valuesOf(d), true
	}
	return value.AsSlice(v)
}

func subelements(a *define.Args) (value.Value, error) {
	elements, ok := members(a.Value("obj"))
	if !ok {
		return nil, errors.New("obj must be a list of dicts or a nested dict")
	}
	path, ok := value.AsSlice(a.Value("subelements"))
	if dotted, isText := a.Value("subelements").(string); isText {
		path = value.Strings(strings.Split(dotted, ".")).Items
	} else if !ok || len(path) == 0 {
		return nil, errors.New("subelements must be a list or a string")
	}
	out := value.NewList()
	for _, element := range elements {
		items, err := listAt(element, path, a.Bool("skip_missing"))
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			out.Items = append(out.Items, value.Tuple{element, item})
		}
	}
	return out, nil
}

func listAt(v value.Value, path []value.Value, skipMissing bool) ([]value.Value, error) {
	for _, key := range path {
		d, isDict := v.(*value.Dict)
		switch {
		case !isDict:
			return nil, errors.New("the key " + value.Str(key) + " should point to a dictionary, got '" + value.Str(v) + "'")
		case !d.Has(key) && skipMissing:
			return nil, nil
		case !d.Has(key):
			return nil, errors.New("could not find " + value.Repr(key) + " key in iterated item " + value.Repr(v))
		}
		v = d.At(key)
	}
	list, ok := v.(*value.List)
	if !ok {
		return nil, errors.New("the key " + value.Repr(path[len(path)-1]) + " should point to a list, got " + value.Repr(v))
	}
	return list.Items, nil
}

func rekeyOnMember(a *define.Args) (value.Value, error) {
	duplicates := a.Text("duplicates")
	if duplicates != "error" && duplicates != "overwrite" {
		return nil, errors.New("duplicates parameter to rekey_on_member has unknown value: " + duplicates)
	}
	items, ok := members(a.Value("data"))
	if !ok {
		return nil, errors.New("Type is not a valid list, set, or dict")
	}
	out := &value.Dict{}
	for _, item := range items {
		d, isDict := item.(*value.Dict)
		key, found := d.Get(a.Value("key"))
		switch {
		case !isDict:
			return nil, errors.New("List item is not a valid dict")
		case !found:
			return nil, errors.New("Key " + a.Text("key") + " was not found")
		case out.Has(key) && duplicates == "error":
			return nil, errors.New("Key " + value.Str(key) + " is not unique, cannot correctly turn into dict")
		}
		a.Fail(define.Unhashable(key))
		out.Set(key, item)
	}
	return out, nil
}
