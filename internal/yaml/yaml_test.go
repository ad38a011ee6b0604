package yaml

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

func TestLoad(t *testing.T) {
	for source, want := range map[string]string{
		`[NaN, -Infinity]`: "[nan, -inf]",
		"":                 "None",
		"[yes, No, ON, y, n, ~, '', 'yes', !!str 1]":                 "[True, False, True, 'y', 'n', None, '', 'yes', '1']",
		"[0644, 0o644, 089, 0x1F, 0b11, 1_000, 22:22, 80:80, -1:30]": "[420, '0o644', '089', 31, 3, 1000, 1342, '80:80', -90]",
		"[1.10, 1e3, 1.0e+3, .5, -.5, -.inf, 1:30.5, 1.2.3]":         "[1.1, '1e3', 1000.0, 0.5, '-.5', -inf, 90.5, '1.2.3']",
		"99999999999999999999":                                       "99999999999999999999",
		"[2001-12-14, 2001-1-4, 2001-12-14 21:59:43.1Z]":             "[datetime.date(2001, 12, 14), '2001-1-4', datetime.datetime(2001, 12, 14, 21, 59, 43, 100000, tzinfo=datetime.timezone.utc)]",
		"{b: 1, a: 2, b: 3, 1: x, no: z}":                            "{'b': 3, 'a': 2, 1: 'x', False: 'z'}",
		"[&a {x: 1, y: 1}, &b {y: 2, z: 2}, {x: 0, <<: [*a, *b]}]":   "[{'x': 1, 'y': 1}, {'y': 2, 'z': 2}, {'y': 1, 'z': 2, 'x': 0}]",
		"{'<<': 1}":                                         "{'<<': 1}",
		`[http://h/?q=1, "a\/b", 'a\/b']`:                   `['http://h/?q=1', 'a/b', 'a\\/b']`,
		"%YAML 1.2\n---\na: !\n":                            "{'a': ''}",
		"\ufeffa: |\r\n  x\r\n  y\r\n":                      `{'a': 'x\ny\n'}`,
		"[!!binary aGk=, !!omap [{a: 1}]]":                  "[b'hi', [('a', 1)]]",
		"{\n\t\"a\": [1e3, \"\\ud83d\\ude00\", 1.0, null]}": "{'a': [1000.0, '😀', 1.0, None]}",
	} {
		if got, err := Load([]byte(source), "f.yml", 0); err != nil || value.Repr(got) != want {
			t.Errorf("%q gives %s, %v; want %s", source, value.Repr(got), err, want)
		}
	}
}

func TestTextWithoutAFileIsNeverJSON(t *testing.T) {
	if got, err := Load([]byte("[1e3]"), "", 0); err != nil || value.Repr(got) != "['1e3']" {
		t.Errorf("got %s, %v", value.Repr(got), err)
	}
}

func TestLoadAll(t *testing.T) {
	if got, err := LoadAll([]byte("a\n---\n---\n1\n"), "", 0); err != nil || value.Repr(value.Tuple(got)) != "('a', None, 1)" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestMarksAndPositions(t *testing.T) {
	const marks = value.Trusted | value.Secret
	for _, source := range []string{
		"plain: &x a\nunsafe: !unsafe [*x]\nvault: !vault |\n  text",
		`{"plain": "a",` + "\n" + `"unsafe": [{"__ansible_unsafe": "a"}],` + "\n" + `"vault": {"__ansible_vault": "text"}}`,
	} {
		loaded, err := Load([]byte(source), "f", marks)
		if err != nil {
			t.Fatal(err)
		}
		d := loaded.(*value.Dict)
		unsafe, _ := value.AsSlice(d.At("unsafe"))
		vaulted := d.At("vault").(Vaulted)
		if d.At("plain") != (value.Text{S: "a", Marks: marks}) || unsafe[0] != (value.Text{S: "a", Marks: value.Secret}) {
			t.Errorf("%s: marks are %#v and %#v", source, d.At("plain"), unsafe[0])
		}
		if got := fmt.Sprintf("%s %s %s %s", d.Pos(), d.KeyPos("unsafe"), vaulted.Pos, vaulted.Ciphertext); got != "f:1 f:2 f:3 text" {
			t.Errorf("%s: got %s", source, got)
		}
	}
}

func TestErrors(t *testing.T) {
	bomb, chain := "a0: &a0 [x, x]\n", "a0: &a0 x\n"
	for i := 1; i < 600; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%[3]d]\n", i, i, i-1)
		chain += fmt.Sprintf("a%d: &a%d [*a%d]\n", i, i, i-1)
	}
	for _, c := range []struct{ source, place, cause string }{
		{"a:\n  b: 1\n  c: 2\n  d: 3\n e: 4\nf: 5\n", "f:5:", "did not find expected key"},
		{"a: 1\nb: 'x\nc: 2\n", "f:2:", "unexpected end of stream"},
		{"a:\n\tb: 1\n", "f:2:", "not tabs"},
		{"a: 1\nb: {{ x }}\n", "f:2:", "needs quotes"},
		{"a: 1\nb: {{ x }}/y\n", "f:2:", "needs quotes"},
		{"a: 1\nb: *x\n", "f:2:", "unknown anchor"},
		{"a: 1\nb: caf\xe9\n", "f:2:", "UTF-8"},
		{"a: !other x", "f:1:", "'!other'"},
		{"a: 2001-02-30", "f:1:", "not a valid timestamp"},
		{"a: {<<: 1}", "f:1:", "merging"},
		{"a\n---\nb", "f:2:", "single document"},
		{"&a [*a]", "f:1:", "holds it"},
		{bomb, "f:", "aliases expand"},
		{chain, "f:", "nested"},
		{strings.Repeat("[", 600) + strings.Repeat("]", 600), "f:1:", "nested"},
		{strings.Repeat("- ", 600), "f:1:", "nested"},
	} {
		_, err := Load([]byte(c.source), "f", 0)
		if err == nil || !strings.HasPrefix(err.Error(), c.place) || !strings.Contains(err.Error(), c.cause) || diag.ExitStatus(err) != diag.ExitParse {
			t.Errorf("%.40q gives %v; want %s %s", c.source, err, c.place, c.cause)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, seed := range []string{"a: &x [1, 2:30, 2001-12-14]\nb: {<<: {c: *x}}", `{"a": [1e3]}`, "- !unsafe |\n  x\n- [a?b, ! ]", "!!set {a}"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := Load(data, "f", value.Trusted); err != nil && diag.ExitStatus(err) != diag.ExitParse {
			t.Errorf("an error without a place: %v", err)
		}
	})
}
