package define

import (
	"errors"
	"slices"

	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/sdk/value"
)

// Merge lays the dict high over the dict low, as the combine filter does. It
// changes neither.
func Merge(low, high value.Value, recursive bool, listMerge string) (*value.Dict, error) {
	if !slices.Contains([]string{"replace", "keep", "append", "prepend", "append_rp", "prepend_rp"}, listMerge) {
		return nil, errors.New("merge_hash: 'list_merge' argument can only be equal to " +
			"'replace', 'keep', 'append', 'prepend', 'append_rp' or 'prepend_rp'")
	}
	lowDict, lowOK := low.(*value.Dict)
	highDict, highOK := high.(*value.Dict)
	if !lowOK || !highOK {
		return nil, errors.New("failed to combine variables, expected dicts but got a '" + value.TypeName(low) +
			"' and a '" + value.TypeName(high) + "': \n" + describe(low) + "\n" + describe(high))
	}
	return mergeDicts(lowDict, highDict, recursive, listMerge), nil
}

func describe(v value.Value) string {
	if text, err := pyjson.Dumps(v, pyjson.Options{}); err == nil {
		return text
	}
	return value.Str(v)
}

func mergeDicts(low, high *value.Dict, recursive bool, listMerge string) *value.Dict {
	if value.Equal(low, high) {
		return high // so equal lists are not doubled, as in Ansible
	}
	out := low.Clone()
	for key, v := range high.All() {
		switch over := v.(type) {
		case *value.Dict:
			if under, ok := low.At(key).(*value.Dict); ok && recursive {
				v = mergeDicts(under, over, recursive, listMerge)
			}
		case *value.List:
			if under, ok := low.At(key).(*value.List); ok {
				v = value.NewList(mergeLists(under.Items, over.Items, listMerge)...)
			}
		}
		out.Set(key, v)
	}
	return out
}

func mergeLists(low, high []value.Value, how string) []value.Value {
	if how == "append_rp" || how == "prepend_rp" {
		low = slices.DeleteFunc(slices.Clone(low), func(item value.Value) bool {
			return slices.ContainsFunc(high, func(other value.Value) bool { return value.Equal(item, other) })
		})
	}
	switch how {
	case "keep":
		return low
	case "append", "append_rp":
		return slices.Concat(low, high)
	case "prepend", "prepend_rp":
		return slices.Concat(high, low)
	}
	return high
}
