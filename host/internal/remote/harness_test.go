package remote

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/wasible/wasible/host/internal/executor/built"
	"github.com/wasible/wasible/host/internal/executor/link"
	"github.com/wasible/wasible/host/internal/executor/wire"
	"github.com/wasible/wasible/host/internal/remote/shell"
	"github.com/wasible/wasible/host/internal/transport/ssh/sshtest"
	"github.com/wasible/wasible/sdk/protocol"
)

type op = protocol.Op

// site is a host under test, with a scratch folder on it. Tests touch it only through operations.
type site struct {
	testing.TB
	pool     *Pool
	endpoint Endpoint
	become   Become
	env      map[string]string
	dir      string

	isEmulated bool
}

// Most of these tests wait for a timeout or a host, so more of them than there are processors can run at once.
func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "8")
	m.Run()
}

// sites are what the shared suite runs against. The lab's tests add more.
var sites = map[string]func(testing.TB) *site{
	"local":    func(t testing.TB) *site { return newSite(t, Endpoint{Local: true}, Become{}) },
	"ssh":      func(t testing.TB) *site { return newSite(t, visited(t), Become{}) },
	"terminal": func(t testing.TB) *site { return newSite(t, visited(t), onTerminal(t)) },
	"arm64":    func(t testing.TB) *site { return emulatedSite(t, "arm64", "qemu-aarch64-static") },
	"arm":      func(t testing.TB) *site { return emulatedSite(t, "arm", "qemu-arm-static") },
	"fallback": func(t testing.TB) *site { return newSite(t, withoutExecutor(sshtest.Start(t)), Become{}) },
	"fallback busybox": func(t testing.TB) *site {
		return newSite(t, withoutExecutor(shellServer(t, "busybox", "sh")), Become{})
	},
	"fallback bash": func(t testing.TB) *site {
		return newSite(t, withoutExecutor(shellServer(t, "bash", "--posix")), Become{})
	},
	"fallback terminal": func(t testing.TB) *site { return newSite(t, withoutExecutor(sshtest.Start(t)), onTerminal(t)) },
}

var skippedSites []string

var ownExecutor = built.All()[slices.IndexFunc(built.All(), func(e *built.Executor) bool { return e.Arch == runtime.GOARCH })]

var unpacked = sync.OnceValues(ownExecutor.Unpack)

// visited is a server that has the executor already. The upload has tests of its own.
func visited(t testing.TB) Endpoint {
	server := sshtest.Start(t)
	program, err := unpacked()
	must(t, err)
	must(t, os.Mkdir(server.Dir+"/.wasible-executor", 0o700))
	syscall.ForkLock.RLock() // a child that held it open for writing would keep it from running
	defer syscall.ForkLock.RUnlock()
	must(t, os.WriteFile(fmt.Sprintf("%s/.wasible-executor/executor-%.16s", server.Dir, ownExecutor.SHA256), program, 0o500))
	return endpointOf(server)
}

func onTerminal(t testing.TB) Become {
	return Become{SameUser: true, Password: "open sesame", Exe: ttySudo(t)}
}

func withoutExecutor(s *sshtest.Server) Endpoint {
	e := endpointOf(s)
	e.NoExecutor = true
	return e
}

// emulatedSite is this machine, with another processor's executor in the place of a become user's.
func emulatedSite(t testing.TB, arch, emulator string) *site {
	if _, err := exec.LookPath(emulator); err != nil && os.Getenv("CI") == "" {
		t.Skip(emulator, "is not installed")
	}
	program, err := built.All()[slices.IndexFunc(built.All(), func(e *built.Executor) bool { return e.Arch == arch })].Unpack()
	must(t, err)
	file := t.TempDir() + "/executor"
	must(t, os.WriteFile(file, program, 0o700))
	s := &site{TB: t, pool: NewPool(Options{}), endpoint: Endpoint{Local: true}, become: Become{Method: "sudo", User: "root", SameUser: true, Exe: "false"}, isEmulated: true}
	t.Cleanup(s.pool.Close)
	c, err := s.pool.login(s.endpoint).connect(t.Context())
	must(t, err)
	key := wire.NewKey()
	line := shell.Invoke("exec", slices.Concat([]string{emulator, file, "/"}, link.Settings{Key: key.Public(), Tag: "test"}.Args())...)
	process, err := c.start(t.Context(), Become{}, func(st shell.Starter) (*shell.Shell, error) { return st.Run(t.Context(), line) })
	must(t, err)
	client, err := c.greet(t.Context(), process, key)
	must(t, err)
	c.executors[s.become] = &running{Client: client, process: process, become: s.become}
	return s.withFolder()
}

func endpointOf(s *sshtest.Server) Endpoint {
	return Endpoint{Name: "test", Host: "127.0.0.1", Port: s.Port, User: s.User, KeyFile: s.KeyFile, SSHArgs: s.Args(), HostKeyChecking: true}
}

