package security

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/hostinfo"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const enforceFile = "/sys/fs/selinux/enforce"

// runningState is enforcing, permissive or disabled.
func runningState(enforce protocol.Result) string {
	return cmp.Or(map[string]string{"0": "permissive", "1": "enforcing"}[strings.TrimSpace(string(enforce.Data))], "disabled")
}

func selinux(t *plugin.Task) error {
	file, state := t.String("configfile"), t.String("state")
	results, _ := t.Do(protocol.Op{Op: protocol.OpRead, Path: file}, protocol.Op{Op: protocol.OpRead, Path: enforceFile})
	if err := results[0].Error; err != nil && err.Code == protocol.NotFound {
		t.Set("details", "Please install SELinux-policy package, if this package is not installed previously.")
		return errors.New("Unable to find file " + file)
	} else if err != nil {
		return err
	}
	if state != "disabled" && t.String("policy") == "" {
		return errors.New("Policy is required if state is not 'disabled'")
	}
	config := hostinfo.Assignments(string(results[0].Data))
	policy := cmp.Or(t.String("policy"), config["SELINUXTYPE"])
	var notes []string
	if old := config["SELINUXTYPE"]; policy != old {
		if info, _ := t.Stat("/etc/selinux/" + policy + "/policy"); !info.Exists() && !t.Check {
			return errors.New("Policy " + policy + " does not exist in /etc/selinux/")
		}
		if err := setSELinuxConfig(t, "SELINUXTYPE", policy); err != nil {
			return err
		}
		notes = append(notes, "SELinux policy configuration in '"+file+"' changed from '"+old+"' to '"+policy+"'")
	}
	note, err := setRunningState(t, runningState(results[1]), state)
	notes = append(notes, note...)
	if err != nil {
		return err
	}
	if old := config["SELINUX"]; state != old {
		if err := setSELinuxConfig(t, "SELINUX", state); err != nil {
			return err
		}
		notes = append(notes, "Config SELinux state changed from '"+old+"' to '"+state+"'")
	}
	if t.Bool("update_kernel_param") {
		note, err = setKernelParameter(t, state != "disabled")
		notes = append(notes, note...)
	}
	t.Result.Update(value.NewDict("msg", strings.Join(notes, ", "), "configfile", file, "policy", policy, "state", state))
	return err
}

func setRunningState(t *plugin.Task, running, wanted string) (notes []string, err error) {
	t.Set("reboot_required", running != wanted && (running == "disabled" || wanted == "disabled"))
	switch {
	case running == wanted:
	case running == "disabled":
		t.Warn("Reboot is required to set SELinux state to '" + wanted + "'")
	case wanted == "disabled" && running == "permissive":
		t.Warn("SELinux state change will take effect next reboot")
	case wanted == "disabled":
		t.Warn("SELinux state temporarily changed from '" + running + "' to 'permissive'. State change will take effect next reboot.")
		err = program.Apply(t, "setenforce", "0")
	default:
		notes = []string{"SELinux state changed from '" + running + "' to '" + wanted + "'"}
		err = program.Apply(t, "setenforce", map[string]string{"permissive": "0", "enforcing": "1"}[wanted])
	}
	return notes, err
}

func setSELinuxConfig(t *plugin.Task, key, text string) error {
	_, err := fileattr.New(t).Edit(fileattr.Edit{Path: t.String("configfile"), Change: func(old string, _ bool) (string, error) {
		lines, found := slices.Collect(strings.Lines(old)), false
		for i, line := range lines {
			if strings.HasPrefix(line, key+"=") {
				lines[i], found = key+"="+text+"\n", true
			}
		}
		if !found {
			return appendLine(old, key+"="+text+"\n"), nil
		}
		return strings.Join(lines, ""), nil
	}})
	return err
}

// setKernelParameter adds selinux=0 to every boot entry, or removes it. A host without grubby is left alone.
func setKernelParameter(t *plugin.Task, enabled bool) ([]string, error) {
	if grubby, err := t.One(protocol.Op{Op: protocol.OpWhich, Name: "grubby"}); err != nil || grubby.Path == "" {
		return nil, err
	}
	entries, err := program.Must(t, program.Query("grubby", "--info=ALL"))
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(entries) {
		if !strings.HasPrefix(line, "args=") || slices.Contains(strings.Fields(strings.Trim(line[len("args="):], "\"\n")), "selinux=0") != enabled {
			continue
		}
		flag, note := "--args", "Kernel SELinux state changed from 'enabled' to 'disabled'"
		if enabled {
			flag, note = "--remove-args", "Kernel SELinux state changed from 'disabled' to 'enabled'"
		}
		return []string{note}, program.Apply(t, "grubby", "--update-kernel=ALL", flag, "selinux=0")
	}
	return nil, nil
}
