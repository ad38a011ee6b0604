package shlex

import (
	"errors"
	"slices"
	"testing"
)

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		text                string
		words, withComments []string
	}{
		{"", nil, nil},
		{" a \t b\r\n", []string{"a", "b"}, []string{"a", "b"}},
		{"a\"b c\"d '' \"\"", []string{"ab cd", "", ""}, []string{"ab cd", "", ""}},
		{"a\\ b \\$x \"\\$x \\\" \\\\\" '\\'", []string{"a b", "$x", "\\$x \" \\", "\\"}, []string{"a b", "$x", "\\$x \" \\", "\\"}},
		{"a\\\nb", []string{"a\nb"}, []string{"a\nb"}},
		{"a#b c # d\ne", []string{"a#b", "c", "#", "d", "e"}, []string{"a", "e"}},
		{"\"#\" é;|x", []string{"#", "é;|x"}, []string{"#", "é;|x"}},
	} {
		if got, err := Split(c.text); err != nil || !slices.Equal(got, c.words) {
			t.Errorf("Split(%q) = %q, %v", c.text, got, err)
		}
		if got, err := SplitComments(c.text); err != nil || !slices.Equal(got, c.withComments) {
			t.Errorf("SplitComments(%q) = %q, %v", c.text, got, err)
		}
		if got, err := Split(Join(c.words)); err != nil || !slices.Equal(got, c.words) {
			t.Errorf("Split(Join(%q)) = %q, %v", c.words, got, err)
		}
	}
}

func TestSplitErrors(t *testing.T) {
	for text, want := range map[string]error{`a "b`: ErrOpenQuote, `'a\`: ErrOpenQuote, `a\`: ErrOpenEscape, `"a\`: ErrOpenEscape} {
		if _, err := Split(text); !errors.Is(err, want) {
			t.Errorf("Split(%q) gives %v, want %v", text, err, want)
		}
	}
}

func TestQuote(t *testing.T) {
	for word, want := range map[string]string{
		"":               "''",
		"a-b/c=1,@%+:._": "a-b/c=1,@%+:._",
		"it's":           "'it'\"'\"'s'",
		"é":              "'é'",
		"~":              "'~'",
		"a b":            "'a b'",
	} {
		if got := Quote(word); got != want {
			t.Errorf("Quote(%q) = %s, want %s", word, got, want)
		}
	}
}
