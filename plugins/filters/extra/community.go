package extra

import (
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/plugins/filters/internal/jmespath"
	"github.com/wasible/wasible/sdk/value"
)

func registerCommunity() {
	define.Filter("json_query", "data, expr", jsonQuery)
	define.Filter("lists_mergeby", "*, recursive=False, list_merge='replace'", listsMergeBy)
	define.Filter("dict_kv", "value, key", func(a *define.Args) (value.Value, error) {
		return value.NewDict(a.Value("key"), a.Value("value")), define.Unhashable(a.Value("key"))
	})
	define.Filter("dict", "sequence", toDict)
	define.Filter("groupby_as_dict", "sequence, attribute", groupByAsDict)
	define.Filter("counter", "sequence", counter)
	define.Filter("version_sort", "value, reverse=False", versionSort)
	define.Filter("random_mac", "value, seed=None", randomMAC)
	define.Filter("crc32", "value", func(a *define.Args) (value.Value, error) {
		return strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(a.String("value")))), 16), nil
	})
}

func jsonQuery(a *define.Args) (value.Value, error) {
	result, err := jmespath.Search(a.String("expr"), a.Value("data"))
	if err != nil {
		return nil, fmt.Errorf("JMESPathError in json_query filter plugin:\n%w", err)
	}
	return result, nil
}

func sequence(a *define.Args, v value.Value) []value.Value {
	items, ok := value.AsSlice(v)
	if !ok {
		a.Fail(errors.New("community.general." + a.Name + " needs a list, but " + value.Str(v) + " is " + define.Class(v)))
	}
	return items
}

func sortBy(a *define.Args, items []value.Value, direction int, key func(value.Value) value.Value) *value.List {
	return value.NewList(slices.SortedStableFunc(slices.Values(items), func(x, y value.Value) int {
		order, err := value.Compare(key(x), key(y))
		a.Fail(err)
		return direction * order
	})...)
}

func listsMergeBy(a *define.Args) (value.Value, error) {
	index, ok := a.Rest[len(a.Rest)-1].(string)
	if !ok || len(a.Rest) < 2 {
		return nil, errors.New("First argument after the lists for community.general.lists_mergeby must be string.")
	}
	var lists [][]value.Value
	for _, term := range a.Rest[:len(a.Rest)-1] {
		items := sequence(a, term)
		if slices.ContainsFunc(items, func(item value.Value) bool { return value.TypeName(item) != "list" }) {
			items = []value.Value{term}
		}
		for _, list := range items {
			lists = append(lists, sequence(a, list))
		}
	}
	var merged []value.Value
	for i, list := range slices.Backward(lists) {
		if i == len(lists)-1 {
			merged = list
		} else {
			merged = mergeBy(a, slices.Concat(list, merged), index)
		}
	}
	return value.NewList(merged...), nil
}

func mergeBy(a *define.Args, items []value.Value, index string) (merged []value.Value) {
	groups := &value.Dict{}
	for _, item := range items {
		d, ok := item.(*value.Dict)
		if !ok {
			a.Fail(errors.New("Elements of list arguments for lists_mergeby must be dictionaries. " + value.Str(item) + " is " + define.Class(item)))
		}
		key, ok := d.Get(index)
		if !ok {
			continue
		}
		a.Fail(define.Unhashable(key))
		if earlier, seen := groups.Get(key); seen {
			var err error
			d, err = define.Merge(earlier, d, a.Bool("recursive"), a.Text("list_merge"))
			a.Fail(err)
		}
		groups.Set(key, d)
	}
	for _, key := range sortBy(a, groups.Keys(), 1, func(key value.Value) value.Value { return key }).Items {
		merged = append(merged, groups.At(key))
	}
	return merged
}

func toDict(a *define.Args) (value.Value, error) {
	if d, ok := a.Value("sequence").(*value.Dict); ok {
		return d, nil
	}
	out := &value.Dict{}
	for i, item := range a.Items("sequence") {
		pair, err := define.Items(item)
		if err != nil || len(pair) != 2 {
			return nil, fmt.Errorf("dictionary update sequence element #%d has length %d; 2 is required", i, len(pair))
		}
		a.Fail(define.Unhashable(pair[0]))
		out.Set(pair[0], pair[1])
	}
	return out, nil
}

func groupByAsDict(a *define.Args) (value.Value, error) {
	out := &value.Dict{}
	for i, item := range sequence(a, a.Value("sequence")) {
		d, _ := item.(*value.Dict)
		key, ok := d.Get(a.Value("attribute"))
		if !ok {
			return nil, fmt.Errorf("Attribute not contained in element #%d of sequence", i)
		}
		if out.Has(key) {
			return nil, errors.New("Multiple sequence entries have attribute value " + value.Repr(key))
		}
		a.Fail(define.Unhashable(key))
		out.Set(key, item)
	}
	return out, nil
}

func counter(a *define.Args) (value.Value, error) {
	if _, isText := a.Value("sequence").(string); !isText {
		sequence(a, a.Value("sequence"))
	}
	counts := &value.Dict{}
	for _, item := range a.Items("sequence") {
		a.Fail(define.Unhashable(item))
		n, _ := counts.At(item).(int64)
		counts.Set(item, n+1)
	}
	return counts, nil
}

func versionSort(a *define.Args) (value.Value, error) {
	direction := 1
	if a.Bool("reverse") {
		direction = -1
	}
	return sortBy(a, a.Items("value"), direction, func(item value.Value) value.Value { return define.LooseVersion(value.Str(item)) }), nil
}

func randomMAC(a *define.Args) (value.Value, error) {
	mac := strings.ToLower(a.String("value"))
	if define.Groups(`[\da-f]{2}(:[\da-f]{2}){0,4}\Z`, mac) == nil {
		return nil, errors.New("Invalid value (" + mac + ") for random_mac: it must be 1 to 5 hexadecimal bytes with colons between")
	}
	source, err := define.Random(a.Value("seed"))
	if err != nil {
		return nil, err
	}
	const smallest, limit = 1 << 36, 1 << 40 // the numbers of ten digits
	for digits := strconv.FormatInt(int64(smallest+source.Index(limit-smallest)), 16); strings.Count(mac, ":") < 5; digits = digits[2:] {
		mac += ":" + digits[:2]
	}
	return mac, nil
}
