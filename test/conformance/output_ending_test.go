//go:build !lab && linux

package conformance

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestOutputIsFinishedOrTheStatusSaysNot(t *testing.T) {
	bin := build(t)
	t.Run("a full disk", func(t *testing.T) { testFullDisk(t, bin) })
	t.Run("signals", func(t *testing.T) { testSignals(t, bin) })
	t.Run("nohup", func(t *testing.T) { testNohup(t, bin) })
	t.Run("nobody reads the output", func(t *testing.T) { testStalledStdout(t, bin) })
	t.Run("nobody reads the events", func(t *testing.T) { testStalledEvents(t, bin) })
	t.Run("a signal while nobody reads", func(t *testing.T) { testSignalWhileStalled(t, bin) })
	t.Run("a question while nobody reads", func(t *testing.T) { testQuestionWhileStalled(t, bin) })
}

// shell runs a script in which wasible is on PATH.
func (p project) shell(script string) *exec.Cmd {
	cmd := exec.CommandContext(p.Context(), "sh", "-c", script)
	cmd.Dir, cmd.Env = p.dir, append(os.Environ(), "PATH="+p.bin+":"+os.Getenv("PATH"))
	return cmd
}

func (p project) await(name string) {
	p.Helper()
	p.awaitText(name, "")
}

func (p project) awaitText(name, text string) {
	p.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !p.has(name) || !strings.Contains(p.read(name), text); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("no file %s with %q came to be", name, text)
		}
	}
}

func (p project) lastEvent() string {
	lines := strings.Split(strings.TrimSpace(p.read("events")), "\n")
	return lines[len(lines)-1]
}

func testFullDisk(t *testing.T, bin string) {
	p := newProject(t, bin, map[string]string{"site.yml": "[{hosts: all, gather_facts: false, tasks: [debug: ]}]", "tree/other": ""})
	if err := os.Symlink("/dev/full", filepath.Join(p.dir, "tree/localhost")); err != nil {
		t.Fatal(err)
	}
	const play = "wasible " + runSite + " --events events"
	for script, lost := range map[string]string{
		play + " >/dev/full": "standard output",
		"ANSIBLE_STDOUT_CALLBACK=json " + play + " >/dev/full":                               "standard output",
		play + " --list-tasks >/dev/full":                                                    "standard output",
		"wasible inventory -i a, --list >/dev/full":                                          "standard output",
		"wasible --version >/dev/full":                                                       "standard output",
		"wasible --help >/dev/full":                                                          "standard output",
		play + " --report /dev/full":                                                         "the output of --report",
		"ANSIBLE_LOG_PATH=/dev/full " + play:                                                 "the log",
		"wasible adhoc localhost -m debug --events events -t tree":                           "the output of --tree",
		"ulimit -f 0; ANSIBLE_CALLBACKS_ENABLED=junit JUNIT_OUTPUT_DIR=. wasible " + runSite: "the output of junit",
	} {
		cmd := p.shell(script)
		out, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != 1 || strings.Count(string(out), "ERROR! ") != 1 || !strings.Contains(string(out), "ERROR! "+lost+" is incomplete") {
			t.Errorf("%s: %v\n%s", script, cmd.ProcessState, out)
		}
		if strings.Contains(script, "--events") && !strings.Contains(p.lastEvent(), `"exit":1,`) {
			t.Errorf("%s: the last event is %s", script, p.lastEvent())
		}
	}
}

// waitingSite says when its command has begun, and ends it once there is a file named go.
const waitingSite = `
- hosts: all
  gather_facts: false
  tasks:
    - {name: Waiting, shell: "touch begun; while [ -e begun ] && [ ! -e go ]; do sleep 0.02; done; touch ended"}
    - {command: touch next}
`

func testSignals(t *testing.T, bin string) {
	const slowInventory = "#!/bin/sh\ntouch begun; while [ -e begun ] && [ ! -e go ]; do sleep 0.02; done\n"
	for name, test := range map[string]struct {
		inventory string
		signals   []syscall.Signal
	}{
		"hang-up":             {"node,", []syscall.Signal{syscall.SIGHUP, syscall.SIGHUP}},
		"termination":         {"node,", []syscall.Signal{syscall.SIGTERM}},
		"two at once":         {"node,", []syscall.Signal{syscall.SIGINT, syscall.SIGTERM}},
		"before the run":      {"script", []syscall.Signal{syscall.SIGTERM}},
		"hang-up before that": {"script", []syscall.Signal{syscall.SIGHUP}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, bin, map[string]string{"site.yml": waitingSite, "script": slowInventory})
			cmd := p.shell("chmod +x script; exec env --default-signal wasible playbook -c local site.yml --events events --report page.html -i " + test.inventory)
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			p.await("begun")
			for _, signal := range test.signals {
				_ = cmd.Process.Signal(signal) // the first may have ended it
			}
			_ = cmd.Wait()
			if cmd.ProcessState.ExitCode() != 99 || !strings.Contains(p.lastEvent(), `"type":"end","exit":99`) ||
				!strings.HasSuffix(p.read("page.html"), "</html>\n") || p.has("next") {
				t.Errorf("%v; the last event is %s; the page has %d bytes", cmd.ProcessState, p.lastEvent(), len(p.read("page.html")))
			}
			p.write("go", "")
			if name == "hang-up" { // it does not end commands
				p.await("ended")
			}
		})
	}
}

func testNohup(t *testing.T, bin string) {
	p := newProject(t, bin, map[string]string{"site.yml": waitingSite})
	cmd := p.shell("exec nohup wasible " + runSite)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	p.await("begun")
	if err := cmd.Process.Signal(syscall.SIGHUP); err != nil {
		t.Fatal(err)
	}
	p.write("go", "")
	if err := cmd.Wait(); err != nil || !p.has("next") {
		t.Errorf("the run did not go on: %v", err)
	}
}
