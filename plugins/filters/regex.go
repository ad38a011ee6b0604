package filters

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

func registerRegex() {
	const flags = "ignorecase=False, multiline=False"
	define.Filter("regex_replace", "value='', pattern='', replacement='', "+flags+", count=0, mandatory_count=0", regexReplace)
	define.Filter("regex_findall", "value, regex, multiline=False, ignorecase=False", regexFindAll)
	define.Filter("regex_search", "value, regex, *, **", regexSearch)
	define.Filter("regex_escape", "string, re_type='python'", regexEscape)
	for _, how := range []string{"match", "search"} {
		define.Test(how, "value, pattern='', "+flags, func(a *define.Args) (value.Value, error) { return matches(a, how) })
	}
	define.Test("regex", "value='', pattern='', "+flags+", match_type='search'", func(a *define.Args) (value.Value, error) {
		return matches(a, a.String("match_type"))
	})
}

func compilePattern(pattern string, argument func(name string) value.Value) (*pyre.Regexp, error) {
	var flags pyre.Flags
	if value.Truthy(argument("ignorecase")) {
		flags |= pyre.IgnoreCase
	}
	if value.Truthy(argument("multiline")) {
		flags |= pyre.Multiline
	}
	return pyre.Compile(pattern, flags)
}

func matches(a *define.Args, how string) (value.Value, error) {
	re, err := compilePattern(a.String("pattern"), a.Value)
	if err != nil {
		return nil, err
	}
	find := re.Search
	switch how {
	case "search", "findall":
	case "match":
		find = re.Match
	case "fullmatch":
		find = re.FullMatch
	default:
		return nil, errors.New("match_type must be search, match or fullmatch, not " + value.Repr(how))
	}
	match, err := find(a.Text("value"))
	return match != nil, err
}

func regexReplace(a *define.Args) (value.Value, error) {
	re, err := compilePattern(a.String("pattern"), a.Value)
	if err != nil {
		return nil, err
	}
	result, n, err := re.Sub(a.String("replacement"), a.Text("value"), a.Int("count"))
	if err == nil && a.Bool("mandatory_count") && n != a.Int("mandatory_count") {
		return nil, errors.New("'" + a.Text("pattern") + "' should match " + a.Text("mandatory_count") +
			" times, but matches " + strconv.Itoa(n) + " times in '" + a.Text("value") + "'")
	}
	return result, err
}

func regexFindAll(a *define.Args) (value.Value, error) {
	re, err := compilePattern(a.String("regex"), a.Value)
	if err != nil {
		return nil, err
	}
	found, err := re.FindAll(a.Text("value"), 0)
	return mapItems(found, func(match *pyre.Match) value.Value {
		if re.NumGroups() <= 1 {
			return match.Group(re.NumGroups())
		}
		groups := make(value.Tuple, re.NumGroups())
		for i := range groups {
			groups[i] = match.Group(i + 1)
		}
		return groups
	}), err
}

func regexSearch(a *define.Args) (value.Value, error) {
	re, err := compilePattern(a.String("regex"), func(name string) value.Value { return a.Keywords.At(name) })
	if err != nil {
		return nil, err
	}
	var groups []int
	for _, reference := range a.Rest {
		parts := define.Groups(`\\g<(\S+)>|\\(\d+)`, value.Str(reference))
		if parts == nil {
			return nil, errors.New("Unknown argument")
		}
		group, err := strconv.Atoi(parts[2])
		if err != nil {
			group = re.GroupIndex(parts[1])
		}
		groups = append(groups, group)
	}
	match, err := re.Search(a.Text("value"))
	switch {
	case match == nil:
		return nil, err
	case len(groups) == 0:
		return match.Group(0), nil
	case slices.Min(groups) < 0 || slices.Max(groups) > re.NumGroups():
		return nil, errors.New("no such group")
	}
	return mapItems(groups, func(group int) value.Value {
		if !match.Matched(group) {
			return nil
		}
		return match.Group(group)
	}), nil
}

func regexEscape(a *define.Args) (value.Value, error) {
	text := a.Text("string")
	switch kind := a.Text("re_type"); kind {
	case "python":
		return pyre.Escape(text), nil
	case "posix_basic":
		for _, special := range `\].[^$*` {
			text = strings.ReplaceAll(text, string(special), `\`+string(special))
		}
		return text, nil
	case "posix_extended":
		return nil, errors.New("Regex type (" + kind + ") not yet implemented")
	default:
		return nil, errors.New("Invalid regex type (" + kind + ")")
	}
}
