//go:build lab

package scale

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// usage is what a process holds.
type usage struct {
	descriptors, residentMB int
	instances               int // each reserves 4 GiB of address space
}

func (r *process) usageAt(task string) usage {
	r.Helper()
	for !strings.Contains(r.output(), "TASK ["+task+"]") {
		time.Sleep(50 * time.Millisecond)
		if r.ended() {
			r.Fatalf("it ended early:\n%s", r.expect(0))
		}
	}
	folder := fmt.Sprint("/proc/", r.cmd.Process.Pid)
	descriptors, err := os.ReadDir(folder + "/fd")
	must(r.T, err)
	status, err := os.ReadFile(folder + "/status")
	must(r.T, err)
	kib := func(field string) int {
		n, err := strconv.Atoi(string(regexp.MustCompile(field + `:\s*(\d+)`).FindSubmatch(status)[1]))
		must(r.T, err)
		return n
	}
	return usage{len(descriptors), kib("VmRSS") >> 10, kib("VmSize") >> 22}
}

func TestManyResultsLeakNothing(t *testing.T) {
	const hosts, tasks = 4, 4
	rounds := size(1600, 100000) / hosts / tasks
	p := labProject(t, hosts, fmt.Sprintf(`
- hosts: all
  gather_facts: false
  tasks:
    - {include_tasks: round.yml, loop: "{{ range(%[1]d) }}"}
    - {name: early, debug: }
    - {include_tasks: round.yml, loop: "{{ range(%[1]d, %[2]d) }}"}
    - {name: late, pause: {seconds: 600}}
`, rounds/5, rounds))
	p.write("round.yml", `
- {stat: {path: "/tmp/missing-{{ item }}"}, register: seen}
- {command: "echo {{ item }}", register: said}
- template: {src: note.j2, dest: "/tmp/note-{{ inventory_hostname }}"}
- set_fact: {last: "{{ seen | combine(said) | to_json | hash('sha1') }}"}
`)
	p.write("note.j2", "{{ (item // 10) | string | b64encode }}\n")
	r := p.start()
	early, late := r.usageAt("early"), r.usageAt("late")
	r.signal(syscall.SIGQUIT) // Go prints every goroutine, its own too
	output := r.expect(2)
	wantCount(t, output, "TASK [set_fact]", rounds)
	goroutines := len(regexp.MustCompile(`(?m)^created by (github|golang)`).FindAllString(output, -1))
	t.Logf("%d results: %+v, then %+v and %d goroutines", rounds*hosts*tasks, early, late, goroutines)
	if late.descriptors > early.descriptors+2 || late.instances > 3*hosts || late.residentMB > early.residentMB+100 ||
		goroutines == 0 || goroutines > 25*hosts {
		t.Error("something leaks")
	}
}
