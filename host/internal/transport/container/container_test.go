package container

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/transport/transporttest"
)

var transports = map[string]Transport{"docker": Docker(), "podman": Podman()}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// StandIns returns a folder with a docker and a podman, for which the container "web" is running.
func StandIns(t *testing.T) string {
	t.Helper()
	script, err := filepath.Abs("testdata/stand-in")
	must(t, err)
	dir := t.TempDir()
	for name := range transports {
		must(t, os.Symlink(script, filepath.Join(dir, name)))
	}
	must(t, os.Mkdir(dir+"/running", 0o700))
	must(t, os.WriteFile(dir+"/running/web", nil, 0o600))
	return dir
}

func endpoint(dir, program, container string) target.Endpoint {
	return target.Endpoint{Connection: program, Host: container, Launcher: target.Launcher{Program: filepath.Join(dir, program)}}
}

func TestTransport(t *testing.T) {
	for name, tr := range transports {
		t.Run(name, func(t *testing.T) { transporttest.Run(t, tr, endpoint(StandIns(t), name, "web")) })
	}
}

func TestCommandLine(t *testing.T) {
	const options = "[exec][--interactive][--user=-u][--workdir=/][--privileged][--env=A=b c][--env=EMPTY=]"
	for name, want := range map[string]struct{ args, words string }{
		"docker": {"--context  'far'", "[--context]['far']" + options},
		"podman": {"--root '/a b'", "[--root][/a b]" + options + "[--detach-keys=]"},
	} {
		dir := StandIns(t)
		e := endpoint(dir, name, "web")
		e.User, e.Launcher.Args, e.Launcher.Dir, e.Launcher.Privileged = "-u", want.args, "/", true
		e.Launcher.Env = e.Launcher.Env.With("A", "b c").With("EMPTY", "")
		conn, err := transports[name].Open(t.Context(), e, false)
		must(t, err)
		conn.Close()
		if calls, _ := os.ReadFile(dir + "/calls"); string(calls) != want.words+"[--][web][/bin/sh][-c][:]\n" {
			t.Errorf("%s is called with %s", name, calls)
		}
	}
}

func TestOpenFails(t *testing.T) {
	dir := StandIns(t)
	must(t, os.WriteFile(dir+"/running/stuck", []byte("hangs"), 0o600))
	stuck, unclosed := endpoint(dir, "podman", "stuck"), endpoint(dir, "podman", "web")
	stuck.Timeout, unclosed.Launcher.Args = 20*time.Millisecond, "--root '"
	for want, e := range map[string]target.Endpoint{
		"Error: No such container: absent":       endpoint(dir, "podman", "absent"),
		"Error: No such container: --privileged": endpoint(dir, "podman", "--privileged"),
		"cannot run " + dir + "/absent":          endpoint(dir, "absent", "web"),
		"started no shell within 100ms":          stuck,
		"the extra arguments of podman":          unclosed,
	} {
		if _, err := Podman().Open(t.Context(), e, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPingNoticesThatTheContainerHasStopped(t *testing.T) {
	dir := StandIns(t)
	conn, err := Docker().Open(t.Context(), endpoint(dir, "docker", "web"), false)
	must(t, err)
	defer conn.Close()
	must(t, conn.Ping(t.Context()))
	must(t, os.Remove(dir+"/running/web"))
	if err := conn.Ping(t.Context()); err == nil || conn.Err() == nil || !strings.Contains(err.Error(), "No such container") {
		t.Errorf("Ping gives %v, and Err %v", err, conn.Err())
	}
}
