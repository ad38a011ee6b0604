// Package scale runs a fresh build of wasible on many hosts, and while things break.
package scale

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/wasible/wasible/internal/generation"
)

// patience bounds what should happen at once. It only keeps a failing test from hanging.
const patience = 2 * time.Minute

var binary string

var long = flag.Bool("long", false, "run at full size")

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "wasible-scale")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	_ = os.Setenv("WASIBLE_ANSIBLE_VERSION", generation.Older) // the workloads are written for it
	binary = filepath.Join(dir, "wasible")
	if output, err := exec.Command("go", "build", "-trimpath", "-o", binary, "../../host/cmd/wasible").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("go build: %v\n%s", err, output))
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// project is a folder to run playbooks in.
type project struct {
	*testing.T
	dir     string
	binary  string
	env     []string
	wrapper []string // a command that runs the rest of its arguments
}

func newProject(t *testing.T, inventory, playbook string) *project {
	p := &project{T: t, dir: t.TempDir(), binary: binary}
	p.write("hosts", inventory)
	p.write("site.yml", playbook)
	return p
}

func (p *project) write(name, content string) {
	must(p.T, os.WriteFile(filepath.Join(p.dir, name), []byte(content), 0o600))
}

// process is a run of wasible.
type process struct {
	*testing.T
	cmd  *exec.Cmd
	done chan struct{}
	took time.Duration

	mu      sync.Mutex
	printed bytes.Buffer
}

func (p *project) start(args ...string) *process {
	return p.command(append([]string{"playbook", "-i", "hosts", "site.yml"}, args...)...)
}

func (p *project) command(args ...string) *process {
	args = slices.Concat(p.wrapper, []string{p.binary}, args)
	r := &process{T: p.T, cmd: exec.CommandContext(p.Context(), args[0], args[1:]...), done: make(chan struct{})}
	r.cmd.Dir, r.cmd.Env, r.cmd.Stdout, r.cmd.Stderr = p.dir, append(os.Environ(), p.env...), r, r
	r.cmd.SysProcAttr, r.cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	must(p.T, r.cmd.Start())
	began := time.Now()
	go func() {
		defer close(r.done)
		_ = r.cmd.Wait() // expect reads the status
		r.took = time.Since(began)
	}()
	return r
}

// run returns the output of a run that must succeed.
func (p *project) run(args ...string) string {
	p.Helper()
	return p.start(args...).finish()
}

// finish is run for a process that has been started.
func (r *process) finish() string {
	r.Helper()
	<-r.done
	return r.expect(0)
}

func (r *process) Write(data []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.printed.Write(data)
}

func (r *process) output() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.printed.String()
}

// expect waits for an exit status, which is -1 after a fatal signal, and returns the output.
func (r *process) expect(status int) string {
	r.Helper()
	eventually(r.T, "wasible has ended", r.ended)
	output := r.output()
	if got := r.cmd.ProcessState.ExitCode(); got != status {
		failures := regexp.MustCompile(`(?m)^(fatal|failed): .*`).FindAllString(output, 3)
		r.Fatalf("exit status %d, want %d:\n%s\n...%s", got, status, strings.Join(failures, "\n"), tail(output))
	}
	return output
}

func (r *process) ended() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

// signal reaches the whole process group, as a terminal's Ctrl-C does.
func (r *process) signal(signal syscall.Signal) {
	if err := syscall.Kill(-r.cmd.Process.Pid, signal); !errors.Is(err, syscall.ESRCH) {
		must(r.T, err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still not so: %s", what)
		}
	}
}

func wantCount(t *testing.T, output, part string, want int) {
	t.Helper()
	if got := strings.Count(output, part); got != want {
		t.Errorf("%q is there %d times, want %d:\n%s", part, got, want, tail(output))
	}
}

func tail(output string) string { return output[max(0, len(output)-4000):] }
