package py

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"

	"github.com/wasible/wasible/sdk/value"
)

var stringMethods methods[string]

// The table is filled here because format reaches back to it through Attr.
func init() {
	stringMethods = methods[string]{
		"upper": mapping(Upper), "lower": mapping(Lower), "capitalize": mapping(Capitalize),
		"title": mapping(title), "swapcase": mapping(swapCase),
		"casefold": mapping(func(s string) string { return cases.Fold().String(s) }),

		"islower": mapping(IsLower), "isupper": mapping(IsUpper), "isascii": mapping(isASCII),
		"istitle":      mapping(func(s string) bool { return strings.ContainsFunc(s, isCased) && title(s) == s }),
		"isprintable":  mapping(func(s string) bool { return s == "" || consistsOf(s, unicode.IsPrint) }),
		"isidentifier": mapping(isIdentifier),
		"isalpha":      allOf(unicode.IsLetter), "isspace": allOf(IsSpace),
		"isdecimal": allOf(unicode.IsDigit), "isnumeric": allOf(unicode.IsNumber),
		"isdigit": allOf(func(c rune) bool {
			return unicode.IsDigit(c) || strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", c)
		}),
		"isalnum": allOf(func(c rune) bool { return unicode.IsLetter(c) || unicode.IsNumber(c) }),

		"strip": stripper(strings.TrimFunc), "lstrip": stripper(strings.TrimLeftFunc), "rstrip": stripper(strings.TrimRightFunc),
		"removeprefix": def("prefix, /", func(s string, a *Args) (Value, error) { return strings.TrimPrefix(s, a.String(0)), nil }),
		"removesuffix": def("suffix, /", func(s string, a *Args) (Value, error) { return strings.TrimSuffix(s, a.String(0)), nil }),

		"startswith": affixTest("startswith", strings.HasPrefix), "endswith": affixTest("endswith", strings.HasSuffix),
		"find": finder(strings.Index, false), "rfind": finder(strings.LastIndex, false),
		"index": finder(strings.Index, true), "rindex": finder(strings.LastIndex, true),
		"count": def("sub, start=None, end=None, /", countSubstring),

		"split": splitter(false), "rsplit": splitter(true),
		"partition": partitioner(false), "rpartition": partitioner(true),
		"splitlines": def("keepends=False", func(s string, a *Args) (Value, error) { return value.Strings(SplitLines(s, a.Int(0) != 0)), nil }),
		"join":       def("items, /", join),
		"replace": def("old, new, count=-1, /", func(s string, a *Args) (Value, error) {
			return Replace(s, a.String(0), a.String(1), a.Int(2))
		}),

		"center":     def("width, fill=' ', /", func(s string, a *Args) (Value, error) { return Center(s, a.Int(0), fillChar(a)) }),
		"ljust":      def("width, fill=' ', /", func(s string, a *Args) (Value, error) { return pad(s, a.Int(0), fillChar(a), '<') }),
		"rjust":      def("width, fill=' ', /", func(s string, a *Args) (Value, error) { return pad(s, a.Int(0), fillChar(a), '>') }),
		"zfill":      def("width, /", zeroFill),
		"expandtabs": def("tabsize=8", expandTabs),

		"format":     def("/, *args, **kwargs", func(s string, a *Args) (Value, error) { return Format(s, a.Rest, a.Keywords) }),
		"format_map": def("mapping, /", func(s string, a *Args) (Value, error) { return Format(s, nil, a.Values[0]) }),
		"encode":     def("encoding='utf-8', errors='strict'", encode),
		"maketrans":  def("x, y=None, z='', /", makeTranslation),
		"translate":  def("table, /", translate),
	}
}

func mapping[T any](f func(string) T) *method[string] {
	return def("", func(s string, _ *Args) (Value, error) { return f(s), nil })
}

func consistsOf(s string, want func(rune) bool) bool {
	return s != "" && strings.TrimLeftFunc(s, want) == ""
}

