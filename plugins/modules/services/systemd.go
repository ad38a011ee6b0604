package services

import (
	"errors"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// unit is one systemd unit, as a task sees it.
type unit struct {
	*plugin.Task
	name       string
	runtimeDir string // for the user's own manager, if the login did not set one

	status      *value.Dict
	enablement  program.Output // of is-enabled
	known       bool
	offline     bool // in a chroot, or SYSTEMD_OFFLINE
	sysvEnabled bool
}

func systemd(t *plugin.Task) error {
	for _, option := range []string{"enabled", "masked"} { // a manifest has no order, and Ansible names state first
		if t.Has(option) && !t.Has("name") {
			return errors.New("missing parameter(s) required by '" + option + "': name")
		}
	}
	u := &unit{Task: t, name: t.String("name"), status: &value.Dict{}}
	if at := strings.IndexAny(u.name, "*?["); at >= 0 {
		return errors.New("This module does not currently support using glob patterns, found '" +
			u.name[at:at+1] + "' in service name: " + u.name)
	}
	if err := u.findRuntimeDir(); err != nil {
		return err
	}
	if err := u.inspect(); err != nil {
		return err
	}
	t.Set("name", t.Options.At("name"))
	t.Set("changed", false)
	t.Set("status", u.status)
	for _, step := range []struct {
		option string
		apply  func() error
	}{{"masked", u.setMasked}, {"enabled", u.setEnabled}, {"state", u.setState}} {
		if u.name != "" && t.Has(step.option) {
			if err := step.apply(); err != nil {
				t.Result = &value.Dict{} // as in Ansible, a failure notifies nobody and has only its message
				return err
			}
		}
	}
	return nil
}

func (u *unit) findRuntimeDir() error {
	if u.String("scope") != "user" {
		return nil
	}
	results, err := u.Do(protocol.Op{Op: protocol.OpEnv, Name: "XDG_RUNTIME_DIR"}, protocol.Op{Op: protocol.OpIdentity})
	if err == nil && !value.Truthy(results[0].Value) {
		u.runtimeDir = "/run/user/" + strconv.Itoa(results[1].Identity.UID)
	}
	return err
}

func (u *unit) systemctl(verb string, operands ...string) protocol.Op {
	argv := []string{"systemctl", verb}
	if scope := u.String("scope"); scope != "system" {
		argv = append(argv, "--"+scope)
	}
	argv = append(argv, program.Flags(u.Task, "no_block", "--no-block", "force", "--force")...)
	if verb == "is-enabled" {
		argv = append(argv, "--full") // lists links below the state, which shows an indirect unit to be in use
	}
	if len(operands) > 0 {
		argv = append(append(argv, "--"), operands...)
	}
	op := program.Change(argv...)
	op.Query = verb == "show" || verb == "is-enabled"
	if u.runtimeDir != "" {
		op.Env["XDG_RUNTIME_DIR"] = u.runtimeDir
	}
	return op
}

// inspect reloads the manager, if asked to, and reads the unit, in one round trip.
func (u *unit) inspect() error {
	var batch program.Batch
	verbs := program.Flags(u.Task, "daemon_reload", "daemon-reload", "daemon_reexec", "daemon-reexec")
	var reloads []*program.Answer
	if !u.Check {
		for _, verb := range verbs {
			reloads = append(reloads, batch.Add(u.systemctl(verb)))
		}
	}
	var show, enabled, script, links *program.Answer
	if u.name != "" {
		show, enabled = batch.Add(u.systemctl("show", u.name)), batch.Add(u.systemctl("is-enabled", u.name))
		script, links = batch.Add(program.Stat(scriptPath(u.name))), batch.Add(startLinks(u.name, "?"))
	}
	batch.Send(u.Task)
	for i, reload := range reloads {
		if out, err := reload.Output(); err != nil {
			return err
		} else if out.RC != 0 {
			return errors.New("failure " + strconv.Itoa(out.RC) + " during " + verbs[i] + ": " + out.Stderr)
		}
	}
	if u.name == "" {
		return nil
	}
	shown, err := show.Output()
	if err != nil {
		return err
	}
	if u.enablement, err = enabled.Output(); err != nil {
		return err
	}
	if err := u.readStatus(shown, script.Info.Exists()); err != nil {
		return err
	}
	u.sysvEnabled = script.Info.Exists() && len(links.Paths) > 0 && u.String("scope") == "system"
	return nil
}

func (u *unit) readStatus(shown program.Output, hasScript bool) error {
	u.status = parseProperties(shown.Stdout)
	u.offline = u.status.Len() == 0 && strings.Contains(shown.Stdout+shown.Stderr, "ignoring ")
	switch load := u.status.At("LoadState"); {
	case load == nil:
		// A template, the global scope or an offline manager: only the unit's file can tell.
		word := strings.TrimSpace(u.enablement.Stdout)
		u.known = word != "" && word != "not-found"
		if !u.known && strings.Contains(shown.Stderr, "Failed to connect") {
			return shown.Fail(u.Task, strings.TrimSpace(shown.Stderr))
		}
	case load != "not-found" && load != "masked" && u.status.Has("LoadError"):
		return errors.New("Error loading unit file '" + u.name + "': " + value.Str(u.status.At("LoadError")))
	default:
		u.known = load != "not-found"
	}
	if hasScript && !u.known {
		u.known = true
		u.Warn("The service (" + u.name + ") is actually an init script but the system is managed by systemd")
	}
	return nil
}

// parseProperties reads systemctl show. Only an Exec value, in braces, can span lines.
func parseProperties(text string) *value.Dict {
	properties := &value.Dict{}
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		name, v, ok := strings.Cut(lines[i], "=")
		if !ok {
			continue
		}
		if strings.HasPrefix(name, "Exec") && strings.HasPrefix(strings.TrimSpace(v), "{") {
			for !strings.HasSuffix(strings.TrimSpace(v), "}") && i+1 < len(lines) {
				i++
				v += "\n" + lines[i]
			}
		}
		properties.Set(name, strings.TrimSpace(v))
	}
	return properties
}

