//go:build !lab && linux

package conformance

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// noisySite prints far more than a pipe holds, by each way there is, and then makes a file named done.
const noisySite = `
- hosts: all
  gather_facts: false
  tasks:
    - {debug: {msg: "mark-{{ item }} {{ 'x' * 4000 }}"}, loop: "{{ range(200) | list }}"}
    - include_vars: twice.yml
    - set_fact: {a: "{{ lookup('pipe', 'echo mark-$((200 + 1)) >&2') }}"}
    - debug: {msg: mark-202}
    - command: touch done
    - {shell: "while [ -e done ]; do sleep 0.1; done", when: wait is defined}
`

func noisyProject(t *testing.T, bin string) project {
	return newProject(t, bin, map[string]string{"site.yml": noisySite, "twice.yml": "{mark-200: 1, mark-200: 2}"})
}

// stalled starts a script whose standard output and standard error nobody reads, until finish.
func (p project) stalled(script string) (cmd *exec.Cmd, finish func() string) {
	reader, writer, err := os.Pipe()
	if err != nil {
		p.Fatal(err)
	}
	defer writer.Close()
	p.Cleanup(func() { reader.Close() })
	cmd = p.shell(script)
	cmd.Stdout, cmd.Stderr = writer, writer
	if err := cmd.Start(); err != nil {
		p.Fatal(err)
	}
	return cmd, func() string {
		out, _ := io.ReadAll(reader)
		if err := cmd.Wait(); err != nil {
			p.Errorf("%s: %v", script, err)
		}
		return string(out)
	}
}

// checkMarks wants each of the marks up to last once, and in order.
func checkMarks(t *testing.T, text string, last int) {
	t.Helper()
	var want []string
	for i := range last + 1 {
		want = append(want, fmt.Sprint("mark-", i))
	}
	got := slices.Compact(regexp.MustCompile(`mark-\d+`).FindAllString(text, -1))
	if !slices.Equal(got, want) {
		t.Errorf("the output has %v", got)
	}
}

func testStalledStdout(t *testing.T, bin string) {
	p := noisyProject(t, bin)
	_, finish := p.stalled("ANSIBLE_CALLBACKS_ENABLED=profile_tasks exec wasible " + runSite + " --profile")
	p.await("done")
	const stall = 3 * time.Second
	time.Sleep(stall)
	out := finish()
	checkMarks(t, out, 202)
	if !regexp.MustCompile(`(?s)mark-202.*PLAY RECAP.*site\.yml:\d+`).MatchString(out) {
		t.Errorf("the recap and the profile are not last: %s", out[max(len(out)-2000, 0):])
	}
	// The stall began within the loop. A format that read the clock would charge it to that task.
	found := regexp.MustCompile(`\ndebug -+ ([\d.]+s)`).FindStringSubmatch(out)
	if found == nil {
		t.Fatal("profile_tasks has no summary")
	}
	if took, err := time.ParseDuration(found[1]); err != nil || took >= stall {
		t.Errorf("the loop is said to have taken %s", found[1])
	}
}

func testStalledEvents(t *testing.T, bin string) {
	p := noisyProject(t, bin)
	path := filepath.Join(p.dir, "events")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	_, finish := p.stalled("exec wasible " + runSite + " --events events >out 2>&1")
	fifo, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer fifo.Close()
	p.await("done")
	done := time.Now()
	var messages, kinds []string
	for lines := json.NewDecoder(fifo); lines.More(); {
		var line struct {
			Type string
			Time time.Time
			Data struct{ Msg string }
		}
		if err := lines.Decode(&line); err != nil {
			t.Fatal(err)
		}
		if line.Type == "item" && line.Time.After(done) {
			t.Fatalf("an event of before %v has the time %v", done, line.Time)
		}
		messages, kinds = append(messages, line.Data.Msg), append(kinds, line.Type)
	}
	finish()
	checkMarks(t, strings.ReplaceAll(strings.Join(messages, " "), "mark-202", "mark-200"), 200)
	if !strings.HasSuffix(strings.Join(kinds, " "), "result recap end") {
		t.Errorf("the events are %v", kinds)
	}
}

func testSignalWhileStalled(t *testing.T, bin string) {
	for name, test := range map[string]struct {
		flags  string
		signal syscall.Signal
	}{
		"termination":   {" -e wait=1", syscall.SIGTERM},
		"hang-up":       {" -e wait=1", syscall.SIGHUP},
		"after the run": {"", syscall.SIGTERM},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := noisyProject(t, bin)
			cmd, _ := p.stalled("exec env --default-signal wasible " + runSite + " --events events --report page.html" + test.flags)
			p.await("done")
			if test.flags == "" {
				p.awaitText("page.html", "</html>") // which does not wait for the reader
			}
			if err := cmd.Process.Signal(test.signal); err != nil {
				t.Fatal(err)
			}
			_ = cmd.Wait()
			if cmd.ProcessState.ExitCode() != 99 || !strings.Contains(p.lastEvent(), `"type":"end","exit":99`) ||
				!strings.HasSuffix(p.read("page.html"), "</html>\n") {
				t.Errorf("%v; the last event is %s; the page has %d bytes", cmd.ProcessState, p.lastEvent(), len(p.read("page.html")))
			}
		})
	}
}

// A question must come after all that went before it, however far behind the reader is.
func testQuestionWhileStalled(t *testing.T, bin string) {
	p := noisyProject(t, bin)
	_, finish := p.stalled(`printf 'y\ny\ny\ny\nc\n' | wasible ` + runSite + " --step --events events")
	p.awaitText("events", "mark-199")
	out := finish()
	checkMarks(t, out, 202)
	if !regexp.MustCompile(`(?s)mark-199[^:]*\}\s*Perform task: TASK: include_vars`).MatchString(out) {
		t.Errorf("the second question is out of place: %s", out[max(len(out)-2000, 0):])
	}
}
