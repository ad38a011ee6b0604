package commands

import (
	"cmp"
	"errors"

	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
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
	line := t.String("cmd")
	if len(shell) > 0 {
		line = shlex.Join(append(shell, "-c", line))
	}
	done, err := t.One(protocol.Op{Op: protocol.OpExec, Argv: []string{defaultShell, "-c", cmp.Or(line, ":")}, Raw: true})
	if err != nil {
		return err
	}
	return report(t, done)
}
