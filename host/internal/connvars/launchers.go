package connvars

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/value"
)

var (
	chrootExe         = define(Variable{}, "ansible_chroot_exe")
	chrootShell       = define(Variable{}, "ansible_executable")
	chrootNoRootCheck = define(Variable{}, "ansible_chroot_disable_root_check")

	dockerHost       = define(Variable{}, "ansible_docker_host")
	dockerUser       = define(Variable{}, "ansible_docker_user")
	dockerArgs       = define(Variable{}, "ansible_docker_extra_args")
	dockerEnv        = define(Variable{}, "ansible_docker_extra_env")
	dockerDir        = define(Variable{}, "ansible_docker_working_dir")
	dockerPrivileged = define(Variable{}, "ansible_docker_privileged")
	dockerTimeout    = define(Variable{}, "ansible_docker_timeout")

	podmanHost       = define(Variable{}, "ansible_podman_host")
	podmanExe        = define(Variable{}, "ansible_podman_executable")
	podmanArgs       = define(Variable{}, "ansible_podman_extra_args")
	podmanEnv        = define(Variable{}, "ansible_podman_extra_env")
	podmanDir        = define(Variable{}, "ansible_podman_working_directory")
	podmanTimeout    = define(Variable{}, "ansible_podman_timeout")
	podmanEscalation = define(Variable{}, "ansible_podman_privilege_escalation")
	// These say how Ansible copies files by mounting a container. Files go through exec here, whatever they say.
	_ = define(Variable{}, "ansible_podman_mount_detection", "ansible_podman_ignore_mount_errors")
)

// launcherSettings count where no variable does.
type launcherSettings struct {
	chroot, docker, podman       target.Launcher
	dockerTimeout, podmanTimeout int
}

func readLauncherSettings(c *config.Config, login Login) launcherSettings {
	return launcherSettings{
		chroot: target.Launcher{Program: c.String("CHROOT_EXE"), Shell: c.String("DEFAULT_EXECUTABLE"), NoRootCheck: c.Bool("CHROOT_DISABLE_ROOT_CHECK")},
		docker: target.Launcher{Program: "docker", Args: c.String("DOCKER_EXTRA_ARGS"), Dir: c.String("DOCKER_WORKING_DIR"), Privileged: c.Bool("DOCKER_PRIVILEGED")},
		podman: target.Launcher{Program: c.String("PODMAN_EXECUTABLE"), Args: c.String("PODMAN_EXTRA_ARGS")},

		dockerTimeout: cmp.Or(login.Timeout, c.Int("DOCKER_TIMEOUT")),
		podmanTimeout: c.Int("PODMAN_TIMEOUT"),
	}
}

func (s *Settings) readChroot(r *reader, e *target.Endpoint) {
	given := s.launchers.chroot
	e.Host = r.text(host, e.Name)
	e.Launcher = target.Launcher{
		Program: r.text(chrootExe, given.Program), Shell: r.text(chrootShell, given.Shell),
		NoRootCheck: r.flag(chrootNoRootCheck, given.NoRootCheck),
	}
}

func (s *Settings) readDocker(r *reader, e *target.Endpoint) {
	given := s.launchers.docker
	e.Host = r.text(dockerHost, r.text(host, e.Name))
	e.User = r.text(dockerUser, r.text(user, s.user))
	e.Timeout = seconds(r.number(dockerTimeout, s.launchers.dockerTimeout))
	e.Launcher = target.Launcher{
		Program: given.Program, Args: r.text(dockerArgs, given.Args), Dir: r.text(dockerDir, given.Dir),
		Env: r.environment(dockerEnv), Privileged: r.flag(dockerPrivileged, given.Privileged),
	}
}

func (s *Settings) readPodman(r *reader, e *target.Endpoint) {
	given := s.launchers.podman
	e.Host = r.text(podmanHost, r.text(host, e.Name))
	e.User = r.text(user, s.user)
	e.Timeout = cmp.Or(seconds(r.number(podmanTimeout, s.launchers.podmanTimeout)), e.Timeout)
	e.Launcher = target.Launcher{
		Program: r.text(podmanExe, given.Program), Args: r.text(podmanArgs, given.Args), Dir: r.text(podmanDir, ""),
		Env: r.environment(podmanEnv),
	}
	if method, field := r.read(podmanEscalation); method != "" && method != "auto" {
		r.note(field, errors.New("only 'auto' is supported: use become and become_method"))
	}
}

// environment reads a dictionary of variables.
func (r *reader) environment(v *Variable) (env target.Environment) {
	field := v.Names[0]
	found, err := r.Var(field)
	r.note(field, err)
	variables, isDict := found.(*value.Dict)
	if found != nil && !isDict {
		r.note(field, errors.New("it must be a dictionary"))
	}
	for key, item := range variables.All() {
		name, text := value.Str(key), value.Str(item)
		if name == "" || strings.ContainsAny(name, "=\x00") || strings.Contains(text, "\x00") {
			r.note(field, fmt.Errorf("%s cannot be put in an environment", value.Repr(name)))
		}
		env = env.With(name, text)
	}
	return env
}
