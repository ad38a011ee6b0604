package pyre

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

// The results and error messages are those of Python 3.11.
func TestSub(t *testing.T) {
	for _, c := range []struct {
		pattern                 string
		flags                   Flags
		replacement, text, want string
	}{
		{`(?P<k>\w+)=(\d+)?`, 0, `\2:\g<k>`, `a=1 é= c=3`, `1:a :é 3:c`},
		{`x*`, 0, `-`, `abxd`, `-a-b--d-`},
		{`|a`, 0, `-`, `a`, `---`},
		{`^|$`, Multiline, `#`, "a\nb\n", "#a#\n#b#\n#"},
		{`$`, 0, `#`, "a\n", "a#\n#"},
		{`a\Z`, 0, `#`, "a\n", "a\n"},
		{`(?<=é)b(?!c)`, 0, `#`, `ébc éb`, `ébc é#`},
		{`(?<!a|b)c`, 0, `#`, `ac cc`, `ac ##`},
		{`(a|ab)(c|bcd)(d*)`, 0, `\3-\2-\1`, `abcd`, `-bcd-a`},
		{`(a*)*b`, 0, `[\1]`, `aab`, `[]`},
		{`(?:(a)|b)+`, 0, `[\1]`, `ab`, `[a]`},
		{`(?:ab){2,3}?`, 0, `#`, `abababab`, `##`},
		{`a{,2}b{`, 0, `#`, `aaab{`, `a#`},
		{`a*+a`, 0, `#`, `aaa`, `aaa`},
		{`(?>a|ab)c`, 0, `#`, `abc ac`, `abc #`},
		{`(<)?\w(?(1)>|!)`, 0, `#`, `<a> b! <c!`, `# # <#`},
		{`(\w) \1`, IgnoreCase, `#`, `é É`, `#`},
		{`(?i)straße|[k-m]`, 0, `#`, `STRAßE K`, `# #`},
		{`a(?i:b)c`, 0, `#`, `aBc ABC`, `# ABC`},
		{`(?s)a.b`, 0, `#`, "a\nb", `#`},
		{`a.b`, 0, `#`, "a\nb", "a\nb"},
		{`\bé\b`, 0, `#`, `é aé`, `# aé`},
		{`\w`, ASCII, `#`, `aé`, `#é`},
		{"a b # c\n [ ]", Verbose, `#`, `ab `, `#`},
		{`[]\d-]|[^\W\d]`, 0, `#`, `]1-x.`, `####.`},
		{`\x41\u00e9\101\0`, 0, `#`, "AéA\u0000", `#`},
		{`a`, 0, `\n\\\.\101\g<0>`, `a`, "\n\\\\.Aa"},
		{`(a`, 0, ``, ``, `missing ), unterminated subpattern at position 0`},
		{`a)`, 0, ``, ``, `unbalanced parenthesis at position 1`},
		{`*`, 0, ``, ``, `nothing to repeat at position 0`},
		{`a**`, 0, ``, ``, `multiple repeat at position 2`},
		{`[a`, 0, ``, ``, `unterminated character set at position 0`},
		{`[z-a]`, 0, ``, ``, `bad character range z-a at position 1`},
		{`\q`, 0, ``, ``, `bad escape \q at position 0`},
		{`\1`, 0, ``, ``, `invalid group reference 1 at position 1`},
		{`(?<=a+)`, 0, ``, ``, `look-behind requires fixed-width pattern`},
		{`^(?i)Word`, 0, `#`, `wORD word`, `# word`},
		{`a(?i)b|c`, 0, `#`, `AB C`, `# #`},
		{`^a((?m)$)`, 0, `#`, "a\na", "#\n#"},
		{`a b(?x) c`, 0, `#`, `abc`, `#`},
		{`(?<n>a)`, 0, ``, ``, `unknown extension ?<n at position 1`},
		{`a`, 0, `\2`, ``, `invalid group reference 2 at position 1`},
		{`a`, 0, `\g<x>`, ``, `unknown group name 'x'`},
		{`a`, 0, `\d`, ``, `bad escape \d at position 0`},
		{"a\n(", 0, ``, ``, `missing ), unterminated subpattern at position 2 (line 2, column 1)`},
		{"a.", 0, "é", "\xffa\xfe\xe2\x82", "\xffé\xe2\x82"},
		{"^.", Bytes, "", "é", "\xa9"},
		{"\xa9", 0, "#", "é\xa9", "é#"},
	} {
		re, err := Compile(c.pattern, c.flags)
		var got string
		if err == nil {
			got, _, err = re.Sub(c.replacement, c.text, 0)
		}
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("sub(%q, %q, %q) = %q, want %q", c.pattern, c.replacement, c.text, got, c.want)
		}
	}
}

func mustCompile(t *testing.T, pattern string) *Regexp {
	t.Helper()
	re, err := Compile(pattern, 0)
	if err != nil {
		t.Fatal(err)
	}
	return re
}

func TestWaysToMatch(t *testing.T) {
	re := mustCompile(t, "b|bc")
	if m, _ := re.Match("ab"); m != nil {
		t.Error("Match found one past the start")
	}
	if m, _ := re.Search("ébc"); m.Start() != 2 || m.Group(0) != "b" {
		t.Errorf("Search gave %q at %d", m.Group(0), m.Start())
	}
	if m, _ := re.FullMatch("bc"); m == nil {
		t.Error("FullMatch did not try the longer branch")
	}
	if got, _ := mustCompile(t, "(,)| ").Split("a,b c d", 2); !slices.Equal(got, []string{"a", ",", "b", "", "c d"}) {
		t.Errorf("Split gave %q", got)
	}
	if got := Escape("a.b-é _/"); got != "a\\.b\\-é\\ _/" {
		t.Errorf("Escape gave %q", got)
	}
}

func TestLimits(t *testing.T) {
	hurried := *mustCompile(t, "(a+)+b")
	hurried.limit = 0
	if _, err := hurried.Search(strings.Repeat("a", 100)); !errors.Is(err, ErrLimit) {
		t.Errorf("endless backtracking gave %v", err)
	}
	if _, err := mustCompile(t, "(?:){2000000000}").Search(""); !errors.Is(err, ErrLimit) {
		t.Errorf("an endless loop gave %v", err)
	}
	if _, err := Compile(strings.Repeat("(", 100000), 0); err == nil || !strings.Contains(err.Error(), "nested") {
		t.Errorf("deep nesting gave %v", err)
	}
	if m, err := mustCompile(t, "(.|\n)*").FullMatch(strings.Repeat("line\n", 100000)); m == nil {
		t.Errorf("a long file gave %v", err)
	}
}
