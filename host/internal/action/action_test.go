package action_test

import (
	"testing"

	"github.com/wasible/wasible/host/internal/action"
	"github.com/wasible/wasible/host/internal/runtest"
)

func run(t *testing.T, tasks string) runtest.Outcome {
	p := runtest.New(t, map[string]string{"site.yml": runtest.Play("tasks: " + tasks)})
	p.Hosts = "a"
	return p.Run()
}

func TestSetFactReachesLaterTasks(t *testing.T) {
	got := run(t, `[set_fact: {word: hello}, do: "{{ word }}"]`)
	if got.Err != nil || got.Recap() != "a ok=2 changed=1" {
		t.Errorf("recap %q, error %v", got.Recap(), got.Err)
	}
}

func TestEveryActionLoads(t *testing.T) {
	for _, name := range action.Names() {
		got := run(t, `[{`+name+`: {`+map[string]string{"include_role": "name: x", "include_tasks": "file: x"}[name]+`}, when: false}]`)
		if got.Err != nil || got.Recap() != "a skipped=1" {
			t.Errorf("%s: recap %q, error %v", name, got.Recap(), got.Err)
		}
	}
}
