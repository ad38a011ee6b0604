package task_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/runtest"
	"github.com/wasible/wasible/sdk/value"
)

func runOnOneHost(t *testing.T, tasks string) runtest.Outcome {
	t.Helper()
	p := runtest.New(t, map[string]string{
		"site.yml": runtest.Play(`tasks: [` + tasks + `]`), "inner.yml": `[do: {work: "{{ given }}"}]`,
		"roles/web/tasks/main.yml": `[do: {work: "{{ given }}"}]`, "file.j2": "{{ r.stdout }}",
	})
	p.Hosts, p.Options.Trace, p.Fleet.Faults = "a", true, runtest.Faults{"a:broken k7q-hush-91": runtest.Fails}
	got := p.Run()
	if got.Err != nil || got.Status != 0 {
		t.Fatalf("%s: exit status %d: %v", tasks, got.Status, got.Err)
	}
	return got
}

// Whatever way a host's text takes through a play, it never becomes a template.
func TestResultsStayData(t *testing.T) {
	const returns = `{look: {work: !unsafe "{{ 6 * 7 }}"}, register: r}, `
	for _, way := range []string{
		`do: {work: "{{ r.stdout }}"}`,
		`set_fact: {f: "{{ r.stdout }}"}, do: {work: "{{ f }}"}`,
		`set_fact: {f: {deep: ["{{ r.stdout }}"]}, cacheable: true}, do: {work: "{{ ansible_facts.f.deep[0] }}"}`,
		`{do: {work: "{{ item }}"}, loop: ["{{ r.stdout }}"]}`,
		`{do: {work: "{{ item }}"}, with_items: "{{ r.stdout_lines }}"}`,
		`{do: {work: "{{ v }}"}, vars: {v: "{{ w }}", w: "{{ r.stdout }}"}}`,
		`{do: {}, args: "{{ {'work': r.stdout} }}"}`,
		`do: {work: "{{ hostvars.a.r.stdout }}"}`,
		`do: {work: "{{ lookup('vars', 'r').stdout }}"}`,
		`do: {work: "{{ lookup('template', 'file.j2') }}"}`,
		`{include_tasks: inner.yml, vars: {given: "{{ r.stdout }}"}}`,
		`{include_role: {name: web}, loop: "{{ [r.stdout] }}", loop_control: {loop_var: given}}`,
		`add_host: {name: other, v: "{{ r.stdout }}"}, do: {work: "{{ hostvars.other.v }}"}`,
	} {
		if got := runOnOneHost(t, returns+way).Done; got != "a:{{ 6 * 7 }} a:{{ 6 * 7 }}" {
			t.Errorf("%s: the work was %s", way, got)
		}
	}
}

// The host gets the secret, and no event does.
func TestSecretsStayOutOfEvents(t *testing.T) {
	const secret = "k7q-hush-91"
	for _, tasks := range []string{
		`{do: SECRET, no_log: true}`,
		`{do: "{{ item }}", loop: [SECRET], no_log: true}`,
		`{block: [do: SECRET], no_log: true}`,
		`{do: SECRET, no_log: true, register: r}, do: "then {{ r.stdout }}"`,
		`{do: broken SECRET, no_log: true, retries: 1, delay: 0, ignore_errors: true}`,
		`{block: [{do: broken SECRET, no_log: true}], rescue: [debug: {var: ansible_failed_result}]}`,
		`{do: "{{ db_password }}", vars: {db_password: SECRET}}`,
		`{do: "{{ item.token }}", loop: [{name: web, token: SECRET}]}`,
		`set_fact: {api_key: SECRET}, {do: "{{ api_key }}", name: "use {{ api_key }}"}`,
	} {
		got := runOnOneHost(t, strings.ReplaceAll(tasks, "SECRET", secret))
		if !strings.Contains(got.Done, secret) {
			t.Errorf("%s: the work was %s", tasks, got.Done)
		}
		for _, e := range got.Events {
			if text := textOf(e); strings.Contains(text, secret) {
				t.Errorf("%s: %T shows it: %s", tasks, e, text)
			}
		}
	}
}

func textOf(e event.Event) string {
	switch e := e.(type) {
	case event.Result:
		return value.Repr(value.Tuple{e.Task.Name, e.Data, e.Label, e.Explanation})
	case event.Retry:
		return value.Repr(e.Data)
	case event.Trace:
		return value.Repr(e.Args)
	}
	return fmt.Sprintf("%+v", e)
}
