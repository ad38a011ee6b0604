//go:build !lab

package conformance

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// terminal is wasible on a pseudo-terminal.
type terminal struct {
	*testing.T
	master *os.File
	cmd    *exec.Cmd
	seen   string
	read   int // how much of seen await has passed
}

func (p project) onTerminal(words string, env ...string) *terminal {
	p.Helper()
	must := func(err error) {
		p.Helper()
		if err != nil {
			p.Fatal(err)
		}
	}
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	must(err)
	t := &terminal{T: p.T, master: os.NewFile(uintptr(fd), "ptmx")}
	p.Cleanup(func() { _ = t.master.Close() })
	must(unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	n, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	must(err)
	slave, err := os.OpenFile("/dev/pts/"+strconv.Itoa(n), os.O_RDWR|unix.O_NOCTTY, 0)
	must(err)
	defer slave.Close()
	t.resize(100)
	t.cmd = exec.CommandContext(p.Context(), filepath.Join(p.bin, "wasible"), strings.Fields(words)...)
	t.cmd.Dir, t.cmd.Env = p.dir, append(append(os.Environ(), "TERM=xterm", "NO_COLOR="), env...)
	t.cmd.Stdin, t.cmd.Stdout, t.cmd.Stderr = slave, slave, slave
	t.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	must(t.cmd.Start())
	must(t.master.SetReadDeadline(time.Now().Add(2 * time.Minute)))
	return t
}

func (t *terminal) resize(columns uint16) {
	raw, err := t.master.SyscallConn()
	if err == nil {
		_ = raw.Control(func(fd uintptr) {
			err = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: columns})
		})
	}
	if err != nil {
		t.Fatal(err)
	}
}

func (t *terminal) more() bool {
	buffer := make([]byte, 4096)
	n, err := t.master.Read(buffer)
	t.seen += string(buffer[:n])
	return err == nil
}

func (t *terminal) await(pattern string) {
	t.Helper()
	for wanted := regexp.MustCompile(pattern); ; {
		if at := wanted.FindStringIndex(t.seen[t.read:]); at != nil {
			t.read += at[1]
			return
		}
		if !t.more() {
			t.Fatalf("no %q in %q", pattern, t.seen[t.read:])
		}
	}
}

func (t *terminal) press(keys string) {
	if _, err := t.master.WriteString(keys); err != nil {
		t.Fatal(err)
	}
}

// finish returns all that was printed.
func (t *terminal) finish(status int) string {
	t.Helper()
	for t.more() {
	}
	if err := t.cmd.Wait(); t.cmd.ProcessState.ExitCode() != status {
		t.Errorf("%v, want status %d: %q", err, status, t.seen)
	}
	return t.seen
}

const watchedPlaybook = `
- hosts: all
  gather_facts: false
  vars_prompt: [{name: word, prompt: Word}]
  tasks:
    - {shell: "printf 'say {{ word }}\\033]0;title\\007\\n'", run_once: true}
    - {name: 待機中です, shell: "printf '\\r1%%\\r2%%'; until [ {{ inventory_hostname }} = a -o -e go ]; do sleep 0.05; done"}
    - {pause: {prompt: Go on}}
    - {fail: {msg: broken}, ignore_errors: true}
    - {name: Last, command: sleep 600}
`

func testTerminal(t *testing.T, bin string) {
	p := newProject(t, bin, map[string]string{"site.yml": watchedPlaybook})
	screen := p.onTerminal("playbook -i a,b,c -c local site.yml --live --events events --report page.html")
	screen.await("Word: ")
	screen.press("open-sesame\n")
	screen.await(`say \*{8}\\x1b\]0;title\\x07`)
	screen.await(`\x1b\[0;33mchanged: \[a\]`)
	screen.await(`\[1/3 done\] \d+s 待機中です: (b, c|c, b)`)
	screen.await(`\[1/3 done\] [1-9]\d*s`) // it ticks while nothing happens
	if !regexp.MustCompile(`b \| \S*1%\r\n`).MatchString(screen.seen) {
		t.Errorf("a progress meter was held back: %q", screen.seen)
	}
	screen.resize(20)
	screen.await(`\[1/3 done\] (\ds 待機|\d\ds 待機)\x1b`)
	screen.resize(100)
	p.write("go", "")
	screen.await("Go on:\r\n")
	asked := screen.read
	time.Sleep(300 * time.Millisecond) // time for a progress line, if it were not suspended
	screen.press("\n")
	screen.await("\r\n")
	if between := screen.seen[asked:screen.read]; between != "\r\n" {
		t.Errorf("the prompt was drawn over: %q", between)
	}
	screen.await(`the same as on ., on 2 more hosts`)
	screen.await(`\[0/3 done\] \d+s Last`)
	screen.press("\x03")
	all := screen.finish(99)
	if strings.Count(all, "broken") != 1 || strings.Contains(all, "\x1b]") || strings.Contains(all[strings.Index(all, "PLAY ["):], "open-sesame") {
		t.Errorf("the terminal got %q", all)
	}
	for _, after := range strings.Split(all, "\x1b[?7h\r")[1:] {
		if !strings.HasPrefix(strings.TrimPrefix(after, "^C"), "\r\x1b[J") {
			t.Errorf("the progress line was not erased before %q", after)
		}
	}
	if !strings.Contains(p.read("events"), `"type":"end","exit":99`) || !strings.Contains(p.read("page.html"), "</html>") {
		t.Error("the files were not finished after the interrupt")
	}

	p.write("ask.yml", "[{hosts: all, gather_facts: false, tasks: [pause: {}]}]")
	screen = p.onTerminal("playbook -i a, ask.yml --report asked.html")
	screen.await("Ctrl.C to interrupt:\r\n")
	screen.press("\x03")
	screen.finish(99)
	if !strings.Contains(p.read("asked.html"), "</html>") {
		t.Error("the page was not finished after an interrupt at a prompt")
	}

	for env, want := range map[string]bool{"NO_COLOR=anything": false, "ANSIBLE_NOCOLOR=1": false, "TERM=dumb": false, "NO_COLOR=": true} {
		all := p.onTerminal("adhoc a -i a, -m debug", env).finish(0)
		if strings.Contains(all, "\x1b[0;32m") != want || strings.Contains(all, "WARNING") {
			t.Errorf("with %s: %q", env, all)
		}
	}
	t.Setenv("ANSIBLE_FORCE_COLOR", "1")
	t.Setenv("ANSIBLE_COLOR_OK", "blue")
	p.expect("adhoc a -i a, -m debug", 0, "\x1b[0;34ma | SUCCESS")
}
