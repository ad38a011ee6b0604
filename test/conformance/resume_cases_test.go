//go:build !lab

package conformance

import (
	"os"
	"path/filepath"
	"strings"
)

const (
	threeTasks = localPlay + "  - FX 1\n  - FX 2\n  - FX 3\n"
	handler    = "  handlers:\n  - name: h\n    FX handler\n"
)

var resumptions = []struct {
	name, site string
	steps      func(r repair)
}{
	{"a failed host catches up, twice", threeTasks + localPlay + "  - FX 4\n", func(r repair) {
		r.fault("a 2", "fail")
		r.fault("a 4", "fail")
		r.start("", 2)
		r.did("a 1, b 1, b 2, b 3, b 4")
		r.start("", 1, "has not finished")
		if out := r.resume("", 2, "5 results of 2 hosts", "site.yml:5) on a"); strings.Contains(out, "[b]") {
			r.Errorf("restored results are shown:\n%s", out)
		}
		r.did("a 2, a 3")
		r.resume("", 0, "a                          : ok=4    changed=4    unreachable=0    failed=0", "b                          : ok=4")
		r.did("a 4")
		r.resume("", 0, "nothing to resume")
		r.did("")
		r.start("-i a,", 0)
		r.did("a 1, a 2, a 3, a 4")
	}},
	{"unknown after a kill", localPlay + "  - FX {{ item }}\n    loop: [1, 2, 3]\n    notify: h\n" + handler, func(r repair) {
		r.fault("a 2", "after")
		r.fault("b 3", "before")
		r.start("", killed)
		before := r.read("j")
		r.resume("", 1, "outcome is unknown", "a: the task 'command'", "site.yml:4), item 2", "--if-unknown")
		r.resume("--if-unknown stop", 1, "Nothing has run")
		if r.read("j") != before {
			r.Error("a refusal changed the journal")
		}
		r.resume("--if-unknown done", killed)
		r.resume("--if-unknown run", 0)
		r.did("a 1, a 2, a 3, b 1, b 2, b 3, a handler, b handler")
	}},
	{"what runs again keeps the change of its earlier attempt", localPlay + `  - command: sh -c "touch {{ item }}; sh fx {{ item }}"
    args: {creates: "{{ item }}"}
    loop: [one, two]
    notify: h
    register: made
  - FX {{ made.results | map(attribute='changed') | join(' ') }}
    changed_when: false
  - block:
    - FX 3
    always:
    - copy: {dest: three, content: x}
      notify: other
` + handler + "  - name: other\n    FX other\n", func(r repair) {
		r.write("one", "")
		r.fault("two", "after")
		r.fault("a False True", "after")
		r.fault("a 3", "fail")
		r.start("-i a,", killed)
		r.resume("-i a, --if-unknown run", killed)
		r.resume("-i a, --if-unknown done", 2)
		r.resume("-i a,", 0, "ok=6    changed=5")
		r.did("two, a False True, a 3, a handler, a other")
	}},
	{"an answer outlasts a run that did not come to its task", threeTasks, func(r repair) {
		r.fault("a 1", "fail")
		r.fault("b 3", "after")
		r.start("", killed)
		r.fault("a 2", "before")
		r.resume("--if-unknown done", killed)
		r.resume("--if-unknown run", 0)
		r.did("b 1, b 2, b 3, a 1, a 2, a 3")
	}},
	{"unknown after an interrupt or a timeout", threeTasks + "    timeout: 2\n", func(r repair) {
		r.fault("a 2", "interrupt")
		r.start("-i a,", 99)
		r.resume("-i a,", 1, "site.yml:5")
		r.fault("a 3", "stall")
		r.resume("-i a, --if-unknown run", 2, "expected time frame")
		r.resume("-i a,", 1, "site.yml:6")
		r.resume("-i a, --if-unknown done", 0)
		r.did("a 1, a 2")
	}},
	{"no question about what only computes, or never connected", localPlay +
		"  - set_fact: {x: \"{{ lookup('pipe', 'sh fx lookup') }}\"}\n  - FX {{ x }}\n", func(r repair) {
		r.fault("lookup", "before")
		r.start("-i a,", killed)
		r.resume("-i a, --allow-new-vars -e 'ansible_connection=ssh ansible_host=127.0.0.1 ansible_port=1'", 4, "UNREACHABLE")
		r.resume("-i a,", 1, "extra variables differ", "ansible_port", "--allow-new-vars")
		r.resume("-i a, --allow-new-vars", 0)
		r.did("lookup, a lookup")
	}},
	{"always runs again, a rescued or ignored failure does not", localPlay + `  - FX ignored
    ignore_errors: true
  - block:
    - FX rescued
    rescue:
    - FX rescue {{ ansible_failed_result.rc }}
  - block:
    - FX 1
    - FX 2
    always:
    - block:
      - fail:
      rescue:
      - FX always
`, func(r repair) {
		for _, effect := range []string{"a ignored", "a rescued", "a 1"} {
			r.fault(effect, "fail")
		}
		r.start("-i a,", 2)
		r.did("a rescue 1, a always")
		r.resume("-i a,", 0, "Ran after the failure", "rescued=2    ignored=1")
		r.did("a 1, a 2, a always")
	}},
	{"a forced handler runs again only if notified again", localPlay + `  - FX 1
    notify: h
  - FX 2
  - FX 3
    when: inventory_hostname == 'b'
    notify: h
  - FX 4
` + handler, func(r repair) {
		r.fault("a 2", "fail")
		r.fault("b 2", "fail")
		r.start("--force-handlers", 2)
		r.did("a 1, b 1, a handler, b handler")
		r.fault("a 4", "before")
		r.resume("--force-handlers", killed)
		r.resume("--force-handlers --if-unknown run", 0)
		r.did("a 2, b 2, b 3, a 4, b 4, b handler")
	}},
	{"hosts that any_errors_fatal stopped go on", localPlay + `  - block:
    - FX 1
    - FX 2
    always:
    - FX always
  any_errors_fatal: true
`, func(r repair) {
		r.fault("a 1", "fail")
		r.start("", 2)
		r.did("b 1, a always, b always")
		r.resume("", 0)
		r.did("a 1, a 2, b 2, a always, b always")
	}},
	{"hosts that any_errors_fatal sent to a rescue stay rescued", localPlay + `  - block:
    - FX 1
    - FX 2
    rescue:
    - FX rescue
  - FX 3
  any_errors_fatal: true
`, func(r repair) {
		r.fault("a 1", "fail")
		r.fault("b 3", "fail")
		r.start("", 2)
		r.did("b 1, a rescue, b rescue, a 3")
		r.resume("", 0)
		r.did("b 3")
	}},
	{"a host that had gone further outlasts a fatal error", localPlay + `  - FX 1
  - block:
    - FX 2
    - FX 3
    always:
    - FX always
    any_errors_fatal: true
`, func(r repair) {
		r.fault("a 1", "fail")
		r.fault("a 2", "fail")
		r.start("", 2)
		r.did("b 1, b 2, b 3, b always")
		r.resume("", 2)
		r.did("a 1, a always")
		r.resume("", 0)
		r.did("a 2, a 3, a always")
	}},
	{"max_fail_percentage and batches", threeTasks + "  serial: 2\n  max_fail_percentage: 10\n", func(r repair) {
		r.fault("b 2", "fail")
		r.start("-i a,b,c", 2)
		r.did("a 1, b 1, a 2")
		r.resume("-i a,b,c", 0)
		r.did("b 2, a 3, b 3, c 1, c 2, c 3")
	}},
	{"a batch that has begun takes in no other host", localPlay + `  - command: sh fx drain {{ ansible_play_batch | join }}
    run_once: true
  - FX 1
  serial: 2
  any_errors_fatal: true
`, func(r repair) {
		r.fault("b 1", "fail")
		r.start("-i a,b,c,d,e", 2)
		r.did("drain ab, a 1")
		r.fault("d 1", "fail")
		r.resume("-i a,b,c,d,e --limit all:!b", 2)
		r.did("drain c, c 1, drain de, e 1")
		r.edit("site.yml", "serial: 2", "serial: 9")
		r.resume("-i a,b,c,d,e,f", 0)
		r.did("b 1, d 1, drain f, f 1")
	}},
	{"run_once with another first host", localPlay + `  - FX 1
  - FX once
    run_once: true
    register: once
  - FX first
    run_once: true
    when: inventory_hostname == 'a'
  - FX saw {{ once.stdout }}
`, func(r repair) {
		r.fault("a 1", "fail")
		r.start("", 2)
		r.did("b 1, b once, b saw b once")
		r.fault("a saw b once", "fail")
		r.resume("", 2)
		r.did("a 1, a first")
		r.resume("--limit a", 0, "are not restored")
		r.did("a saw b once")
	}},
	{"a cleared failure stays, and meta tasks decide as before", localPlay + `  - FX 1
  - meta: clear_host_errors
` + localPlay + `  - meta: end_host
    when: inventory_hostname == leaves
  - FX 2
`, func(r repair) {
		r.fault("a 1", "fail")
		r.fault("a 2", "fail")
		r.start("-e leaves=b", 2)
		r.resume("--allow-new-vars -e leaves=a", 0)
		r.did("b 1, a 2")
	}},
	{"a shuffle and a random number are kept", localPlay + `  - set_fact: {n: "{{ 1000000000 | random }}"}
  - FX {{ n }}
  - command: sh fx {{ inventory_hostname }} {{ n }} {{ 'again' if go else nope }}
  order: shuffle
`, func(r repair) {
		r.start("-i a,b,c,d,e,f -e '{go: false}'", 2)
		first := strings.Split(strings.TrimSpace(r.read("log")), "\n")
		r.did(strings.Join(first, ", "))
		r.resume("-i a,b,c,d,e,f --allow-new-vars -e '{go: true}'", 0)
		r.did(strings.Join(first, " again, ") + " again")
	}},
	{"a loop is known by its items", localPlay + "  - FX {{ item }}\n    loop: '{{ list }}'\n    register: r\n  - FX {{ r.results | map(attribute='stdout') | join(' ') }}\n", func(r repair) {
		r.fault("a 2", "fail")
		r.start("-i a, -e '{list: [1, 2, 3]}'", 2)
		r.did("a 1, a 3")
		r.resume("-i a, --allow-new-vars -e '{list: [1, 2, 4]}'", 1, "site.yml:4", "no longer holds 1 of the 2 items")
		r.edit("site.yml", "loop:", "tags:")
		r.resume("-i a, --allow-new-vars -e '{list: [x]}'", 1, "site.yml:4", "has lost its loop")
		r.edit("site.yml", "tags:", "loop:")
		r.resume("-i a, --allow-new-vars -e '{list: [3, 1, 1]}'", 0)
		r.did("a 1, a a 3 a 1 a 1")
	}},
	{"a host keeps its order through an include's loop", localPlay + `  - FX 0
  - include_tasks: inner.yml
    loop: "{{ [2] if inventory_hostname == 'a' else [1, 2] }}"
  - FX saw {{ seen }}
`, func(r repair) {
		r.write("inner.yml", "- FX {{ item }}\n- set_fact: {seen: \"{{ seen | default('') }}x{{ item }}\"}\n")
		r.fault("a 0", "fail")
		r.fault("b 2", "fail")
		r.start("", 2)
		r.resume("", 0)
		r.did("b 0, b 1, a 0, a 2, b 2, a saw x2, b saw x1x2")
	}},
	{"a missing file is included once it is there", localPlay + "  - FX 1\n  - include_tasks: more.yml\n", func(r repair) {
		r.start("-i a,", 2)
		r.edit("site.yml", "more.yml", "other.yml")
		r.write("other.yml", "- FX 2\n")
		r.resume("-i a,", 0, "ok=3 ")
		r.did("a 1, a 2")
	}},
	{"an edited file of include_vars is read again on request", localPlay + `  - include_vars: "{{ item }}"
    with_first_found: [v.yml]
  - FX 1 {{ word }}
  - FX 2 {{ word }}
  - FX 3 {{ word }}
`, func(r repair) {
		r.write("v.yml", "word: old\n")
		r.fault("a 2 old", "fail")
		r.start("", 2)
		r.did("a 1 old, b 1 old, b 2 old, b 3 old")
		r.write("v.yml", "word: new\n")
		r.fault("a 2 old", "fail")
		r.resume("", 2, "v.yml has changed since include_vars read it")
		r.write("v.yml", "word: [\n")
		r.resume("--reload-vars", 2)
		r.write("v.yml", "word: new\n")
		r.fault("a 3 new", "fail")
		r.resume("--reload-vars", 2)
		if out := r.resume("", 0, "site.yml:8) on a", "a                          : ok=4"); strings.Contains(out, "WARNING") {
			r.Errorf("the new values were not kept:\n%s", out)
		}
		r.did("a 2 new, a 3 new")
	}},
	{"jobs in the controller", localPlay + `  - uri: {url: "http://127.0.0.1:1/"}
    async: 60
    poll: 0
    register: ended
  - async_status: {jid: "{{ ended.ansible_job_id }}"}
    register: status
    until: status.finished
    retries: 100
    delay: 0.1
    ignore_errors: true
  - lineinfile: {path: out, line: x, create: true, validate: "sh -c 'sleep 1; test -f go' %s"}
    async: 60
    poll: 0
    register: lost
  - set_fact: {id: "{{ lost.ansible_job_id }}"}
  - FX 1
  - async_status: {jid: "{{ item }}"}
    loop: ["{{ ended.ansible_job_id }}", "{{ id }}"]
    register: status
    until: status.finished
    retries: 100
    delay: 0.1
    failed_when: false
  - FX {{ status.results[0].status }} {{ status.results[1].changed }}
`, func(r repair) {
		r.fault("a 1", "before")
		r.start("-i a,", killed)
		r.resume("-i a,", 1, "site.yml:14), whose job ran in the controller")
		r.write("go", "")
		r.resume("-i a, --if-unknown run", 0)
		r.did("a 1, a -1 True")
		if r.read("out") != "x\n" {
			r.Error("the lost job did not run again")
		}
	}},
	{"several playbooks", threeTasks, func(r repair) {
		r.write("two.yml", localPlay+"  - FX 4\n")
		r.fault("a 4", "fail")
		r.start("two.yml -i a,", 2)
		r.resume("-i a,", 1, "the playbooks 'site.yml,two.yml'")
		r.resume("two.yml -i a,", 0)
		r.did("a 1, a 2, a 3, a 4")
	}},
	{"other options and hosts", threeTasks + "  - fail:\n    when: stop | default(true)\n", func(r repair) {
		r.play("--check --journal dry site.yml", 2)
		r.play("--resume dry site.yml", 1, "made with --check")
		r.start("--limit a,c", 2)
		r.resume("--limit a,c --check", 1, "made without --check")
		r.resume("--limit a,c --tags x", 1, "--tags 'all'")
		r.resume("", 1, "--limit 'a,c'")
		r.did("a 1, a 2, a 3")
		r.resume("--limit a,c -i c, --allow-new-vars -e '{stop: false}'", 0, "did not come to all", "for a.")
		r.resume("--limit a,c -i a,b,c -e '{stop: false}'", 0)
		r.did("c 1, c 2, c 3")
		r.play("--if-unknown run site.yml", 2, "need --resume")
	}},
	{"another inventory with the same names", threeTasks, func(r repair) {
		r.write("staging", "a\n")
		r.write("production", "a\n")
		r.fault("a 2", "fail")
		r.start("-i staging", 2)
		r.resume("-i production", 1, "the inventory files", "/staging'", "/production'")
		r.write("moved/staging", "a\n")
		r.write("moved/site.yml", threeTasks)
		r.write("moved/fx", "cd ..; sh fx $*")
		r.play("--resume j -i moved/staging moved/site.yml", 0)
		r.did("a 1, a 2, a 3")
	}},
	{"marks and secrets", localPlay + `  - command: cat said
    register: said
  - set_fact: {copy: "{{ said.stdout }}", hidden: correct-horse-battery}
    no_log: true
  - command: echo {{ hidden }}
    no_log: true
    register: read
  - FX 1
  - debug: {msg: "<{{ copy }}|{{ said.stdout }}|{{ hidden | length }}>"}
  - command: echo is {{ read.stdout }}
`, func(r repair) {
		r.write("said", "{{ 6*7 }}")
		r.fault("a 1", "fail")
		r.start("", 2)
		info, err := os.Stat(filepath.Join(r.dir, "j"))
		if err != nil || info.Mode().Perm() != 0o600 || strings.Contains(r.read("j"), "horse") {
			r.Errorf("the journal is not private: %v, %v", info, err)
		}
		r.resume("-v", 0, "<{{ 6*7 }}|{{ 6*7 }}|21>", `"stdout": "is ********"`)
	}},
	{"a full disk stops the run", localPlay + "  - FX 1\n  - set_fact: {big: \"{{ 'x' * 9000000 }}\"}\n  - FX 2\n", func(r repair) {
		r.play("--check site.yml", 0) // the limit must not meet the compile cache
		r.write("limited", "#!/bin/sh\ntrap '' XFSZ\nulimit -f 4000\nexec \"$@\"\n")
		out, err := r.command("sh", "limited", filepath.Join(r.bin, "wasible"), "playbook", "-c", "local", "-i", "a,", "--journal", "j", "site.yml").CombinedOutput()
		if err == nil || !strings.Contains(string(out), "the journal cannot be written") {
			r.Errorf("%v:\n%s", err, out)
		}
		r.did("a 1")
		r.resume("-i a,", 0)
		r.did("a 2")
	}},
}