func (u *unit) change(verb string) (program.Output, error) {
	u.Changed()
	if u.Check {
		return program.Output{}, nil
	}
	return program.Run(u.Task, u.systemctl(verb, u.name))
}

func (u *unit) setMasked() error {
	if masked := strings.HasPrefix(u.enablement.Stdout, "masked\n"); masked == u.Bool("masked") {
		return nil
	}
	verb := "unmask"
	if u.Bool("masked") {
		verb = "mask"
	}
	out, err := u.change(verb)
	switch {
	case err != nil:
	case out.RC != 0 && !u.known:
		err = notFound(u.name, "host")
	case out.RC != 0:
		err = errors.New("Failed to " + verb + " the service (" + u.name + "): " + strings.TrimSpace(out.Stderr))
	case u.Has("enabled"):
		u.enablement, err = program.Run(u.Task, u.systemctl("is-enabled", u.name))
	}
	return err
}

func (u *unit) setEnabled() error {
	if !u.known {
		return notFound(u.name, "host")
	}
	word := strings.TrimSpace(u.enablement.Stdout)
	enabled := u.enablement.RC == 0 && word != "indirect" && word != "alias" ||
		u.enablement.RC == 1 && u.sysvEnabled && !strings.Contains(word, "disabled")
	u.Set("enabled", u.Bool("enabled"))
	if enabled == u.Bool("enabled") {
		return nil
	}
	verb := "enable"
	if enabled {
		verb = "disable"
	}
	out, err := u.change(verb)
	if err == nil && out.RC != 0 {
		err = errors.New("Unable to " + verb + " service " + u.name + ": " + out.Stdout + out.Stderr)
	}
	return err
}

func (u *unit) setState() error {
	state, active := u.String("state"), u.status.At("ActiveState")
	switch {
	case !u.known:
		return notFound(u.name, "host")
	case u.offline:
		u.Set("state", state)
		u.Warn("Target is a chroot or systemd is offline. This can lead to false positives or prevent the init system tools from working.")
		return nil
	case active == nil:
		return errors.New("Service is in unknown state")
	}
	u.Set("state", settledState(state))
	verb := actionFor(state, active == "active" || active == "activating" || active == "deactivating" && state == "stopped")
	if verb == "" {
		return nil
	}
	out, err := u.change(verb)
	if err == nil && out.RC != 0 {
		err = errors.New("Unable to " + verb + " service " + u.name + ": " + out.Stderr)
	}
	return err
}
