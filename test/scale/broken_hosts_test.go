//go:build lab

package scale

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

// sent is a folder on node1, in which each command notes that it has been started.
const sent = "/home/deploy/sent"

// hang is a program that notes its start and, the first time on h1, runs until the notes are removed.
const hang = `#!/bin/sh
[ "$1" = h1 ] || exit 0
echo started >>` + sent + `/$2
[ "$(wc -l <` + sent + `/$2)" = 1 ] || exit 0
while [ -d ` + sent + ` ]; do sleep 0.5; done
`

// shape is a way to write the task that the fault cuts off.
type shape struct {
	name, task string
	args       []string
	goesOn     bool // h1 runs the next task
}

const hangTask = `command: "{{ hang }}"`

var shapes = []shape{
	{name: "plain", task: hangTask},
	{name: "until", task: hangTask + ", register: r, until: r is success, retries: 3, delay: 1"},
	{name: "retries", task: hangTask + ", retries: 3, delay: 1, become: true", args: []string{"-e", "ansible_ssh_retries=5"}},
	{name: "loop", task: hangTask + ", loop: [1], retries: 3, delay: 1"},
	{name: "ignored", task: hangTask + ", ignore_unreachable: true, retries: 3, delay: 1", goesOn: true},
	{name: "write", task: `copy: {content: new, dest: "/home/deploy/kept-{{ inventory_hostname }}", validate: "{{ hang }} %s"}`},
	{name: "bastion", task: hangTask + ", retries: 3, delay: 1", args: []string{"--ssh-extra-args", "-o ProxyJump=root@198.18.1.2"}},
}

// startHanging has h1, on node1, hang in each shape's task, with a run for each. The other hosts are on other machines.
func startHanging(t *testing.T, shapes []shape, h1Variables string) (runs []*process) {
	onNode1(t, fmt.Sprintf("rm -rf %[1]s; mkdir -m 777 %[1]s; printf old >/home/deploy/kept-h1", sent))
	t.Cleanup(func() {
		onNode1(t, "rm -r /home/deploy/kept-h1 "+sent)
		waitForNoShells(t)
	})
	for _, s := range shapes {
		p := labProject(t, hostsOf(t, s), fmt.Sprintf(`
- hosts: all
  gather_facts: false
  vars: {hang: "sh -c {{ lookup('file', 'hang') | quote }} sh {{ inventory_hostname }} %s"}
  tasks:
    - {%s}
    - {name: next, debug: }
`, s.name, s.task))
		p.write("hang", hang)
		p.write("h1.ini", "h1 "+h1Variables)
		runs = append(runs, p.start(append([]string{"-i", "h1.ini"}, s.args...)...))
	}
	// The others finish the task first, so that the fault is timed on an idle controller.
	for i, r := range runs {
		eventually(t, "the other hosts have done the task", func() bool {
			return r.ended() || strings.Count(r.output(), ": [h") >= hostsOf(t, shapes[i])-1
		})
	}
	eventually(t, "every command runs", func() bool {
		return strings.Count(onNode1(t, "ls "+sent), "\n") == len(shapes) || slices.ContainsFunc(runs, (*process).ended)
	})
	return runs
}

// compileModules fills the compile cache, which would otherwise count against a limit.
func compileModules(t *testing.T) {
	labProject(t, 1, "- {hosts: all, gather_facts: false, tasks: [command: \"true {{ 1 | quote }}\"]}").run()
}

func hostsOf(t *testing.T, s shape) int {
	if s.name == "plain" {
		return labHosts(t)
	}
	return 2
}

func wantEachSentOnce(t *testing.T, shapes []shape) {
	t.Helper()
	want := []string{"/home/deploy/kept-h1:old"}
	for _, s := range shapes {
		want = append(want, s.name+":started")
	}
	got := strings.Fields(onNode1(t, "cd "+sent+" && grep '' /home/deploy/kept-h1 *"))
	slices.Sort(want)
	if !slices.Equal(slices.Sorted(slices.Values(got)), want) {
		t.Errorf("the host has %q, want %q", got, want)
	}
}

// linksToNode1 lists the controller's open connections to node1.
func linksToNode1(t *testing.T) (links []string) {
	listing, err := exec.Command("ss", "-Htn", "state", "established", "dst", "198.18.1.1").Output()
	must(t, err)
	for line := range strings.Lines(string(listing)) {
		links = append(links, strings.Fields(line)[2])
	}
	return links
}

var faults = []struct {
	name  string
	cause func(*testing.T) (mend func())
}{
	{"reboot", func(t *testing.T) func() {
		// A host with systemd shuts down in order, and a light one stops dead.
		onNode1(t, "touch /run/old-boot; (sleep 0.2; if [ -d /run/systemd/system ]; then systemctl reboot; else reboot -ff; fi) </dev/null >/dev/null 2>&1 &")
		const booted = `[ ! -e /run/old-boot ] && { [ ! -d /run/systemd/system ] || systemctl is-system-running --wait | grep -qE 'running|degraded'; }`
		return func() {
			eventually(t, "node1 is back", func() bool { return exec.Command(os.Getenv("LAB_TOOL"), "sh", "node1", booted).Run() == nil })
		}
	}},
	{"stall", func(t *testing.T) func() {
		lab(t, "freeze", "node1")
		return func() { lab(t, "thaw", "node1") }
	}},
	{"lost link", func(t *testing.T) func() {
		lab(t, "link", "node1", "down")
		return func() { lab(t, "link", "node1", "up") }
	}},
}

