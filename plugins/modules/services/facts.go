package services

import (
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

func serviceFacts(t *plugin.Task) error {
	var batch program.Batch
	booted := batch.Add(program.Stat(systemdMarker))
	units := batch.Add(program.Query("systemctl", "list-units", "--no-pager", "--type", "service", "--all", "--plain", "--no-legend"))
	files := batch.Add(program.Query("systemctl", "list-unit-files", "--no-pager", "--type", "service", "--all", "--no-legend"))
	scripts := batch.Add(program.Query("service", "--status-all"))
	openrc := batch.Add(program.Query("rc-status", "--servicelist", "--nocolor"))
	runlevels := batch.Add(program.Query("rc-update", "show"))
	batch.Send(t)

	services := &value.Dict{}
	addScripts(services, string(scripts.Stdout)+string(scripts.Stderr))
	addOpenRC(services, string(openrc.Stdout), parseRunlevels(string(runlevels.Stdout)))
	if booted.Info.Exists() {
		if err := addUnits(t, services, units, files); err != nil {
			return err
		}
	}
	if services.Len() == 0 {
		t.Set("skipped", true)
		t.Set("msg", "Failed to find any services. This can be due to privileges or some other configuration issue.")
		return nil
	}
	t.Set("ansible_facts", value.NewDict("services", services))
	return nil
}

func runningWord(running bool) string {
	if running {
		return "running"
	}
	return "stopped"
}

// addScripts reads lines such as " [ + ]  cron".
func addScripts(services *value.Dict, text string) {
	for line := range strings.Lines(text) {
		if f := strings.Fields(line); len(f) == 4 && f[0] == "[" && f[1] != "?" {
			services.Set(f[3], value.NewDict("name", f[3], "state", runningWord(f[1] == "+"), "source", "sysv"))
		}
	}
}

// addOpenRC reads lines such as " sshd   [  started  ]".
func addOpenRC(services *value.Dict, text string, runlevels map[string][]string) {
	for line := range strings.Lines(text) {
		if f := strings.Fields(strings.NewReplacer("[", " ", "]", " ").Replace(line)); len(f) >= 2 && strings.Contains(line, "[") {
			services.Set(f[0], value.NewDict("name", f[0], "runlevels", runlevels[f[0]], "state", f[1], "source", "openrc"))
		}
	}
}

func isBad(status string) bool {
	return status == "not-found" || status == "masked" || status == "failed"
}

func addUnits(t *plugin.Task, services *value.Dict, units, files *program.Answer) error {
	loaded, err := units.Text()
	if err != nil {
		return err
	}
	installed, err := files.Text()
	if err != nil {
		return err
	}
	add := func(name, state, status string) {
		services.Set(name, value.NewDict("name", name, "state", state, "status", status, "source", "systemd"))
	}
	for line := range strings.Lines(loaded) {
		if f := strings.Fields(line); len(f) >= 4 { // unit, load, active, sub
			status := f[2]
			if bad := slices.IndexFunc(f[1:4], isBad); bad >= 0 {
				status = f[1+bad]
			}
			add(f[0], runningWord(f[3] == "running"), status)
		}
	}
	var unloaded []string
	for line := range strings.Lines(installed) {
		f := strings.Fields(line)
		if len(f) < 2 {
			continue
		}
		if known, ok := services.At(f[0]).(*value.Dict); !ok {
			add(f[0], "unknown", f[1])
			if !strings.HasSuffix(f[0], "@.service") { // a template has no state
				unloaded = append(unloaded, f[0])
			}
		} else if !isBad(value.Str(known.At("status"))) {
			known.Set("status", f[1])
		}
	}
	return addActiveStates(t, services, unloaded)
}

func addActiveStates(t *plugin.Task, services *value.Dict, names []string) error {
	if len(names) == 0 {
		return nil
	}
	out, err := program.Run(t, program.Query(append([]string{"systemctl", "show", "--property=ActiveState", "--"}, names...)...))
	if states := strings.Fields(out.Stdout); len(states) == len(names) {
		for i, name := range names {
			services.At(name).(*value.Dict).Set("state", strings.TrimPrefix(states[i], "ActiveState="))
		}
	}
	return err
}
