package wheels

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOrderOfVersions(t *testing.T) {
	texts := strings.Fields("0.9 1.0.dev1 1.0a1 1.0a2.dev1 1.0a2 1.0b1 1.0b1.post1 1.0rc1 1.0 1.0.post1.dev1 1.0-1 1.0.1 1.9 1.10 2024.1 1!0.1")
	for i := 1; i < len(texts); i++ {
		a, okA := parseVersion(texts[i-1])
		b, okB := parseVersion(texts[i])
		if !okA || !okB || a.compare(b) >= 0 || b.compare(a) <= 0 {
			t.Errorf("%s does not come before %s", texts[i-1], texts[i])
		}
	}
}

func TestSpecifiers(t *testing.T) {
	for text, versions := range map[string][2]string{
		"==1.0":        {"1 1.0.0 1.0+local", "1.0.1 1.0rc1 1.0.post1"},
		"==1.1.*":      {"1.1 1.1.9 1.1a1", "1.10 1.2"},
		"~=1.4.2":      {"1.4.2 1.4.9", "1.4.1 1.5"},
		">=1, !=1.5.*": {"1 1.6", "0.9 1.5.1"},
		"<2":           {"1.9 1.9rc1", "2 2.0rc1 2.0.dev1"},
		">1.7":         {"1.7.1", "1.7 1.7.post1"},
		"===1.0":       {"1.0", "1.0.0"},
	} {
		s, err := parseSpecifier(text)
		for i, list := range versions {
			for candidate := range strings.FieldsSeq(list) {
				if v, _ := parseVersion(candidate); err != nil || s.allows(v) != (i == 0) {
					t.Errorf("%s is wrong about %s (%v)", text, candidate, err)
				}
			}
		}
	}
}

func TestMarkers(t *testing.T) {
	for marker, want := range map[string]string{
		`python_version >= "3.9"`: "true", `python_version<'3.8'`: "false", `"3.9" < python_version`: "true",
		`os_name == "nt" and python_version > "3" or sys_platform != "win32"`:   "true",
		`os_name == "nt" and (python_version > "3" or sys_platform != "win32")`: "false",
		`"lin" not in sys_platform`: "false", `extra == "Use.This"`: "true", `extra == "other"`: "false",
		`nothing == "x"`: "bad", `(os_name == "posix"`: "bad", `os_name ==`: "bad",
	} {
		r, _ := ParseRequirement("a[b] (>=1) ; " + marker)
		holds, err := r.applies([]string{"use_this"})
		if holds != (want == "true") || (err != nil) != (want == "bad") {
			t.Errorf("%s: got %v and %v, want %s", marker, holds, err, want)
		}
	}
}

func TestPipSettings(t *testing.T) {
	file := filepath.Join(t.TempDir(), "pip.conf")
	if err := os.WriteFile(file, []byte("[global]\nindex_url = https://me:secret@index.invalid/simple?token\nfind-links =\n  /a\n  /b\nno-index = no\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"PIP_INDEX_URL", "PIP_NO_INDEX", "PIP_FIND_LINKS"} {
		t.Setenv(name, "")
	}
	t.Setenv("PIP_CONFIG_FILE", file)
	if index, err := Open(""); err != nil || index.String() != "https://index.invalid/simple or /a or /b" {
		t.Errorf("got %v and %v", index, err)
	}
}
