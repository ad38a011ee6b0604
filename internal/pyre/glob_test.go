package pyre

import "testing"

func TestFnmatch(t *testing.T) {
	for _, c := range []struct {
		name, pattern string
		want          bool
	}{
		{"a/b.log", "*.log", true}, {"a.logs", "*.log", false}, {"line\nbreak", "*", true}, {"é", "?", true},
		{"b", "[a-c]", true}, {"b", "[!a-c]", false}, {"]", "[]]", true}, {"^", "[^a]", true}, {"b", "[^a]", false},
		{"[a", "[a", true}, {`a\b`, `a\b`, true}, {"m", "[z-a]", false}, {"A", "a", false},
	} {
		if got := Fnmatch(c.name, c.pattern); got != c.want {
			t.Errorf("Fnmatch(%q, %q) = %v", c.name, c.pattern, got)
		}
	}
}
