// Package services holds the modules that start, stop and list services.
package services

import (
	"errors"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

// Register adds the modules to a pack.
func Register() {
	plugin.Module("service", service)
	plugin.Module("service_facts", serviceFacts)
	plugin.Module("systemd_service", systemd)
	plugin.Module("sysvinit", sysvinit)
}

// systemdMarker exists while systemd is the init system; see sd_booted(3).
const systemdMarker = "/run/systemd/system"

func service(t *plugin.Task) error {
	manager := strings.ToLower(t.String("use"))
	if manager == "auto" && t.Delegate == "" { // the facts are not the delegate's
		fact, _ := t.Var("ansible_service_mgr") // without facts, look at the host
		manager, _ = value.AsString(fact)
	}
	manager = manager[strings.LastIndexByte(manager, '.')+1:]
	switch manager {
	case "systemd", "systemd_service":
		return handToSystemd(t)
	case "service":
		if err := checkPlainService(t); t.Given("use") && err != nil {
			return err
		}
	case "sysvinit":
		t.Handover("ansible.builtin.sysvinit", passedOn(t))
		return nil
	}
	var batch program.Batch
	booted, openrc := batch.Add(program.Stat(systemdMarker)), batch.Add(program.Which("rc-service"))
	batch.Send(t)
	if booted.Info.Exists() && manager == "service" && t.Given("use") {
		return systemctlService(t)
	} else if booted.Info.Exists() {
		return handToSystemd(t)
	}
	if err := checkPlainService(t); err != nil {
		return err
	}
	t.Set("name", t.String("name"))
	if openrc.Path != "" {
		return openrcService(t)
	}
	return scriptService(t)
}

// passedOn returns the options that the task gave, for the module that takes over.
func passedOn(t *plugin.Task) *value.Dict {
	options := t.Options.Clone()
	options.Delete("use")
	for _, name := range []string{"name", "state", "enabled", "pattern", "runlevel", "sleep", "arguments"} {
		if !t.Given(name) {
			options.Delete(name)
		}
	}
	return options
}

func handToSystemd(t *plugin.Task) error {
	options := passedOn(t)
	for _, name := range []string{"pattern", "runlevel", "sleep", "arguments"} {
		if _, given := options.Delete(name); given {
			t.Warn(`Ignoring "` + name + `" as it is not used in "systemd"`)
		}
	}
	t.Handover("ansible.builtin.systemd_service", options)
	return nil
}

// checkPlainService stands in for the checks that a handover would have brought.
func checkPlainService(t *plugin.Task) error {
	for name := range t.Options.All() {
		switch name {
		case "name", "state", "enabled", "pattern", "runlevel", "sleep", "arguments", "use":
		default:
			return errors.New("Unsupported parameters for (ansible.legacy.service) module: " + value.Str(name) +
				". Supported parameters include: arguments, enabled, name, pattern, runlevel, sleep, state (args).")
		}
	}
	if !t.Has("name") {
		return errors.New("missing required arguments: name")
	}
	if !t.Has("state") && !t.Has("enabled") {
		return errors.New("one of the following is required: state, enabled")
	}
	return program.Operands(t.String("name"))
}

// actionFor returns what brings a service to state, or "" if it is there.
func actionFor(state string, running bool) string {
	switch {
	case state == "stopped" && running:
		return "stop"
	case state == "stopped", state == "started" && running:
		return ""
	case !running:
		return "start"
	}
	return strings.TrimSuffix(state, "ed")
}

func settledState(state string) string {
	if state == "stopped" {
		return state
	}
	return "started"
}

func notFound(name, where string) error {
	return errors.New("Could not find the requested service " + name + ": " + where)
}
