// Package commands holds the modules that run a task's own commands.
package commands

import (
	"errors"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

// Register adds the family's modules.
func Register() {
	plugin.Module("raw", raw)
	plugin.Module("command", func(t *plugin.Task) error { return runCommand(t, false) })
	plugin.Module("shell", func(t *plugin.Task) error { return runCommand(t, true) })
	plugin.Module("script", script)
	plugin.Module("async_status", asyncStatus)
}

const (
	defaultShell = "/bin/sh"
	wouldHaveRun = "Command would have run if not in check mode"
)

var errNonZero = errors.New("non-zero return code")

// report gives a finished command's status and output as they are.
func report(t *plugin.Task, done protocol.Result) error {
	t.Changed()
	t.Set("rc", done.RC)
	t.Set("stdout", string(done.Stdout))
	t.Set("stderr", string(done.Stderr))
	if done.RC != 0 {
		return errNonZero
	}
	return nil
}

func refuseAsync(t *plugin.Task) error {
	if t.Async > 0 {
		return errors.New("This action (" + t.Name + ") does not support async.")
	}
	return nil
}

func skip(t *plugin.Task, why string) {
	t.Set("skipped", true)
	t.Set("msg", why)
}
