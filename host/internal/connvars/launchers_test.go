package connvars

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/value"
)

const launchersFile = `[defaults]
remote_user = deploy
executable = /bin/bash
podman_extra_args = --remote
[chroot_connection]
exe = arch-chroot
[docker_connection]
extra_cli_args = --tls
working_dir = /srv
timeout = 20
`

func resolve(t *testing.T, variables ...any) (target.Endpoint, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "ansible.cfg")
	if err := os.WriteFile(file, []byte(launchersFile), 0o600); err != nil {
		t.Fatal(err)
	}
	env := map[string]string{"ANSIBLE_CHROOT_DISABLE_ROOT_CHECK": "1", "ANSIBLE_DOCKER_PRIVILEGED": "1", "ANSIBLE_PODMAN_EXECUTABLE": "podman-remote"}
	c, err := config.Read(file, func(name string) (string, bool) { return env[name], env[name] != "" })
	if err != nil {
		t.Fatal(err)
	}
	defined := value.NewDict(variables...)
	for name := range defined.All() {
		if !Steers(value.Str(name)) {
			t.Errorf("a host could set %s", name)
		}
	}
	endpoint, _, err := ReadSettings(c, Login{}).Resolve(Source{
		Host:    "box",
		Var:     func(name string) (value.Value, error) { return defined.At(name), nil },
		Keyword: func(string) (value.Value, error) { return nil, nil },
	})
	return endpoint, err
}

func TestLaunchers(t *testing.T) {
	env, wantEnv := value.NewDict("A", "b"), target.Environment("").With("A", "b")
	for _, c := range []struct {
		connection, kind string
		variables        []any
		host, user       string
		timeout          float64
		launcher         target.Launcher
	}{
		{"chroot", "chroot", nil, "box", "", 10, target.Launcher{Program: "arch-chroot", Shell: "/bin/bash", NoRootCheck: true}},
		{"community.general.chroot", "chroot",
			[]any{"ansible_host", "/srv", "ansible_chroot_exe", "enter", "ansible_executable", "/bin/ash", "ansible_chroot_disable_root_check", false},
			"/srv", "", 10, target.Launcher{Program: "enter", Shell: "/bin/ash"}},
		{"docker", "docker", nil, "box", "deploy", 20, target.Launcher{Program: "docker", Args: "--tls", Dir: "/srv", Privileged: true}},
		{"community.docker.docker", "docker",
			[]any{"ansible_host", "a", "ansible_docker_host", "b", "ansible_user", "c", "ansible_docker_user", "d", "ansible_docker_timeout", 3,
				"ansible_docker_extra_args", "-D", "ansible_docker_working_dir", "/", "ansible_docker_privileged", false, "ansible_docker_extra_env", env},
			"b", "d", 3, target.Launcher{Program: "docker", Args: "-D", Dir: "/", Env: wantEnv}},
		{"podman", "podman", nil, "box", "deploy", 10, target.Launcher{Program: "podman-remote", Args: "--remote"}},
		{"containers.podman.podman", "podman",
			[]any{"ansible_host", "a", "ansible_podman_host", "b", "ansible_user", "c", "ansible_podman_timeout", 3, "ansible_podman_executable", "p",
				"ansible_podman_extra_args", "-r", "ansible_podman_working_directory", "/", "ansible_podman_extra_env", env},
			"b", "c", 3, target.Launcher{Program: "p", Args: "-r", Dir: "/", Env: wantEnv}},
	} {
		want := target.Endpoint{Name: "box", Connection: c.kind, Host: c.host, User: c.user, Timeout: seconds(c.timeout), Launcher: c.launcher}
		if got, err := resolve(t, append(c.variables, "ansible_connection", c.connection)...); got != want || err != nil {
			t.Errorf("%s gives %+v, %v; want %+v", c.connection, got, err, want)
		}
	}
}

func TestLaunchersRefuseByName(t *testing.T) {
	for _, c := range []struct {
		connection, variable string
		given                value.Value
	}{
		{"podman", "ansible_podman_privilege_escalation", "su"},
		{"podman", "ansible_podman_extra_env", "A=b"},
		{"docker", "ansible_docker_extra_env", value.NewDict("A=b", "c")},
		{"docker", "ansible_docker_privileged", "perhaps"},
	} {
		if _, err := resolve(t, "ansible_connection", c.connection, c.variable, c.given); err == nil || !strings.Contains(err.Error(), c.variable) {
			t.Errorf("%s gives %v", c.variable, err)
		}
	}
}
