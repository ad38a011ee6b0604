package jinja

import (
	"encoding/json"
	"errors"
	"math/big"
	"strings"
	"testing"

	"github.com/wasible/wasible/sdk/value"
)

func addRecordedSeeds(f *testing.F) {
	for line := range strings.Lines(readFile(f, "testdata/recorded.jsonl")) {
		var c []string
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			f.Fatal(err)
		}
		f.Add(c[0])
	}
}

func FuzzParse(f *testing.F) {
	addRecordedSeeds(f)
	env := &Environment{Extensions: []string{"jinja2.ext.do", "jinja2.ext.loopcontrols"}}
	f.Fuzz(func(t *testing.T, src string) {
		_, err := env.Check(src, FileOptions{})
		lines := 1 + strings.Count(src, "\n") + strings.Count(src, "\r")
		if problem, ok := errors.AsType[*Error](err); err != nil && (!ok || problem.Line < 1 || problem.Line > lines) {
			t.Errorf("the error is at no line of the source: %#v", err)
		}
	})
}

func FuzzTemplate(f *testing.F) {
	addRecordedSeeds(f)
	scope, untouched := variables(f), variables(f)
	f.Fuzz(func(t *testing.T, src string) {
		for _, native := range []bool{false, true} {
			v, err := (&Environment{Native: native}).Template(src, scope)
			if err != nil {
				continue
			}
			_, _ = value.Transform(v, func(leaf value.Value) (value.Value, error) {
				switch leaf.(type) {
				case nil, bool, int64, *big.Int, float64, string, value.Bytes, value.Time:
				default:
					t.Errorf("the result holds a %T", leaf)
				}
				return leaf, nil
			})
		}
		if !value.Equal(scope.Dict, untouched.Dict) {
			t.Fatalf("the variables changed to %s", value.Repr(scope.Dict))
		}
	})
}
