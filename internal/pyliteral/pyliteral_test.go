package pyliteral

import (
	"strings"
	"testing"

	"github.com/wasible/wasible/sdk/value"
)

func TestEval(t *testing.T) {
	for src, want := range map[string]string{
		" 1 ":                          "1",
		"-0x1F":                        "-31",
		"1_000, 0o17, 0b11, 00":        "(1000, 15, 3, 0)",
		"-9223372036854775809":         "-9223372036854775809",
		"[1., .5, 1e3, -1E-2, 01.5]":   "[1.0, 0.5, 1000.0, -0.01, 1.5]",
		"[(1), (1,), (), None,]\n\n":   "[1, (1,), (), None]",
		"{'a': True, # why\n 2: {}}":   "{'a': True, 2: {}}",
		"{1, 2, 1}":                    "[1, 2]",
		`'a' "b" r'\n' u'\u00e9\d\41'`: `'ab\\né\\d!'`,
		`b'\xff\u'`:                    `b'\xff\\u'`,
		"'''a\n'b'''":                  `"a\n'b"`,
		"[1] # done":                   "[1]",
	} {
		if got, err := Eval(src); err != nil || value.Repr(got) != want {
			t.Errorf("Eval(%q) = %s, %v; want %s", src, value.Repr(got), err, want)
		}
	}
}

func TestEvalRefuses(t *testing.T) {
	for _, src := range []string{
		"", "a", "true", "0644", "1.2.3", "10.0.0.1", "1 + 1", "--1", "-True", "1__0", "1j", "[1", "[,]", "{1: 2, 3}",
		"{[]: 1}", "'a\nb'", "'a' b'b'", "f'a'", `'\x1'`, "[1]\n[2]", "[1] x", "\n 1", strings.Repeat("[", 1e5),
	} {
		if got, err := Eval(src); err == nil {
			t.Errorf("Eval(%.20q) = %s, want an error", src, value.Repr(got))
		}
	}
}

func TestDialect(t *testing.T) {
	if got, err := (Dialect{NoSets: true}).Eval("[{0}]"); err == nil {
		t.Errorf("read a set as %s", value.Repr(got))
	}
	got, err := Dialect{JSONNames: true}.Eval(`{"a": [true, false, null]}`)
	if want := "{'a': [True, False, None]}"; err != nil || value.Repr(got) != want {
		t.Errorf("got %s, %v; want %s", value.Repr(got), err, want)
	}
}
