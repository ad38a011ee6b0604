package playbook

import (
	"testing"

	"github.com/wasible/wasible/sdk/value"
)

func TestParseKV(t *testing.T) {
	for _, c := range []struct {
		text    string
		command bool
		want    string
	}{
		{`a=1 b="two words" c='x=y'`, false, `{'a': '1', 'b': 'two words', 'c': 'x=y'}`},
		{`msg={{ w | replace(' ', '=') }} loose`, false, `{'msg': "{{ w | replace(' ', '=') }}", '_raw_params': 'loose'}`},
		{`a="x\ty" b\=c`, false, `{'a': 'x\ty', '_raw_params': 'b=c'}`},
		{`echo a=b  "c  d" chdir=/tmp`, true, `{'chdir': '/tmp', '_raw_params': 'echo a=b  "c  d"'}`},
		{"if x; then\n  y\n\nfi\n", true, `{'_raw_params': 'if x; then\n  y\n\nfi\n'}`},
		{"one \\\n  two", true, `{'_raw_params': 'one  two'}`},
	} {
		got, err := parseKV(c.text, c.command)
		if err != nil || value.Repr(got) != c.want {
			t.Errorf("parseKV(%q) = %s, %v; want %s", c.text, value.Repr(got), err, c.want)
		}
	}
	for _, text := range []string{`a="b`, `a={{ b`} {
		if _, err := ParseKV(text); err == nil {
			t.Errorf("ParseKV(%q) accepted unbalanced text", text)
		}
	}
}

func FuzzParseKV(f *testing.F) {
	f.Add(`a="b c" {{ d }} \` + "\n e")
	f.Fuzz(func(t *testing.T, text string) {
		if options, err := parseKV(text, true); (options == nil) == (err == nil) {
			t.Errorf("parseKV(%q) = %v, %v", text, options, err)
		}
	})
}
