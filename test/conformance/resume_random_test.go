//go:build !lab

package conformance

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var faultSeeds = flag.Int("fault-seeds", 8, "how many runs TestResume breaks at random")

// Effects whose name has "guarded" are only killed, since failing them changes what an unbroken run does.
var tangled = map[string]string{
	"site.yml": `- hosts: all
  gather_facts: false
  vars_prompt: [{name: asked, default: nothing}]
  pre_tasks:
  - set_fact: {token: "{{ 1000000000 | random }}", seen: []}
  - copy: {content: "{{ token }}", dest: "token-{{ inventory_hostname }}"}
  - include_vars: more.yml
  - FX pre
    notify: restart
  roles: [app, base]
  tasks:
  - group_by: {key: "side_{{ inventory_hostname in 'ac' }}"}
  - add_host: {name: extra, groups: added, mark: "{{ lazy }}"}
  - command: sh fx once
    run_once: true
    register: once
  - block:
    - FX guarded try
    - fail:
      when: inventory_hostname != 'b'
    - FX guarded unharmed
    rescue:
    - FX guarded rescue
      notify: restart
    always:
    - FX guarded always
  - meta: flush_handlers
  - include_tasks: round.yml
    loop: "{{ [1, 2] if inventory_hostname == 'b' else [2] }}"
    loop_control: {loop_var: round}
  - set_fact: {given: "{{ inventory_hostname }}"}
    delegate_to: "{{ inventory_hostname }}-twin"
    delegate_facts: true
  handlers:
  - name: restart
    FX restart {{ seen | length }}
    notify: chained
  - name: chained
    include_tasks: chained.yml
- hosts: all:!added
  gather_facts: false
  serial: 2
  order: sorted
  tasks:
  - command: sh fx batch {{ 'first' if inventory_hostname in 'ab' else 'second' }}
    run_once: true
  - meta: end_host
    when: inventory_hostname == 'd'
  - include_role: {name: base}
    vars: {phase: serial}
  - set_stats: {data: {visits: 1}}
- hosts: side_True:added
  gather_facts: false
  strategy: free
  tasks:
  - FX free {{ item }}
    loop: [1, 2]
  - include_role: {name: base}
    vars: {phase: free}
- hosts: all:!added
  gather_facts: false
  tasks:
  - assert: {that: "token == lookup('file', 'token-' ~ inventory_hostname)"}
  - copy:
      dest: final-{{ inventory_hostname }}
      content: "{{ [seen | sort, lazy, group_names, once.changed, looped.results | map(attribute='item') | list, hostvars.extra.mark] }}"
`,
	"round.yml": `- FX round {{ round }} {{ item }}
  loop: [x, y, z]
  when: item != 'y'
  register: looped
- set_fact: {seen: "{{ seen + [round ~ item ~ asked] }}"}
  loop: [p, q]
`,
	"ansible.cfg":                  "[defaults]\nshow_custom_stats = true\n",
	"chained.yml":                  "- FX chained {{ seen | length }}\n",
	"more.yml":                     "lazy: '{{ seen | length > 99 }}'\n",
	"roles/app/meta/main.yml":      "dependencies: [base]\n",
	"roles/app/tasks/main.yml":     "- FX app\n",
	"roles/base/tasks/main.yml":    "- FX base {{ phase | default('listed') }}\n  notify: reload\n",
	"roles/base/handlers/main.yml": "- name: reload\n  FX reload {{ ansible_play_name | length }} {{ seen | default([]) | length }}\n",
}

// survivesRandomFaults breaks a run at random effects, and resumes it until it is the same as an unbroken one.
func survivesRandomFaults(t *testing.T, bin string) {
	const hosts = "site.yml -i a,b,c,d "
	summary := func(r repair, out string) []string {
		_, recap, _ := strings.Cut(out, "PLAY RECAP")
		total := map[string]int{} // by key, since any host may have taken a task that runs once
		for _, field := range strings.Fields(recap) {
			var n int
			key, count, _ := strings.Cut(field, "=")
			_, _ = fmt.Sscan(count, &n)
			total[key] += n
		}
		return append(sortedLines(r.read("log")), r.read("final-a"), r.read("final-b"), r.read("final-c"), r.read("final-d"), fmt.Sprint(total))
	}
	whole := newRepair(t, bin, tangled)
	want := summary(whole, whole.play(hosts, 0, `"visits": 3`))
	effects := slices.Compact(sortedLines(whole.read("log")))
	for seed := range uint64(*faultSeeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random, r := rand.New(rand.NewPCG(seed, 0)), newRepair(t, bin, tangled)
			// Only with one host at a time is it known what became of a task that was killed.
			kinds, forks := []string{"fail", "before", "after"}, " -f 1"
			if seed%4 == 0 {
				kinds, forks = kinds[:1], ""
			}
			pending := map[string]string{}
			for _, i := range random.Perm(len(effects))[:6] {
				effect, kind := strings.TrimSpace(effects[i]), kinds[random.IntN(len(kinds))]
				if kind != "fail" || !strings.Contains(effect, "guarded") {
					r.fault(effect, kind)
					pending[effect] = kind
				}
			}
			t.Log(pending)
			out, status := r.try(hosts + "--journal j" + forks)
			for status != 0 {
				verdict, struck := "stop", false
				for effect, kind := range pending {
					if !r.has("fault-" + strings.ReplaceAll(effect, " ", "-")) {
						delete(pending, effect)
						struck = true
						if kind != "fail" {
							verdict = map[string]string{"before": "run", "after": "done"}[kind]
						}
					}
				}
				if !struck {
					t.Fatalf("exit status %d without a fault:\n%s", status, out)
				}
				out, status = r.try(hosts + "--resume j --if-unknown " + verdict + forks)
			}
			if got := summary(r, out); !slices.Equal(got, want) {
				t.Errorf("only when resumed: %q\nonly when unbroken: %q", beyond(got, want), beyond(want, got))
			}
		})
	}
}

// beyond returns what is in a more often than in b.
func beyond(a, b []string) []string {
	a = slices.Clone(a)
	for _, text := range b {
		if i := slices.Index(a, text); i >= 0 {
			a = slices.Delete(a, i, i+1)
		}
	}
	return a
}
