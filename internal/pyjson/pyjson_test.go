package pyjson

import (
	"strings"
	"testing"
)

// The results and error messages are those of Python 3.11.
func TestLoadsAndDumps(t *testing.T) {
	for _, c := range []struct {
		text    string
		options Options
		want    string
	}{
		{`{"b":[1,2.0,1E2,null],"a":{}}`, Options{}, `{"b": [1, 2.0, 100.0, null], "a": {}}`},
		{`{"b":[true],"a":[]}`, Options{Indent: " ", SortKeys: true}, "{\n \"a\": [],\n \"b\": [\n  true\n ]\n}"},
		{`[1,{"a":2}]`, Options{Separators: &[2]string{",", ":"}}, `[1,{"a":2}]`},
		{`[1]`, Options{Multiline: true}, "[\n1\n]"},
		{`"é\ud83d\ude00\/\u007f\udcff"`, Options{}, `"\u00e9\ud83d\ude00/\u007f\udcff"`},
		{`"\u00e9\u0001\t"`, Options{Unicode: true}, `"é\u0001\t"`},
		{`[NaN, -Infinity, 123456789012345678901234567890]`, Options{}, `[NaN, -Infinity, 123456789012345678901234567890]`},
		{`NaN`, Options{NoNaN: true}, "Out of range float values are not JSON compliant"},
		{``, Options{}, "Expecting value: line 1 column 1 (char 0)"},
		{"[\"é\",\n]", Options{}, "Expecting value: line 2 column 1 (char 6)"},
		{`{'a': 1}`, Options{}, "Expecting property name enclosed in double quotes: line 1 column 2 (char 1)"},
		{`01`, Options{}, "Extra data: line 1 column 2 (char 1)"},
		{`"a`, Options{}, "Unterminated string starting at: line 1 column 1 (char 0)"},
		{strings.Repeat("[", 100000), Options{}, errTooDeep.Error()},
	} {
		v, err := Loads(c.text)
		var got string
		if err == nil {
			got, err = Dumps(v, c.options)
		}
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%.40s: got %s, want %s", c.text, got, c.want)
		}
	}
}
