package jinja

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/internal/pyliteral"
	"github.com/wasible/wasible/sdk/value"
)

var recordedFiles = flag.String("recorded", "testdata/recorded*.jsonl", "the output of testdata/record.py to compare with")

type dictScope struct{ *value.Dict }

func (s dictScope) Lookup(name string) (value.Value, bool, error) {
	v, found := s.Get(name)
	return v, found, nil
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func variables(t testing.TB) dictScope {
	t.Helper()
	v, err := pyliteral.Eval(readFile(t, "testdata/variables.txt"))
	d, ok := v.(*value.Dict)
	if !ok {
		t.Fatal(err)
	}
	d.Set("dt", value.Time{Time: time.Date(2020, 3, 4, 5, 6, 7, 0, time.UTC)})
	return dictScope{d}
}

// samplePlugins stands in for the two plugins that the engine treats specially.
func samplePlugins(name string) (Func, error) {
	return map[string]Func{
		"to_json": func(_ Scope, args []value.Value, _ *value.Dict) (value.Value, error) {
			return pyjson.Dumps(args[0], pyjson.Options{})
		},
		"ternary": func(_ Scope, args []value.Value, _ *value.Dict) (value.Value, error) {
			if value.Truthy(args[0]) {
				return args[1], nil
			}
			return args[2], nil
		},
	}[strings.TrimPrefix(name, "ansible.builtin.")], nil
}

func loadFixture(name string) (string, error) {
	data, err := os.ReadFile(filepath.Join("testdata", "templates", name))
	return string(data), err
}

func outcome(v value.Value, err error) (kind, text string) {
	if undefined, ok := errors.AsType[value.Undefined](err); ok {
		return "undefined", undefined.Message
	} else if err != nil {
		return "error", err.Error()
	}
	return "value", value.Repr(v)
}

// agrees holds values and the words for a missing name to Ansible's. For other
// errors it is enough that there is one.
func agrees(kind, text, wantKind, wantText string) bool {
	if kind == "value" || kind == "undefined" && strings.HasPrefix(wantText, "'") {
		return kind == wantKind && text == wantText
	}
	return kind == wantKind
}

func TestRecordedFromAnsible(t *testing.T) {
	paths, _ := filepath.Glob(*recordedFiles)
	if len(paths) == 0 {
		t.Fatal("no file matches", *recordedFiles)
	}
	scope := variables(t)
	for _, path := range paths {
		env := &Environment{Filter: samplePlugins, Native: strings.Contains(path, "native")}
		for line := range strings.Lines(readFile(t, path)) {
			var c [3]string
			if err := json.Unmarshal([]byte(line), &c); err != nil {
				t.Fatal(err)
			}
			v, err := env.Template(c[0], scope)
			if strings.Contains(c[0], ".j2") {
				v, err = env.RenderValue(c[0], scope, FileOptions{Load: loadFixture})
			}
			if kind, text := outcome(v, err); !agrees(kind, text, c[1], c[2]) {
				t.Errorf("%q\n got %s: %.300s\nwant %s: %.300s", c[0], kind, text, c[1], c[2])
			}
		}
	}
	if !value.Equal(scope.Dict, variables(t).Dict) {
		t.Errorf("a template changed the variables to %s", value.Repr(scope.Dict))
	}
}
