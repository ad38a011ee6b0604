package remote

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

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
}

// sites are what the shared suite runs against. The lab's tests add more.
var sites = map[string]func(testing.TB) *site{
	"local": func(t testing.TB) *site { return newSite(t, Endpoint{Local: true}, Become{}) },
	"ssh":   func(t testing.TB) *site { return newSite(t, endpointOf(sshtest.Start(t)), Become{}) },
	"busybox": func(t testing.TB) *site {
		return newSite(t, endpointOf(shellServer(t, "busybox", "sh")), Become{})
	},
	"no perl": func(t testing.TB) *site { return siteWithoutPerl(t, t.TempDir()) },
	"bash":    func(t testing.TB) *site { return newSite(t, endpointOf(shellServer(t, "bash", "--posix")), Become{}) },
	"terminal": func(t testing.TB) *site {
		return newSite(t, endpointOf(sshtest.Start(t)), Become{User: "someone", Password: "open sesame", Exe: ttySudo(t)})
	},
}

func endpointOf(s *sshtest.Server) Endpoint {
	return Endpoint{Name: "test", Host: "127.0.0.1", Port: s.Port, User: s.User, KeyFile: s.KeyFile, SSHArgs: s.Args(), HostKeyChecking: true}
}

const brokenPerl = "echo broken; echo broken >&2; exit 1"

func replacePerl(t testing.TB, bin, script string) {
	must(t, os.WriteFile(bin+"/perl", []byte("#!/bin/sh\n"+script), 0o700))
}

// siteWithoutPerl has bin first on its PATH.
func siteWithoutPerl(t testing.TB, bin string) *site {
	replacePerl(t, bin, brokenPerl)
	return newSite(t, endpointOf(sshtest.Start(t, "ForceCommand PATH="+bin+":$PATH exec /bin/sh")), Become{})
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
		replacePerl(t, bin, brokenPerl)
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
	s := &site{TB: t, pool: NewPool(Options{}), endpoint: endpoint, become: become}
	t.Cleanup(s.pool.Close)
	s.dir = strings.TrimSpace(s.sh(`cd "$(mktemp -d)" && pwd -P`))
	t.Cleanup(func() {
		target := s.target()
		defer target.Close()
		_, _ = target.one(context.Background(), Op{Op: op{Op: protocol.OpRemove, Path: s.dir, Recursive: true}})
	})
	return s
}

func everywhere(t *testing.T, test func(*site)) {
	t.Parallel()
	for name, open := range sites {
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

// shellPID tells one kept shell from another.
func (s *site) shellPID() string {
	s.Helper()
	target := s.target()
	defer target.Close()
	_, err := target.one(s.Context(), Op{Op: op{Op: protocol.OpWhich, Name: "sh"}})
	must(s, err)
	return target.shell.pid
}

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
