package services

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// systemctlService is "use: service" under systemd. Unlike systemd_service it heeds pattern, sleep and arguments.
func systemctlService(t *plugin.Task) error {
	name := t.String("name")
	result := value.NewDict("changed", false, "name", name)
	if t.Has("enabled") {
		changed, err := enableUnit(t, name)
		if err != nil || changed && t.Check {
			t.Set("changed", err == nil)
			return err
		}
		result.Update(value.NewDict("changed", changed, "enabled", t.Bool("enabled")))
	}
	if state := t.String("state"); state != "" {
		action, err := unitAction(t, name, state)
		switch {
		case err != nil:
			return err
		case action != "" && t.Check:
			t.Result.Update(value.NewDict("changed", true, "msg", "service state changed"))
			return nil
		case action != "":
			result.Set("changed", true)
			if err := controlUnit(t, name, action); err != nil {
				return err
			}
		}
		result.Set("state", settledState(state))
	}
	t.Result.Update(result)
	return nil
}

func enableUnit(t *plugin.Task, name string) (changed bool, err error) {
	out, err := program.Run(t, program.Query("systemctl", "is-enabled", name))
	if err != nil || (out.RC == 0) == t.Bool("enabled") {
		return false, err
	}
	if t.Check {
		return true, nil
	}
	verb := "disable"
	if t.Bool("enabled") {
		verb = "enable"
	}
	out, err = program.Run(t, program.Change("systemctl", verb, name))
	if err == nil && out.RC != 0 {
		err = errors.New("Error when trying to " + verb + " " + name + ": rc=" + strconv.Itoa(out.RC) + " " + cmp.Or(out.Stderr, out.Stdout))
	}
	return true, err
}

// unitAction is actionFor, after a look at the unit.
func unitAction(t *plugin.Task, name, state string) (string, error) {
	out, err := program.Run(t, statusQuery(t, "systemctl", "show", name))
	if pattern := t.String("pattern"); err != nil || pattern != "" {
		return actionFor(state, state == "restarted" || isRunning(name, pattern, out)), err
	}
	status := parseProperties(out.Stdout)
	switch {
	case out.RC != 0:
		return "", errors.New("failure " + strconv.Itoa(out.RC) + " running systemctl show for " + value.Repr(name) + ": " + out.Stderr)
	case status.At("LoadState") == "not-found":
		return "", errors.New(`systemd could not find the requested service "` + value.Repr(name) + `": ` + out.Stderr)
	}
	return actionFor(state, state == "restarted" || status.At("ActiveState") == "active"), nil
}

// controlUnit restarts by a stop and a start, and minds a failed stop only if the start fails too.
func controlUnit(t *plugin.Task, name, action string) error {
	arguments, err := shlex.Split(t.String("arguments"))
	if err != nil {
		return errors.New("arguments: " + err.Error())
	}
	run := func(verb string) (program.Output, error) {
		return program.Run(t, program.Change(append([]string{"systemctl", verb, name}, arguments...)...))
	}
	var stop program.Output
	if action == "restart" {
		if stop, err = run("stop"); err != nil {
			return err
		}
		if _, err := t.One(protocol.Op{Op: protocol.OpSleep, Timeout: float64(max(t.Int("sleep"), 0))}); err != nil {
			return err
		}
		action = "start"
	}
	out, err := run(action)
	if err == nil && out.RC != 0 {
		err = errors.New(cmp.Or(stop.Stderr+out.Stderr, stop.Stdout+out.Stdout))
	}
	return err
}
