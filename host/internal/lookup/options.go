package lookup

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// options reads a lookup's keyword arguments, and keeps the first error.
type options struct {
	lookup string
	given  *value.Dict
	err    error
}

func readOptions(lookup string, given *value.Dict) *options {
	return &options{lookup: lookup, given: given.Clone()}
}

func (o *options) has(name string) bool { return o.given.At(name) != nil }

func (o *options) invalid(name, kind string) {
	if o.err == nil {
		o.err = fmt.Errorf(`Invalid type for configuration option plugin_type: lookup plugin: %s setting: %s : `+
			`Invalid type provided for "%s": %s`, o.lookup, name, kind, value.Str(o.given.At(name)))
	}
}

func (o *options) text(name, fallback string) string {
	if !o.has(name) {
		return fallback
	}
	return value.Str(o.given.At(name))
}

// flag takes anything that is not a known word for true as false, as Ansible does.
func (o *options) flag(name string, fallback bool) bool {
	if !o.has(name) {
		return fallback
	}
	on, _ := value.AsBool(o.given.At(name))
	return on
}

func (o *options) integer(name string, fallback int64) int64 {
	if !o.has(name) {
		return fallback
	}
	text := strings.TrimSpace(o.text(name, ""))
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil && f == math.Trunc(f) && math.Abs(f) < 1<<53 {
		return int64(f)
	}
	o.invalid(name, "int")
	return fallback
}

// list also takes text with commas.
func (o *options) list(name string) []value.Value {
	v := o.given.At(name)
	if text, ok := v.(string); ok {
		var parts []value.Value
		for part := range strings.SplitSeq(text, ",") {
			parts = append(parts, strings.TrimSpace(part))
		}
		return parts
	}
	parts, ok := value.AsSlice(v)
	if !ok && v != nil {
		o.invalid(name, "list")
	}
	return parts
}

func (o *options) dict(name string) *value.Dict {
	d, ok, err := asDict(o.given.At(name))
	if err != nil {
		o.err = err
	} else if !ok && o.has(name) {
		o.invalid(name, "dictionary")
	}
	return d
}

// inlineOptions splits a term such as "key file=a.csv" into its bare text and its options.
func inlineOptions(term string) (bare string, inline *value.Dict, err error) {
	if inline, err = playbook.ParseKV(term); err != nil {
		return "", nil, err
	}
	if raw, ok := inline.Delete(playbook.RawParams); ok {
		bare = value.Str(raw)
	}
	return bare, inline, nil
}

func isMapping(v value.Value) bool { return value.TypeName(v) == "dict" }

func asDict(v value.Value) (d *value.Dict, ok bool, err error) {
	if lazy, isLazy := v.(value.Mapping); isLazy {
		d, err = value.Materialize(lazy)
		return d, true, err
	}
	d, ok = v.(*value.Dict)
	return d, ok, nil
}

// iterate gives a list's items, a dict's keys, or any other value alone.
func iterate(v value.Value) []value.Value {
	switch v := v.(type) {
	case *value.Dict:
		return v.Keys()
	case value.Mapping:
		return value.Strings(v.Keys()).Items
	}
	if items, ok := value.AsSlice(v); ok {
		return items
	}
	return []value.Value{v}
}

// eachText gathers what run gives for each term, all of which must be text.
func eachText(terms []value.Value, run func(term string) ([]value.Value, error)) ([]value.Value, error) {
	var out []value.Value
	for _, term := range terms {
		if undefined, ok := term.(value.Undefined); ok {
			return nil, undefined
		}
		text, ok := term.(string)
		if !ok {
			return nil, errors.New(`Invalid setting identifier, "` + value.Str(term) +
				`" is not a string, its a <class '` + value.TypeName(term) + `'>`)
		}
		found, err := run(text)
		if err != nil {
			return nil, err
		}
		out = append(out, found...)
	}
	return out, nil
}

// spread gives a list's items, nothing for None, or any other value alone.
func spread(v value.Value) []value.Value {
	if v == nil {
		return nil
	}
	return flattenOnce([]value.Value{v})
}
