package engine_test

import (
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/runtest"
)

const handlers = `handlers: [{name: first, do: h1, listen: both}, {name: second, do: h2, listen: both}], `

func TestHandlers(t *testing.T) {
	onA := func(name, keywords, done string) scene {
		return scene{name: name, hosts: "a", playbook: runtest.Play(keywords), done: done}
	}
	failsAtTwo := runtest.Faults{"a:two": runtest.Fails}
	play(t, []scene{
		onA("once each, in the order of their definition",
			handlers+`tasks: [{do: one, notify: [second, first]}, {do: two, notify: second}]`, "a:one a:two a:h1 a:h2"),
		onA("only for a change", handlers+`tasks: [{look: one, notify: first}, {do: two, notify: second, changed_when: false}]`, "a:one a:two"),
		onA("by topic", handlers+`tasks: [{do: one, notify: both}]`, "a:one a:h1 a:h2"),
		onA("after each section", handlers+`pre_tasks: [{do: one, notify: first}], tasks: [{do: two, notify: first}]`, "a:one a:h1 a:two a:h1"),
		onA("at a flush", handlers+`tasks: [{do: one, notify: first}, meta: flush_handlers, do: two]`, "a:one a:h1 a:two"),
		onA("one notifies a later one",
			`handlers: [{name: first, do: h1, notify: second}, {name: second, do: h2}], tasks: [{do: one, notify: first}]`, "a:one a:h1 a:h2"),
		onA("a name may be a template",
			`vars: {unit: web}, handlers: [{name: "reload {{ unit }}", do: h1}], tasks: [{do: one, notify: reload web}]`, "a:one a:h1"),
		{
			name: "only where they were notified", done: "b:one b:h1",
			playbook: runtest.Play(handlers + `tasks: [{do: one, notify: first, when: "inventory_hostname == 'b'"}]`),
		},
		{
			name: "after each batch", playbook: runtest.Play(handlers + `serial: 1, tasks: [{do: one, notify: first}]`),
			done: "a:one a:h1 b:one b:h1",
		},
		{
			name: "not on a failed host", playbook: runtest.Play(handlers + `tasks: [{do: one, notify: first}, do: two]`),
			faults: failsAtTwo, done: "a:one b:one a:two b:two b:h1", status: 2,
		},
		{
			name: "unless they are forced", playbook: runtest.Play(handlers + `force_handlers: true, tasks: [{do: one, notify: first}, do: two]`),
			faults: failsAtTwo, done: "a:one b:one a:two b:two a:h1 b:h1", status: 2,
		},
		{
			name: "a failed one stops the next", playbook: runtest.Play(handlers + `tasks: [{do: one, notify: both}]`),
			faults: runtest.Faults{"a:h1": runtest.Fails}, done: "a:one b:one a:h1 b:h1 b:h2", status: 2,
		},
	})
}

func TestMissingHandlerEndsTheRun(t *testing.T) {
	got := runtest.New(t, map[string]string{"site.yml": runtest.Play(`tasks: [{do: one, notify: absent}, do: two]`)}).Run()
	if got.Err == nil || !strings.Contains(got.Err.Error(), "'absent' was not found") || got.Done != "a:one" {
		t.Errorf("after %q: %v", got.Done, got.Err)
	}
}