// shellServer puts another shell in the place of /bin/sh. BusyBox brings its own utilities.
func shellServer(t testing.TB, program, arg string) *sshtest.Server {
	path, err := exec.LookPath(program)
	if err != nil {
		t.Skip(program, "is not installed")
	}
	bin := t.TempDir()
	if program == "busybox" {
		must(t, exec.CommandContext(t.Context(), path, "--install", "-s", bin).Run())
	}
	return sshtest.Start(t, "ForceCommand PATH="+bin+":$PATH exec "+path+" "+arg)
}

// ttySudo behaves like a sudo with requiretty and a password, but changes no user.
func ttySudo(t testing.TB) string {
	// sshd gives a new terminal to the group tty. Without root, only the mount can do that for it.
	mounts, err := os.ReadFile("/proc/mounts")
	must(t, err)
	if os.Geteuid() != 0 && !regexp.MustCompile(`/dev/pts devpts \S*gid=`).Match(mounts) {
		t.Skip("sshd cannot open a terminal without root here: /dev/pts is mounted without gid")
	}
	path := filepath.Join(t.TempDir(), "sudo")
	must(t, os.WriteFile(path, []byte(`#!/bin/sh
[ -t 0 ] || { echo 'sudo: sorry, you must have a tty to run sudo' >&2; exit 1; }
while [ "$1" != -p ]; do shift; done
while printf %s "$2" >&2; read -r password || exit 1; [ "$password" != 'open sesame' ]; do echo 'Sorry, try again.' >&2; done
shift 4
exec "$@"
`), 0o700))
	return path
}

func newSite(t testing.TB, endpoint Endpoint, become Become) *site {
	s := &site{TB: t, pool: NewPool(Options{Warn: func(message string) { t.Error("warning:", message) }}), endpoint: endpoint, become: become}
	t.Cleanup(s.pool.Close)
	return s.withFolder()
}

func (s *site) withFolder() *site {
	s.dir = strings.TrimSpace(s.sh(`cd "$(mktemp -d)" && pwd -P`))
	s.Cleanup(func() {
		target := s.target()
		defer target.Close()
		_, _ = target.one(context.Background(), op{Op: protocol.OpRemove, Path: s.dir, Recursive: true})
	})
	return s
}

func everywhere(t *testing.T, test func(*site)) {
	t.Parallel()
	for name, open := range sites {
		if slices.Contains(skippedSites, name) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(open(t))
		})
	}
}

func (s *site) target() *Target         { return s.pool.Target(s.endpoint, s.become, s.env) }
func (s *site) path(name string) string { return s.dir + "/" + name }

// try runs a batch as one task.
func (s *site) try(ops ...Op) ([]protocol.Result, error) {
	ctx, cancel := context.WithTimeout(s.Context(), 5*time.Minute)
	defer cancel()
	target := s.target()
	defer target.Close()
	return target.Do(ctx, ops)
}

func (s *site) do(ops ...op) []protocol.Result {
	s.Helper()
	wrapped := make([]Op, len(ops))
	for i := range ops {
		wrapped[i].Op = ops[i]
	}
	results, err := s.try(wrapped...)
	must(s, err)
	return results
}

func (s *site) ok(o op) protocol.Result {
	s.Helper()
	result := s.do(o)[0]
	if result.Error != nil {
		s.Fatalf("%s %q %q: %s: %s", o.Op, o.Path, o.Argv, result.Error.Code, result.Error.Message)
	}
	return result
}

func (s *site) fails(code string, o op) protocol.Result {
	s.Helper()
	result := s.do(o)[0]
	if codeOf(result) != code {
		s.Fatalf("%s %q %q: got error %+v, want code %s", o.Op, o.Path, o.Argv, result.Error, code)
	}
	return result
}

func codeOf(r protocol.Result) string {
	if r.Error == nil {
		return ""
	}
	return r.Error.Code
}

func shOp(script string) op { return op{Op: protocol.OpExec, Argv: []string{"sh", "-c", script}} }

// sh runs a script in the scratch folder, and returns its output.
func (s *site) sh(script string) string {
	s.Helper()
	o := shOp(script)
	o.Dir = s.dir
	result := s.ok(o)
	if result.RC != 0 {
		s.Fatalf("%s: status %d: %s", script, result.RC, result.Stderr)
	}
	return string(result.Stdout)
}

func (s *site) write(name, content string) {
	s.Helper()
	s.ok(op{Op: protocol.OpWrite, Path: s.path(name), Data: []byte(content)})
}

func (s *site) read(name string) string {
	s.Helper()
	return string(s.ok(op{Op: protocol.OpRead, Path: s.path(name)}).Data)
}

func (s *site) stat(name string) *protocol.FileInfo {
	s.Helper()
	return s.ok(op{Op: protocol.OpStat, Path: s.path(name)}).Info
}

func (s *site) isRoot() bool { return s.ok(op{Op: protocol.OpIdentity}).Identity.UID == 0 }

// executorPID tells one executor from another.
func (s *site) executorPID() string {
	s.Helper()
	return strings.TrimSpace(s.sh("echo $PPID"))
}

func (s *site) isInProcess() bool { return s.endpoint.Local && s.become == Become{} }

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting until", what)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %.300q, want %.300q", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func script(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "script")
	must(t, os.WriteFile(path, []byte(text), 0o700))
	return path
}