func TestABrokenHostIsReportedAndGetsNoCommandTwice(t *testing.T) {
	// The limit is one interval more than the probes take. At full size the settings are the defaults.
	settings, limit := "ansible_ssh_args='-o ServerAliveInterval=1 -o ServerAliveCountMax=3'", 4*time.Second
	if *long {
		settings, limit = "", time.Minute
	}
	const margin = 20 * time.Second
	compileModules(t)
	for _, fault := range faults {
		t.Run(fault.name, func(t *testing.T) {
			runs := startHanging(t, shapes, settings)
			links, began := linksToNode1(t), time.Now()
			mend := fault.cause(t)
			func() {
				// The host comes back once it has been given up, so that a command that was sent again would arrive.
				defer mend()
				// The last run's connection is in a tunnel, where linksToNode1 does not see it.
				for _, r := range []*process{runs[0], runs[len(runs)-1]} {
					eventually(t, "h1 is reported", func() bool { return strings.Contains(r.output(), "fatal: [h1]") || r.ended() })
				}
				took := time.Since(began)
				t.Logf("reported after %s", took.Round(time.Millisecond))
				if took > limit+margin {
					t.Errorf("that is later than %s", limit)
				}
				eventually(t, "every run has given up its connection", func() bool {
					return !slices.ContainsFunc(linksToNode1(t), func(link string) bool { return slices.Contains(links, link) })
				})
			}()
			for i, s := range shapes {
				t.Run(s.name, func(t *testing.T) {
					runs[i].T = t
					wantOnlyH1Lost(runs[i], s)
				})
			}
			wantEachSentOnce(t, shapes)
		})
	}
}

func wantOnlyH1Lost(r *process, s shape) {
	r.Helper()
	status, finishers := 4, hostsOf(r.T, s)-1
	if s.goesOn {
		status, finishers = 0, finishers+1
	}
	output := r.expect(status)
	if !strings.Contains(output, "outcome is unknown") {
		r.Errorf("nothing says that the outcome is unknown:\n%s", tail(output))
	}
	wantCount(r.T, output, "RETRYING", 0)
	wantCount(r.T, output, ": ok=2 ", finishers)
}

// While sshd answers, a command that stands still cannot be told from a slow one. Only its timeout ends it.
func TestATimeoutEndsAStalledCommand(t *testing.T) {
	stalled := []shape{{name: "stalled", task: `shell: "{{ hang }} & [ {{ inventory_hostname }} != h1 ] || kill -STOP $$", timeout: 3, retries: 3, delay: 1`}}
	compileModules(t)
	output := startHanging(t, stalled, "")[0].expect(2)
	wantCount(t, output, "failed to execute in the expected time frame (3)", 1)
	wantCount(t, output, ": ok=2 ", 1)
	waitForNoShells(t)
	wantEachSentOnce(t, stalled)
}

func TestAFullDiskFailsTheTaskAndKeepsTheOldFile(t *testing.T) {
	const folder = "/home/deploy/small"
	hosts := labHosts(t)
	p := labProject(t, hosts, `
- hosts: all
  gather_facts: false
  tasks:
    - file: {path: `+folder+`, state: directory}
    - copy: {src: "{{ item if inventory_hostname == 'h1' else 'tiny' }}", dest: "`+folder+`/{{ item }}"}
      loop: [inline, streamed, sftp]
    - {name: next, debug: }
`)
	// Each begins to fit, and runs out of room on the way.
	for name, size := range map[string]int{"tiny": 1, "inline": 200 << 10, "streamed": 1 << 20, "sftp": 9 << 20} {
		p.write(name, strings.Repeat("x", size))
	}
	onNode1(t, fmt.Sprintf("mkdir -p %[1]s && mount -t tmpfs -o size=128k,uid=deploy none %[1]s && cd %[1]s && "+
		"printf old | tee inline streamed >sftp && chown deploy *", folder))
	defer onNode1(t, "umount -l "+folder)
	output := p.start().expect(2)
	if told := strings.Count(output, "is the disk full?") + strings.Count(output, "No space left on device"); told != 3 {
		t.Errorf("%d of 3 failures name the cause:\n%s", told, tail(output))
	}
	wantCount(t, output, ": ok=3 ", hosts-1)
	if left := onNode1(t, "cd "+folder+" && ls -A && cat *"); left != "inline\nsftp\nstreamed\noldoldold" {
		t.Errorf("the folder holds %.200q", left)
	}
	onNode1(t, "mount -o remount,size=32m "+folder)
	wantCount(t, p.run("--limit", "h1"), ": ok=3    changed=1 ", 1)
}
