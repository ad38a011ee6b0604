package jinja

import (
	"errors"
	"regexp"
	"strings"

	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/sdk/value"
)

// filters are Jinja's own, less random and unique, which Ansible replaces with
// plugins, and those of Ansible that see what a plugin cannot.
var filters map[string]*builtin

var defaultFilter = def("value, default_value='', boolean=False", func(r *renderer, a *py.Args) (value.Value, error) {
	if r.takesDefault(a.Values[0]) || a.Bool(2) && !a.Bool(0) {
		return a.Values[1], nil
	}
	return a.Values[0], nil
})

// The table is filled here because map reads it.
func init() {
	filters = map[string]*builtin{
		"default": defaultFilter,
		"attr":    pure("obj, name", attribute),

		"abs":            pure("x, /", func(a *py.Args) (value.Value, error) { return py.Abs(a.Values[0]) }),
		"int":            pure("value, default=0, base=10", toInt),
		"float":          pure("value, default=0.0", toFloat),
		"round":          pure("value, precision=0, method='common'", round),
		"filesizeformat": pure("value, binary=False", fileSize),

		"string":     pure("s", func(a *py.Args) (value.Value, error) { return a.Str(0), nil }),
		"lower":      rewriter(py.Lower),
		"upper":      rewriter(py.Upper),
		"capitalize": rewriter(py.Capitalize),
		"title":      pure("s", title),
		"trim":       pure("value, chars=None", trim),
		"center":     pure("value, width=80", center),
		"replace":    pure("s, old, new, count=None", replace),
		"format":     pure("value, *args, **kwargs", format),
		"indent":     pure("s, width=4, first=False, blank=False", indent),
		"truncate":   pure("s, length=255, killwords=False, end='...', leeway=None", truncate),
		"wordcount":  pure("s", wordCount),
		"wordwrap":   def("s, width=79, break_long_words=True, wrapstring=None, break_on_hyphens=True", wordWrap),
		"pprint":     def("value", prettyPrint),

		"escape":      pure("s, /", func(a *py.Args) (value.Value, error) { return py.Escape(a.Values[0]) }),
		"forceescape": pure("value", func(a *py.Args) (value.Value, error) { return py.Escape(a.Str(0)) }),
		"safe":        pure("value", func(a *py.Args) (value.Value, error) { return markup(a.Str(0)), nil }),
		"striptags":   pure("value", stripTags),
		"tojson":      pure("value, indent=None", toJSON),
		"urlencode":   pure("value", urlEncode),
		"urlize":      pure("value, trim_url_limit=None, nofollow=False, target=None, rel=None, extra_schemes=()", urlize),
		"xmlattr":     pure("d, autospace=True", xmlAttributes),

		"length":   pure("obj, /", length),
		"list":     pure("value", toList),
		"items":    pure("value", items),
		"first":    pure("seq", func(a *py.Args) (value.Value, error) { return edge(a, 0, "first") }),
		"last":     pure("seq", func(a *py.Args) (value.Value, error) { return edge(a, -1, "last") }),
		"reverse":  pure("value", reverse),
		"join":     pure("value, d='', attribute=None", join),
		"sum":      pure("iterable, attribute=None, start=0", sum),
		"batch":    pure("value, linecount, fill_with=None", batch),
		"slice":    pure("value, slices, fill_with=None", sliceInto),
		"sort":     pure("value, reverse=False, case_sensitive=False, attribute=None", sortItems),
		"dictsort": pure("value, case_sensitive=False, by='key', reverse=False", dictSort),
		"groupby":  pure("value, attribute, default=None, case_sensitive=False", groupBy),
		"min":      extreme("<"),
		"max":      extreme(">"),

		"map":        def("value, *args, **kwargs", mapItems),
		"select":     selector(true, false),
		"reject":     selector(false, false),
		"selectattr": selector(true, true),
		"rejectattr": selector(false, true),

		"mandatory":  def("a, msg=None", mandatory),
		"extract":    pure("item, container, morekeys=None", extract),
		"type_debug": pure("o", typeDebug),
	}
	filters["d"], filters["e"], filters["count"] = filters["default"], filters["escape"], filters["length"]
}

func attribute(a *py.Args) (value.Value, error) {
	if v, found, err := py.Attr(a.Values[0], a.String(1)); found || err != nil {
		return v, err
	}
	return missingMember(a.Values[0], a.Values[1])
}

var undefinedPattern = regexp.MustCompile(`^'(\w+)' is undefined$| has no attribute '(.*)'$| has no element (.*)$`)

func mandatory(r *renderer, a *py.Args) (value.Value, error) {
	undefined, ok := py.AsUndefined(a.Values[0])
	if !ok {
		return a.Values[0], nil
	}
	if a.Values[1] != nil {
		return nil, errors.New(a.Str(1))
	}
	name := ""
	if m := undefinedPattern.FindStringSubmatch(undefined.Message); m != nil {
		name = "'" + strings.Join(m[1:], "") + "' "
	}
	for _, variable := range r.asked.list {
		if variable.value == undefined {
			name = "'" + variable.name + "' "
		}
	}
	return nil, errors.New("Mandatory variable " + name + " not defined.")
}

func extract(a *py.Args) (v value.Value, err error) {
	v, err = getItem(a.Values[1], a.Values[0])
	keys := a.Values[2:]
	if list, ok := keys[0].(*value.List); ok {
		keys = list.Items
	} else if keys[0] == nil {
		keys = nil
	}
	for _, key := range keys {
		if err == nil {
			v, err = getItem(v, key)
		}
	}
	return v, err
}

func typeDebug(a *py.Args) (value.Value, error) {
	switch v := a.Values[0].(type) {
	case value.Text:
		if py.IsMarkup(v) {
			return "Markup", nil
		}
		if isSealed(v) {
			return "AnsibleVaultEncryptedUnicode", nil
		}
		return "NativeJinjaText", nil
	case Func:
		return "method", nil
	}
	return value.TypeName(a.Values[0]), nil
}