func allOf(want func(rune) bool) *method[string] {
	return mapping(func(s string) bool { return consistsOf(s, want) })
}

func isIdentifier(s string) bool {
	first, _ := utf8.DecodeRuneInString(s)
	return (first == '_' || unicode.IsLetter(first)) &&
		consistsOf(s, func(c rune) bool { return c == '_' || unicode.In(c, unicode.Letter, unicode.Digit, unicode.Mark) })
}

// StripSet is the test for the characters that argument i of a strip names.
func StripSet(a *Args, i int) func(rune) bool {
	if a.Values[i] == nil {
		return IsSpace
	}
	chars := a.String(i)
	return func(c rune) bool { return strings.ContainsRune(chars, c) }
}

func stripper(trim func(string, func(rune) bool) string) *method[string] {
	return def("chars=None, /", func(s string, a *Args) (Value, error) { return trim(s, StripSet(a, 0)), nil })
}

// window is the part of s between arguments 1 and 2, and the index at which it
// starts. Nothing can be found, not even "", in a window that does not exist.
func window(s string, a *Args) (part string, start int, exists bool) {
	if a.Given == 1 {
		return s, 0, true
	}
	n := utf8.RuneCountInString(s)
	r, err := sliceRange(n, [3]Value{a.Values[1], a.Values[2]})
	if asked, _ := AsInt(a.Values[1]); err != nil || asked > n || r.Start > r.Stop {
		a.Fail(err)
		return "", 0, false
	}
	return s[Offset(s, int(r.Start)):Offset(s, int(r.Stop))], int(r.Start), true
}

func affixTest(name string, has func(s, affix string) bool) *method[string] {
	return def("affix, start=None, end=None, /", func(s string, a *Args) (Value, error) {
		part, _, exists := window(s, a)
		choices, isTuple := a.Values[0].(value.Tuple)
		if !isTuple {
			choices = a.Values[:1]
		}
		for _, choice := range choices {
			affix, ok := value.AsString(choice)
			if !ok {
				return nil, blame(TypeErrorf("%s first arg must be str or a tuple of str, not %s", name, typeName(choice)), choice)
			}
			if exists && has(part, affix) {
				return true, nil
			}
		}
		return false, nil
	})
}

func finder(index func(s, sub string) int, required bool) *method[string] {
	return def("sub, start=None, end=None, /", func(s string, a *Args) (Value, error) {
		part, start, exists := window(s, a)
		if i := index(part, a.String(0)); exists && i >= 0 {
			return int64(start + utf8.RuneCountInString(part[:i])), nil
		}
		if required {
			return nil, errors.New("substring not found")
		}
		return int64(-1), nil
	})
}

func countSubstring(s string, a *Args) (Value, error) {
	sub := a.String(0)
	if part, _, exists := window(s, a); exists {
		return int64(strings.Count(part, sub)), nil
	}
	return int64(0), nil
}

var errEmptySeparator = errors.New("empty separator")

func reverseText(s string) string {
	chars := strings.Split(s, "")
	slices.Reverse(chars)
	return strings.Join(chars, "")
}

func splitter(fromRight bool) *method[string] {
	return def("sep=None, maxsplit=-1", func(s string, a *Args) (Value, error) {
		sep, isString := value.AsString(a.Values[0])
		switch {
		case !isString && a.Values[0] != nil:
			return nil, blame(TypeErrorf("must be str or None, not %s", typeName(a.Values[0])), a.Values[0])
		case isString && sep == "":
			return nil, errEmptySeparator
		case !fromRight:
			return value.Strings(split(s, sep, a.Int(1))), nil
		}
		parts := split(reverseText(s), reverseText(sep), a.Int(1))
		slices.Reverse(parts)
		for i, part := range parts {
			parts[i] = reverseText(part)
		}
		return value.Strings(parts), nil
	})
}

