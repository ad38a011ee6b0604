package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wasible/wasible/sdk/protocol"
)

func TestShrinkKeepsWhatTheDifferenceNeeds(t *testing.T) {
	f := &fixture{Action: "file", spec: &protocol.Entry{Spec: protocol.Spec{Options: map[string]*protocol.Option{"path": {Required: true}}}}}
	// Without the link there is a difference too, but of another kind.
	judge := func(pairs []pair) (verdicts []verdict, _ error) {
		for _, p := range pairs {
			ours := `{"result": {}}`
			if p.Args["mode"] != nil && slices.Contains(p.Start, "ln -s a t") {
				ours = `{"result": {"mode": "0600"}}`
			} else if p.Args["mode"] != nil {
				ours = `{"result": {"size": 1}}`
			}
			verdicts = append(verdicts, compare(p, outcomeOf(t, `{"result": {}}`), outcomeOf(t, ours)))
		}
		return verdicts, nil
	}
	verdicts, _ := judge([]pair{{
		Module: "file", Args: map[string]any{"path": "<dir>/t", "mode": "0600", "owner": "root"},
		Start: []string{"touch a", "ln -s a t", "chmod 1 t"}, Check: true, Become: true, fixture: f,
	}})
	kinds := groupByKind(verdicts)
	if err := shrink(kinds, judge); err != nil {
		t.Fatal(err)
	}
	got := kinds[0].example
	if want := `[{"file":{"mode":"0600","path":"<dir>/t"}},["ln -s a t"],false]`; asJSON([]any{got.task(), got.Start, got.Check}) != want {
		t.Errorf("got %s, want %s", asJSON(got.pair), want)
	}

	folder := t.TempDir()
	if err := writeCases(folder, kinds); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"start.sh": "ln -s a t", "site.yml": "result['mode']", "cmd": "ansible-playbook"} {
		if text, err := os.ReadFile(filepath.Join(folder, "file-result-mode", name)); !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q: %s %v", name, want, text, err)
		}
	}
}
