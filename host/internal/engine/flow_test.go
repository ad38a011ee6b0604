package engine_test

import (
	"maps"
	"testing"

	"github.com/wasible/wasible/host/internal/runtest"
)

// scene is a playbook on the hosts a and b, and what must come of it.
type scene struct {
	name     string
	playbook string
	files    map[string]string
	hosts    string
	faults   runtest.Faults

	done   string
	status int
	recap  string // not compared if it is empty
}

func play(t *testing.T, scenes []scene) {
	for _, s := range scenes {
		t.Run(s.name, func(t *testing.T) {
			files := map[string]string{"site.yml": s.playbook}
			maps.Copy(files, s.files)
			p := runtest.New(t, files)
			p.Fleet.Faults = s.faults
			if s.hosts != "" {
				p.Hosts = s.hosts
			}
			got := p.Run()
			if got.Err != nil || got.Status != s.status {
				t.Errorf("exit status %d, want %d: %v", got.Status, s.status, got.Err)
			}
			if got.Done != s.done {
				t.Errorf("the work:\n got %s\nwant %s", got.Done, s.done)
			}
			if s.recap != "" && got.Recap() != s.recap {
				t.Errorf("the recap:\n got %s\nwant %s", got.Recap(), s.recap)
			}
		})
	}
}

const guarded = `tasks: [{block: [do: one, do: two], rescue: [do: mend], always: [do: tidy]}, do: last]`

