package resume_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/resume"
	"github.com/wasible/wasible/host/internal/runtest"
	"github.com/wasible/wasible/sdk/value"
)

func TestResume(t *testing.T) {
	const three = `tasks: [do: one, do: two, do: three]`
	fails := func(work string) runtest.Faults { return runtest.Faults{work: runtest.Fails} }
	lost := runtest.Faults{"a:two": runtest.Lost}
	for _, c := range []struct {
		name, play string
		faults     runtest.Faults // of the first run
		edited     string         // the play for the second, if another
		extraVars  *value.Dict    // for the second
		options    resume.Options
		done       string // by the second
		refusal    string
	}{
		{name: "nothing is left", play: three},
		{name: "from the failed task, on its host alone", play: three, faults: fails("a:two"), done: "a:two a:three"},
		{name: "from where a host was unreachable", play: three, faults: runtest.Faults{"b:three": runtest.Unreachable}, done: "b:three"},
		{
			name: "results and facts come back", faults: fails("a:two"), done: "a:two a:one-fact",
			play: `tasks: [{do: one, register: r}, set_fact: {f: fact}, do: two, do: "{{ r.stdout }}-{{ f }}"]`,
		},
		{
			name: "notifications come back", faults: fails("a:two"), done: "a:two a:h",
			play: `handlers: [{name: h, do: h}], tasks: [{do: one, notify: h}, look: two]`,
		},
		{name: "only the failed item", play: `tasks: [{do: "{{ item }}", loop: [x, z, w]}]`, faults: fails("b:z"), done: "b:z"},
		{
			name: "a rescued failure is not tried again", faults: runtest.Faults{"a:one": runtest.Fails, "a:two": runtest.Fails},
			play: `tasks: [{block: [do: one], rescue: [do: mend]}, do: two]`, done: "a:two",
		},
		{name: "within an include", play: `tasks: [include_tasks: inner.yml, do: last]`, faults: fails("a:two"), done: "a:two a:last"},
		{name: "run_once is not repeated", play: `tasks: [{do: one, run_once: true}, do: two]`, faults: fails("b:two"), done: "b:two"},
		{name: "later batches follow", play: `serial: 1, tasks: [do: one, do: two]`, faults: fails("a:two"), done: "a:two b:one b:two"},
		{
			name: "hosts that another stopped go on", play: `any_errors_fatal: true, ` + three, faults: fails("a:two"),
			done: "a:two a:three b:three",
		},

		{name: "an unknown outcome is not guessed", play: three, faults: lost, refusal: "outcome is unknown"},
		{name: "it can run again", play: three, faults: lost, options: resume.Options{IfUnknown: "run"}, done: "a:two a:three"},
		{name: "it can be taken as done", play: three, faults: lost, options: resume.Options{IfUnknown: "done"}, done: "a:three"},
		{name: "a read-only task just runs again", play: `tasks: [do: one, look: two]`, faults: lost, done: "a:two"},

		{
			name: "the failed task may be mended", play: `tasks: [do: one, do: two]`, faults: runtest.Faults{"a:two": runtest.Fails, "b:two": runtest.Fails},
			edited: `tasks: [do: one, do: mended]`, done: "a:mended b:mended",
		},
		{name: "a finished one may not", play: three, faults: fails("a:two"), edited: `tasks: [do: other, do: two, do: three]`, refusal: "site.yml:1"},
		{name: "other extra variables", play: three, faults: fails("a:three"), extraVars: value.NewDict("v", "2"), refusal: "--allow-new-vars"},
		{
			name: "unless they are allowed", play: three, faults: fails("a:three"), extraVars: value.NewDict("v", "2"),
			options: resume.Options{NewVars: true}, done: "a:three",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := runtest.New(t, map[string]string{"site.yml": runtest.Play(c.play), "inner.yml": `[do: one, do: two]`})
			t.Setenv("WASIBLE_JOURNAL_KEY_FILE", filepath.Join(p.Dir, "key"))
			p.How.Journal, p.Fleet.Faults = filepath.Join(p.Dir, "journal"), c.faults
			if first := p.Run(); first.Err != nil || (first.Status == 0) != (c.faults == nil) {
				t.Fatalf("the first run ended with %d: %v", first.Status, first.Err)
			}
			if c.edited != "" {
				p.Write("site.yml", runtest.Play(c.edited))
			}
			p.How.Resuming, p.How.Resume, p.Options.ExtraVars, p.Fleet.Faults = true, c.options, c.extraVars, nil
			second := p.Run()
			if second.Done != c.done {
				t.Errorf("the work:\n got %s\nwant %s", second.Done, c.done)
			}
			switch {
			case c.refusal == "" && (second.Err != nil || second.Status != 0):
				t.Errorf("exit status %d: %v", second.Status, second.Err)
			case c.refusal != "" && (second.Err == nil || !strings.Contains(second.Err.Error(), c.refusal)):
				t.Errorf("got %v, want a refusal with %q", second.Err, c.refusal)
			}
		})
	}
}
