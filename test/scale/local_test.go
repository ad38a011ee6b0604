//go:build !lab

package scale

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestSlicesCoverEveryHostOnce(t *testing.T) {
	const slices = 4
	for _, hosts := range []int{2, 100} { // the first leaves slices empty
		p := newProject(t, fmt.Sprintf("web[1:%d]", hosts), "- {hosts: all, gather_facts: false, tasks: [debug: ]}")
		for first := range 2 {
			var all strings.Builder
			for i := range slices {
				output := p.run("--slice", fmt.Sprintf("%d/%d", first+i, slices))
				if n := strings.Count(output, "ok: ["); hosts == 100 && (n < 15 || n > 35) {
					t.Errorf("slice %d has %d hosts of 100", first+i, n)
				}
				all.WriteString(output)
			}
			for i := range hosts {
				wantCount(t, all.String(), fmt.Sprintf("ok: [web%d]", i+1), 1)
			}
			wantCount(t, all.String(), "WARNING", 0)
		}
	}
}

func TestSlicingWarnsWhereItChangesAPlay(t *testing.T) {
	p := newProject(t, "web[1:20]", `
- {hosts: localhost, gather_facts: false, tasks: [add_host: {name: web1}]}
- hosts: all
  gather_facts: false
  serial: 5
  max_fail_percentage: 10
  any_errors_fatal: true
  tasks:
    - debug: {msg: "{{ groups.all | map('extract', hostvars, 'inventory_hostname') }}"}
      run_once: true
`)
	wantCount(t, p.run(), "WARNING", 0)
	for _, slice := range []string{"1/2", "2/2"} {
		output := p.run("--slice", slice)
		for _, topic := range []string{
			"a play on the implicit localhost", "a host runs only if add_host", "serial", "max_fail_percentage", "any_errors_fatal", "run_once", "hostvars",
		} {
			wantCount(t, output, "[WARNING]: With --slice, "+topic, 1)
		}
	}
}

func TestProfileChargesEachActivity(t *testing.T) {
	output := newProject(t, "here ansible_connection=local", `
- hosts: all
  gather_facts: false
  tasks:
    - command: sleep 0.2
    - debug: {msg: "{% for i in range(20000) %}{{ i | ternary('', i) }}{% endfor %}"}
`).run("--profile")
	figures := regexp.MustCompile(`(\S+) +(\S+) +(\S+) +\S+ +\S+ +2 +0  all tasks`).FindStringSubmatch(output)
	if figures == nil {
		t.Fatal(output)
	}
	for i, least := range []float64{0.2, 0.001, 0.001} { // hosts, guests, templates
		if spent, _ := strconv.ParseFloat(figures[i+1], 64); spent < least {
			t.Errorf("column %d is below %v:\n%s", i+1, least, output)
		}
	}
}

func TestCtrlCEndsLocalCommandsAndJobs(t *testing.T) {
	p := newProject(t, "here ansible_connection=local", `
- hosts: all
  gather_facts: false
  tasks:
    - {wait_for: {path: /nonexistent, timeout: 600}, async: 600, poll: 0}
    - shell: echo $$ >new && mv new pid && exec sleep 600
    - debug: {msg: too far}
`)
	r, pid := p.start(), 0
	eventually(t, "the command runs", func() bool {
		text, _ := os.ReadFile(filepath.Join(p.dir, "pid"))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	})
	r.signal(syscall.SIGINT)
	output := r.expect(99)
	wantCount(t, output, ": ok=1 ", 1)
	wantCount(t, output, "too far", 0)
	eventually(t, "the command has ended", func() bool {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z")
	})
}