func TestFlow(t *testing.T) {
	play(t, []scene{
		{
			name:     "sections run in order, in lockstep",
			playbook: runtest.Play(`post_tasks: [do: post], tasks: [do: task], roles: [web], pre_tasks: [do: pre]`),
			files:    map[string]string{"roles/web/tasks/main.yml": `[do: role]`},
			done:     "a:pre b:pre a:role b:role a:task b:task a:post b:post",
		},
		{
			name: "a failed host takes no further task or play", playbook: runtest.Play(`tasks: [do: one, do: two]`) + runtest.Play(`tasks: [do: next]`),
			faults: runtest.Faults{"a:one": runtest.Fails}, done: "a:one b:one b:two b:next", status: 2, recap: "a failed=1; b ok=3 changed=3",
		},
		{
			name: "the playbook ends when a play's hosts have all failed", faults: runtest.Faults{"a:one": runtest.Fails},
			playbook: "- {hosts: a, gather_facts: false, tasks: [do: one]}\n" + runtest.Play(`tasks: [do: next]`), done: "a:one", status: 2,
		},
		{
			name: "a rescue clears a failure", playbook: runtest.Play(guarded), faults: runtest.Faults{"a:one": runtest.Fails},
			done: "a:one b:one b:two a:mend a:tidy b:tidy a:last b:last", recap: "a ok=3 changed=3 rescued=1; b ok=4 changed=4",
		},
		{
			name: "a failed rescue is followed only by always", playbook: runtest.Play(guarded), faults: runtest.Faults{"a:one": runtest.Fails, "a:mend": runtest.Fails},
			done: "a:one b:one b:two a:mend a:tidy b:tidy b:last", status: 2,
		},
		{
			name: "an unreachable host takes neither rescue nor always", playbook: runtest.Play(guarded), faults: runtest.Faults{"a:one": runtest.Unreachable},
			done: "b:one b:two b:tidy b:last", status: 4, recap: "a unreachable=1; b ok=4 changed=4",
		},
		{
			name: "an inner always comes before an outer rescue", hosts: "a", faults: runtest.Faults{"a:one": runtest.Fails},
			playbook: runtest.Play(`tasks: [{block: [{block: [do: one], always: [do: tidy]}, do: two], rescue: [do: mend]}]`),
			done:     "a:one a:tidy a:mend",
		},
		{
			name: "a rescue within always is not for the earlier failure", hosts: "a", faults: runtest.Faults{"a:one": runtest.Fails, "a:tidy": runtest.Fails},
			playbook: runtest.Play(`tasks: [{block: [do: one], always: [{block: [do: tidy], rescue: [do: mend]}]}, do: last]`),
			done:     "a:one a:tidy a:mend", status: 2,
		},
		{
			name: "ignored failures", faults: runtest.Faults{"a:one": runtest.Fails, "b:one": runtest.Unreachable},
			playbook: runtest.Play(`tasks: [{do: one, ignore_errors: true, ignore_unreachable: true}, do: two]`),
			done:     "a:one a:two b:two", recap: "a ok=2 changed=2 ignored=1; b ok=2 changed=1 ignored=1",
		},
		{
			name:     "run_once shares its result",
			playbook: runtest.Play(`tasks: [{do: "{{ inventory_hostname }}", run_once: true, register: r}, do: "saw-{{ r.stdout }}"]`),
			done:     "a:a a:saw-a b:saw-a",
		},
		{
			name: "a failure of run_once fails all", playbook: runtest.Play(`tasks: [{do: one, run_once: true}, do: two]`),
			faults: runtest.Faults{"a:one": runtest.Fails}, done: "a:one", status: 2,
		},
		{
			name: "any_errors_fatal lets the task finish first", playbook: runtest.Play(`any_errors_fatal: true, tasks: [do: one, do: two]`),
			faults: runtest.Faults{"a:one": runtest.Fails}, done: "a:one b:one", status: 2,
		},
		{
			name: "max_fail_percentage must be passed, not met", hosts: "a,b,c,d", faults: runtest.Faults{"a:one": runtest.Fails, "b:two": runtest.Fails},
			playbook: runtest.Play(`max_fail_percentage: 25, tasks: [do: one, do: two, do: three]`),
			done:     "a:one b:one c:one d:one b:two c:two d:two", status: 2,
		},
		{
			name: "a batch that fails whole stops the rest", hosts: "a,b,c", faults: runtest.Faults{"b:one": runtest.Fails},
			playbook: runtest.Play(`serial: 1, tasks: [do: one, do: two]`), done: "a:one a:two b:one", status: 2,
		},
		{
			name: "hosts take their includes one file after another", playbook: runtest.Play(`tasks: [include_tasks: "{{ inventory_hostname }}.yml", do: last]`),
			files: map[string]string{"a.yml": `[do: one, do: two]`, "b.yml": `[do: other]`}, done: "a:one a:two b:other a:last b:last",
		},
		{
			name: "a role runs once, unless its parameters differ", hosts: "a", playbook: runtest.Play(`roles: [web, web, {role: web, n: 2}]`),
			files: map[string]string{"roles/web/tasks/main.yml": `[do: "web{{ n | default(1) }}"]`}, done: "a:web1 a:web2",
		},
		{
			name: "a host keeps its fork under host_pinned", playbook: runtest.Play(`strategy: host_pinned, tasks: [do: one, do: two]`),
			done: "a:one a:two b:one b:two",
		},
	})
}

func TestMeta(t *testing.T) {
	play(t, []scene{
		{
			name:     "end_host lasts for one play",
			playbook: runtest.Play(`tasks: [{meta: end_host, when: "inventory_hostname == 'a'"}, do: one]`) + runtest.Play(`tasks: [do: next]`),
			done:     "b:one a:next b:next",
		},
		{name: "end_batch", playbook: runtest.Play(`serial: 1, tasks: [do: one, meta: end_batch, do: two]`), done: "a:one b:one"},
		{
			name: "end_play", playbook: runtest.Play(`serial: 1, tasks: [do: one, meta: end_play, do: two]`) + runtest.Play(`tasks: [do: next]`),
			done: "a:one a:next b:next",
		},
		{
			name: "clear_host_errors brings a host back for the next play", faults: runtest.Faults{"a:one": runtest.Fails},
			playbook: runtest.Play(`tasks: [do: one, meta: clear_host_errors, do: two]`) + runtest.Play(`tasks: [do: next]`),
			done:     "a:one b:one b:two a:next b:next",
		},
	})
}
