package htmlreport

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
)

// project is a folder in which a real wasible runs site.yml, on local hosts.
type project struct {
	*testing.T
	*browser
	program, dir string
}

func (p project) write(name, text string) {
	must(p, os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o600))
}

func (p project) command(words ...string) (output string, status int) {
	cmd := exec.CommandContext(p.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Env = p.dir, append(os.Environ(), "ANSIBLE_GATHERING=explicit", "SUDO_USER=", "WASIBLE_ANSIBLE_VERSION=2.17.6")
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

// run opens the report of a run that must end with some status.
func (p project) run(flags string, status int) tab {
	p.Helper()
	out, got := p.command(append([]string{p.program}, strings.Fields("playbook site.yml -c local --report page.html "+flags)...)...)
	if got != status {
		p.Fatalf("exit status %d, want %d:\n%s", got, status, out)
	}
	html, err := os.ReadFile(filepath.Join(p.dir, "page.html"))
	must(p, err)
	return p.open(p.T, html, 1200)
}

func TestRealRuns(t *testing.T) {
	b := startBrowser(t)
	program := filepath.Join(t.TempDir(), "wasible")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-trimpath", "-o", program, "../../cmd/wasible").CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	for name, check := range map[string]func(project){
		"check mode": checkDryRun, "rescues": checkRescues, "resume": checkResume, "never ran": checkNeverRan,
		"causes": checkCauses, "which run": checkAbout,
	} {
		t.Run(name, func(t *testing.T) { check(project{t, b, program, t.TempDir()}) })
	}
}

func checkDryRun(p project) {
	p.write("site.yml", `
- hosts: all
  tasks:
    - {name: Predict, copy: {content: x, dest: predicted}, diff: true}
    - {name: Write, copy: {content: x, dest: "{{ inventory_hostname }}"}, check_mode: "{{ inventory_hostname == 'a' }}", tags: real}
- hosts: all
  check_mode: false
  tasks: [{name: Look, debug: {}}]
`)
	page := p.run("-i a,b --check --skip-tags real", 0)
	page.shows("h1, #notes", "~2 hosts would change")
	page.shows("#diffs .badge", "~would change")

	page = p.run("-i a,b --check", 0)
	page.shows("h1, #notes button", "Δ1 host changed, 2 hosts would change", "Write")
	page.shows(".cell, .mode", "~", "~", "run for real", "~", "Δ", "run for real", "✓", "✓")

	page = p.run("-i a,b --tags real", 0)
	page.shows("h1, .cell, .mode", "~1 host would change", "check mode", "~", "✓")
}

func checkRescues(p project) {
	p.write("site.yml", `
- hosts: all
  tasks:
    - block: [{name: Caught, fail: {}}]
      rescue: [{debug: {}}]
    - {name: Fatal, fail: {}, when: inventory_hostname == 'a', tags: fatal}
    - {name: Error, debug: {}, changed_when: true, notify: absent, tags: error}
`)
	page := p.run("-i a,b --skip-tags error", 2)
	page.shows("h1, #failures h3", "✕1 host failed", "Fatal")
	page.shows(".cell", "r", "r", "✓", "✓", "✕", "–")
	page = p.run("-i a, --skip-tags fatal", 1)
	page.shows("h1, .cell", "?The run did not finish", "r", "✓", "?")
}

func checkResume(p project) {
	p.write("site.yml", `
- hosts: all
  tasks:
    - {name: "Earlier {{ db_password }}", copy: {content: "{{ db_password }}", dest: "{{ inventory_hostname }}{{ item }}"}, loop: [1, 2], diff: true}
    - {name: Hidden, debug: {msg: classified}, no_log: true}
    - {name: Gate, assert: {that: "inventory_hostname == 'a' or 'open' is file"}}
`)
	p.write("key", "key")
	p.write("vault", "db_password: classified-word")
	if out, status := p.command(p.program, "vault", "encrypt", "--vault-password-file", "key", "vault"); status != 0 {
		p.Fatal(out)
	}
	const flags = "-i a,b -e @vault --vault-password-file key "
	p.run(flags+"--journal journal", 2)
	p.write("open", "")
	page := p.run(flags+"--resume journal", 0)
	page.shows("h1", "Δ2 hosts changed")
	page.shows("#recap tbody tr", "a3100000", "b3100000")
	page.shows(".cell.restored", "Δ", "Δ", "✓", "✓", "✓")
	page.shows(".cell:not(.restored), #slowest button", "✓", "Gate")
	page.await(`/^This run was resumed from journal. It took 5 results/.test(document.querySelector("#notes").innerText)`, "true")
	page.await(`document.querySelector("#diffs").checkVisibility() && !document.querySelector("#run").text.includes("classified")`, "true")
	p.run(flags+"--resume journal", 0).shows("h1, #notes li", "✓No task ran", "The run in journal had finished, so nothing was resumed.")
}

func checkNeverRan(p project) {
	p.write("site.yml", `
- name: Roll
  hosts: all
  serial: 2
  any_errors_fatal: true
  tasks: [{fail: {}, when: inventory_hostname == 'c'}]
- {name: Announce, hosts: [a, b], tasks: [debug: ]}
`)
	page := p.run("-i a,b,c,d,e,f", 2)
	page.shows("h1", "✕1 host failed, 1 host cut short, 2 hosts and 1 play never ran")
	page.shows("#not-run :is(h3, .host)", "Stopped because another host failed", "d", "Roll never ran on these hosts", "e", "f", "Announce never ran")
	page.filter("e")
	page.shows("#no-match h2, #not-run :is(h3, .host)", "No result matches", "Roll never ran on these hosts", "e")
}

func checkCauses(p project) {
	p.write("site.yml", `
- hosts: all
  tasks:
    - {shell: "exit {{ 42 if inventory_hostname == 'a' else 43 }}", when: "inventory_hostname in 'ab'"}
    - {assert: {that: ["inventory_hostname != 'c'", "false"]}}
`)
	page := p.run("-i a,b,c,d -f 1", 2)
	page.shows("#failures :is(.host, .block:not(.source) pre)", "a", "non-zero return code", "42", "b", "non-zero return code", "43",
		"c", "Assertion failed", "assertion: inventory_hostname != 'c'", "d", "Assertion failed", "assertion: false")
}

func checkAbout(p project) {
	p.write("site.yml", "[{hosts: all, tasks: [debug: ]}]")
	p.write("hosts", "a\nb\n")
	account, err := user.Current()
	must(p, err)
	machine, err := os.Hostname()
	must(p, err)
	operator := fmt.Sprintf("%s@%s", account.Username, machine)
	for _, words := range []string{"init -q", "add site.yml", "-c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -qm first"} {
		if out, status := p.command(strings.Fields("git " + words)...); status != 0 {
			p.Fatalf("git %s: %s", words, out)
		}
	}
	commit, _ := p.command("git", "rev-parse", "HEAD")
	p.run("-i hosts -l a", 0).shows("#about dd", "site.yml", "hosts", "--limit a", operator, commit[:12], "ansible-core 2.17.6")
	p.write("site.yml", "[broken")
	p.run("-i hosts", 4).shows("#about dd", "site.yml", "hosts", operator, commit[:12]+" and uncommitted changes", "ansible-core 2.17.6")
}
