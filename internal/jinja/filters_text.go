package jinja

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/sdk/value"
)

func markup(s string) value.Text { return value.Text{S: s, Marks: py.Markup} }

// edited returns s as Markup if the filter's subject was.
func edited(a *py.Args, s string) value.Value {
	if py.IsMarkup(a.Values[0]) {
		return markup(s)
	}
	return s
}

func rewriter(rewrite func(string) string) *builtin {
	return pure("s", func(a *py.Args) (value.Value, error) { return edited(a, rewrite(a.Str(0))), nil })
}

func title(a *py.Args) (value.Value, error) {
	inWord := func(c rune) bool { return !py.IsSpace(c) && !strings.ContainsRune("-({[<", c) }
	return py.MapWords(a.Str(0), inWord, func(word string) string {
		n := py.Offset(word, 1)
		return py.Upper(word[:n]) + py.Lower(word[n:])
	}), nil
}

func trim(a *py.Args) (value.Value, error) {
	return edited(a, strings.TrimFunc(a.Str(0), py.StripSet(a, 1))), nil
}

func center(a *py.Args) (value.Value, error) {
	s, err := py.Center(a.Str(0), a.Int(1), " ")
	return edited(a, s), err
}

func replace(a *py.Args) (value.Value, error) {
	count := -1
	if a.Values[3] != nil {
		count = a.Int(3)
	}
	return py.Replace(a.Str(0), a.Str(1), a.Str(2), count)
}

func format(a *py.Args) (value.Value, error) {
	var operand value.Value = value.Tuple(a.Rest)
	if a.Keywords.Len() > 0 {
		if len(a.Rest) > 0 {
			return nil, errors.New("can't handle positional and keyword arguments at the same time")
		}
		operand = a.Keywords
	}
	return py.Binary("%", edited(a, a.Str(0)), operand)
}

func indent(a *py.Args) (value.Value, error) {
	prefix, ok := value.AsString(a.Values[1])
	if !ok {
		var err error
		if prefix, err = py.Repeat(" ", a.Int(1)); err != nil {
			return nil, err
		}
	}
	lines := py.SplitLines(a.String(0)+"\n", false)
	if len(prefix) > py.MaxText/len(lines) {
		return nil, py.ErrTextTooLong
	}
	first, blank := a.Bool(2), a.Bool(3)
	for i, line := range lines {
		if i == 0 && first || i > 0 && (blank || line != "") {
			lines[i] = prefix + line
		}
	}
	return edited(a, strings.Join(lines, "\n")), nil
}

func truncate(a *py.Args) (value.Value, error) {
	size, err := py.Len(a.Values[0])
	limit, end, leeway := a.Int(1), a.String(3), 5
	if a.Values[4] != nil {
		leeway = a.Int(4)
	}
	endSize, _ := py.Len(end)
	switch {
	case limit < endSize:
		return nil, fmt.Errorf("expected length >= %d, got %d", endSize, limit)
	case leeway < 0:
		return nil, fmt.Errorf("expected leeway >= 0, got %d", leeway)
	case size-leeway <= limit:
		return a.Values[0], err
	}
	s := a.String(0)
	s = s[:py.Offset(s, limit-endSize)]
	if space := strings.LastIndexByte(s, ' '); space >= 0 && !a.Bool(2) {
		s = s[:space]
	}
	return edited(a, s+end), nil
}

var wordPattern = regexp.MustCompile(`[\pL\pN_]+`)

func wordCount(a *py.Args) (value.Value, error) {
	return int64(len(wordPattern.FindAllStringIndex(a.Str(0), -1))), nil
}
