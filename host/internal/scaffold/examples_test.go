package scaffold

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// example builds a copy of an example, against today's SDK.
func example(t *testing.T, name, lang string) *stage {
	needToolchain(t, lang)
	t.Parallel()
	dir := t.TempDir()
	check(t, copyFiles(os.DirFS("../../../examples/plugins"), name, dir, func(name string, content []byte) (string, []byte) {
		if strings.HasPrefix(name, sdkFolder+"/") || strings.HasPrefix(name, "target/") {
			return "", nil
		}
		return name, content
	}))
	return newStage(t, build(t, dir))
}

func TestEnvFileExample(t *testing.T) {
	s := example(t, "env_file", "rust")
	path := filepath.Join(t.TempDir(), "env")
	for _, c := range []struct{ before, options, after, failure string }{
		{before: "", options: `"value": "1"`, after: "A=1\n"},
		{before: "A=1\n", options: `"value": "1"`, after: "A=1\n"},
		{before: "# A=0\nAB=2", options: `"value": "it's $x"`, after: "# A=0\nAB=2\nA='it'\\''s $x'\n"},
		{before: "\ufeffexport A=0\r\nB=2\r\nA=3\r\n", options: `"value": "1"`, after: "\ufeffexport A=1\r\nB=2\r\n"},
		{before: "A=1\nB=2\n", options: `"state": "absent"`, after: "B=2\n"},
		{before: "A=1\n", options: `"value": "1\nB=2"`, after: "A=1\n", failure: "the value must be on one line"},
	} {
		check(t, os.WriteFile(path, []byte(c.before), 0o644))
		options := wire(`{"name": "A", ` + c.options + `}`).(*value.Dict)
		options.Set("path", path)
		for _, checkMode := range []bool{true, false} {
			wantValue(t, string(must(os.ReadFile(path))), c.before)
			got := s.run(t, "env_file", catalog.Task{Options: options, Check: checkMode})
			if message, _ := got.At("msg").(string); got.At("changed") != (c.before != c.after) || message != c.failure {
				t.Errorf("%+v gave %s", c, value.Repr(got))
			}
		}
		wantValue(t, string(must(os.ReadFile(path))), c.after)
	}
}

func TestSystemdEscapeExample(t *testing.T) {
	s := example(t, "systemd_escape", "c")
	for _, c := range []struct {
		text, want string
		isPath     bool
	}{
		{"Hallöchen, Meister", `Hall\xc3\xb6chen\x2c\x20Meister`, false},
		{".a.b/c", `\x2ea.b-c`, false},
		{"/srv//./my-data/", `srv-my\x2ddata`, true},
		{"/", "-", true},
	} {
		wantValue(t, must(s.call(t, protocol.KindFilter, "systemd_escape", value.NewDict("path", c.isPath), c.text)), c.want)
	}
	_, err := s.call(t, protocol.KindFilter, "systemd_escape", nil, "/a/../b", true)
	wantError(t, err, "cannot hold '..'")
}

func TestDurationExample(t *testing.T) {
	s := example(t, "duration", "assemblyscript")
	for text, want := range map[string]value.Value{
		"90s": 90, "1H 30m": 5400, "2w1d": 1296000, "0s": 0, "": nil, "90": nil, "h": nil, "1m1h": nil, "1.5h": nil, "5ms": nil,
	} {
		got, err := s.call(t, protocol.KindFilter, "to_seconds", nil, text)
		wantValue(t, got, want)
		if want == nil {
			wantError(t, err, "takes text such as 1h30m")
		}
		wantValue(t, must(s.call(t, protocol.KindTest, "duration", nil, text)), want != nil)
	}
}
