package commands

import (
	"errors"
	"path"

	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func raw(t *plugin.Task) error {
	if err := refuseAsync(t); err != nil {
		return err
	}
	if t.Check {
		t.Set("skipped", true)
		return nil
	}
	if !t.Has("cmd") {
		return errors.New("no command given")
	}
	shell, err := shlex.Split(t.String("executable"))
	if err != nil {
		return errors.New("executable: " + err.Error())
	}
	var name []string
	if len(shell) == 0 {
		env, err := environment(t)
		if err != nil {
			return err
		}
		shell = []string{loginShell(env)}
		if shell[0] != defaultShell { // sshd calls it by its bare name, which its errors show
			name = []string{path.Base(shell[0])}
		}
	}
	op := terminalCommand(t, shell, t.String("cmd"))
	op.Argv = append(op.Argv, name...)
	done, err := t.One(op)
	if plugin.Code(err) == protocol.NotFound {
		done, err = protocol.Result{RC: 127, Stderr: []byte(shell[0] + ": not found\n")}, nil
	}
	if err != nil {
		return err
	}
	return reportTerminal(t, done)
}

// loginShell is the shell that sshd would hand a command to. Local tasks, and
// those that become another user, get sh.
func loginShell(env *value.Dict) string {
	shell, _ := env.At("SHELL").(string)
	direct := env.Has("SSH_CONNECTION") && !env.Has("SUDO_USER") && !env.Has("DOAS_USER")
	if name := path.Base(shell); !direct || shell == "" || name == "nologin" || name == "false" {
		return defaultShell
	}
	return shell
}