// split cuts at white space if sep is empty, and has no limit if that is negative.
func split(s, sep string, limit int) (parts []string) {
	if limit < 0 {
		limit = len(s)
	}
	if sep != "" {
		return strings.SplitN(s, sep, min(limit, strings.Count(s, sep))+1)
	}
	for s = strings.TrimLeftFunc(s, IsSpace); s != ""; s = strings.TrimLeftFunc(s, IsSpace) {
		end := strings.IndexFunc(s, IsSpace)
		if end < 0 || len(parts) == limit {
			end = len(s)
		}
		parts, s = append(parts, s[:end]), s[end:]
	}
	return parts
}

func partitioner(fromRight bool) *method[string] {
	return def("sep, /", func(s string, a *Args) (Value, error) {
		sep := a.String(0)
		i, missing := strings.Index(s, sep), value.Tuple{s, "", ""}
		if fromRight {
			i, missing = strings.LastIndex(s, sep), value.Tuple{"", "", s}
		}
		switch {
		case sep == "":
			return nil, errEmptySeparator
		case i < 0:
			return missing, nil
		}
		return value.Tuple{s[:i], sep, s[i+len(sep):]}, nil
	})
}

func join(sep string, a *Args) (Value, error) {
	items := a.Items(0)
	parts := make([]string, len(items))
	for i, item := range items {
		var ok bool
		if parts[i], ok = value.AsString(item); !ok {
			return nil, blame(TypeErrorf("sequence item %d: expected str instance, %s found", i, typeName(item)), item)
		}
	}
	return Join(parts, sep)
}

func fillChar(a *Args) string {
	fill := a.String(1)
	if utf8.RuneCountInString(fill) != 1 {
		a.Fail(TypeError("The fill character must be exactly one character long"))
	}
	return fill
}

func zeroFill(s string, a *Args) (Value, error) {
	sign := ""
	if strings.HasPrefix(s, "-") || strings.HasPrefix(s, "+") {
		sign, s = s[:1], s[1:]
	}
	s, err := pad(s, a.Int(0)-len(sign), "0", '>')
	return sign + s, err
}

func expandTabs(s string, a *Args) (Value, error) {
	size, column := max(0, a.Int(0)), 0
	if size > MaxText/(strings.Count(s, "\t")+1) {
		return nil, ErrTextTooLong
	}
	var out strings.Builder
	for char := range strings.SplitSeq(s, "") {
		column++
		switch {
		case char == "\t" && size > 0:
			char, column = strings.Repeat(" ", size-(column-1)%size), 0
		case char == "\t":
			char = ""
		case char == "\n" || char == "\r":
			column = 0
		}
		out.WriteString(char)
	}
	return out.String(), nil
}

func makeTranslation(_ string, a *Args) (Value, error) {
	table := value.NewDict()
	if a.Given == 1 {
		d, err := AsDict(a.Values[0])
		for key, v := range d.All() {
			if s, ok := key.(string); ok {
				if utf8.RuneCountInString(s) != 1 {
					return nil, errors.New("string keys in translate table must be of length 1")
				}
				key = int64([]rune(s)[0])
			}
			table.Set(key, v)
		}
		return table, err
	}
	from, to := []rune(a.String(0)), []rune(a.String(1))
	if len(from) != len(to) {
		return nil, errors.New("the first two maketrans arguments must have equal length")
	}
	for i, c := range from {
		table.Set(int64(c), int64(to[i]))
	}
	for _, c := range a.String(2) {
		table.Set(int64(c), nil)
	}
	return table, nil
}

func translate(s string, a *Args) (Value, error) {
	chars := strings.Split(s, "")
	for i, char := range chars {
		c, _ := utf8.DecodeRuneInString(char)
		v, found, err := Subscript(a.Values[0], int64(c))
		a.Fail(err)
		if !found {
			continue
		}
		var ok bool
		if code, isCode := AsInt(v); isCode {
			chars[i] = string(rune(code))
		} else if chars[i], ok = value.AsString(v); !ok && v != nil {
			return nil, TypeError("character mapping must return integer, None or str")
		}
	}
	return Join(chars, "")
}
