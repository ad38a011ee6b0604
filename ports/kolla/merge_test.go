package main

import (
	"testing"
)

func TestMergingINI(t *testing.T) {
	for _, c := range []struct {
		sources   []string
		pad, want string
	}{
		{[]string{"[a]\nx=1\nx = 2\ne=\n# c\n; d\nq=\"v w\"\nr=''\nk: v=1\nu=a:b # t\nm=1\n  2\n\n[b]\n[a]\nz=1\n", "[c]\nn=1\n[a]\nx=3\nx=\nZ=2\n"}, " ",
			"[a]\nx = 3\nx =\ne =\nq = v w\nr =\nk = v=1\nu = a:b # t\nm = 1\n    2\nz = 1\nZ = 2\n\n[b]\n\n[c]\nn = 1\n\n"},
		{[]string{"[a]\nx=1\ne=\nm=1\n 2\n"}, "", "[a]\nx=1\ne=\nm=1\n  2\n\n"},
		{[]string{"x=1\n"}, " ", "x = 1\n\n"},
		{[]string{"\ufeff[ a ] \r\nx=1\r\n # c\r\n"}, " ", "[ a ]\nx = 1\n    # c\n\n"},
		{[]string{"[a]\nx=\n b\ny=\"\nz=\" a \"\n"}, " ", "[a]\nx = \n    b\ny =\nz =  a \n\n"},
		{[]string{""}, " ", ""},
	} {
		var merged iniFile
		for _, source := range c.sources {
			file, err := parseINI(source)
			if err != nil {
				t.Fatal(err)
			}
			merged.override(file)
		}
		if got := merged.format(c.pad); got != c.want {
			t.Errorf("%q gave %q", c.sources, got)
		}
	}
}

func TestBadINI(t *testing.T) {
	for source, want := range map[string]string{
		"[a]\nbare\n":      "at line 2, No ':' or '=' found in assignment: 'bare'",
		"[a]\nx=1\n\n y\n": "at line 4, Unexpected continuation line: ' y'",
		"[a\n":             "at line 1, Invalid section (must end with ]): '[a'",
		"[]\n":             "at line 1, Empty section name: '[]'",
		"=1\n":             "at line 1, Key cannot be empty: '=1'",
	} {
		if got := outcome(parseINI(source)); got != want {
			t.Errorf("%q gave %s", source, got)
		}
	}
}

func TestMergingYAML(t *testing.T) {
	for _, c := range []struct {
		later  string
		extend bool
		want   string
	}{
		{`{"z": {"b": [2], "e": true}, "n": 3}`, false, "{'z': {'b': [2], 'd': 1, 'e': True}, 'n': 3}"},
		{`{"z": {"b": [1]}, "l": []}`, true, "{'z': {'b': [1, 1], 'd': 1}, 'n': {}, 'l': []}"},
		{`{"n": [1]}`, true, "the list under 'n' cannot extend dict"},
		{`[1]`, false, "only a dict can be merged, not list"},
	} {
		merged := asDict(parse(`{"z": {"b": [1], "d": 1}, "n": {}}`))
		if got := outcome(merged, mergeInto(merged, parse(c.later), c.extend)); got != c.want {
			t.Errorf("%s gave %s", c.later, got)
		}
	}
}
