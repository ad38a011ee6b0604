package commands

import (
	"testing"

	"github.com/wasible/wasible/sdk/value"
)

func TestExpandVariables(t *testing.T) {
	env := value.NewDict("A", "1", "LOOP", "$A", "EMPTY", "")
	for word, want := range map[string]string{
		"$A/${A}x$Ax": "1/1x$Ax", "$ $$ ${NO} ${A": "$ $$ ${NO} ${A", `\$A`: `\1`,
		"$LOOP": "$A", "[$EMPTY]": "[]", "${NO$A}": "${NO$A}", "$Aé": "1é", "$$A": "$1",
	} {
		if got := expandVariables(word, env); got != want {
			t.Errorf("%q gives %q, want %q", word, got, want)
		}
	}
}

func TestCutFirstWord(t *testing.T) {
	for line, want := range map[string][2]string{
		" a.sh ": {"a.sh", ""}, `'a b/c.sh'  "x y" a.sh`: {"a b/c.sh", `  "x y" a.sh`}, `a\ b $HOME`: {"a b", " $HOME"},
	} {
		if word, rest, err := cutFirstWord(line); err != nil || [2]string{word, rest} != want {
			t.Errorf("%q gives %q, %q, %v", line, word, rest, err)
		}
	}
}

func TestJobFileVersion1(t *testing.T) {
	record, detached, err := parseJob([]byte(`{"cmd": ["sleep", "3"], "wasible_job": 1, "strip_empty_ends": true}`))
	if err != nil || !detached || value.Repr(record) != "{'cmd': ['sleep', '3'], 'strip_empty_ends': True}" {
		t.Errorf("got %s, %v, %v", value.Repr(record), detached, err)
	}
	if _, _, err := parseJob([]byte(`{"wasible_job": 2}`)); err == nil {
		t.Error("a later format was accepted")
	}
}
