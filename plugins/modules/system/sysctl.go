// Package system holds the modules for mounts and kernel settings.
package system

import (
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

// Register adds the modules to a pack.
func Register() {
	plugin.Module("mount", mount)
	plugin.Module("sysctl", sysctl)
}

// kernelSetting is what a sysctl task asks for.
type kernelSetting struct {
	name, value string
	present     bool
}

func readKernelSetting(t *plugin.Task) (kernelSetting, error) {
	s := kernelSetting{strings.TrimSpace(t.String("name")), strings.TrimSpace(t.String("value")), t.String("state") == "present"}
	if on, isBool := value.AsBool(s.value); isBool {
		s.value = map[bool]string{true: "1", false: "0"}[on]
	}
	switch {
	case s.name == "":
		return s, errors.New("name cannot be blank")
	case s.present && t.Given("value") && !t.Has("value"):
		return s, errors.New("value cannot be None")
	case s.present && s.value == "":
		return s, errors.New("value cannot be blank")
	}
	return s, program.Operands(s.name)
}

func sysctl(t *plugin.Task) error {
	s, err := readKernelSetting(t)
	if err != nil {
		return err
	}
	path := t.String("sysctl_file")
	var batch program.Batch
	file, kernel := batch.Add(program.Read(path)), batch.Add(program.Query("sysctl", "-e", "-n", s.name))
	batch.Send(t)
	text, err := file.Content()
	if err != nil {
		return err
	}
	live, err := kernel.Output()
	if err != nil {
		return err
	}
	rewrite := s.edit(text) != text
	stale := s.present && (live.RC != 0 || !slices.Equal(strings.Fields(live.Stdout), strings.Fields(s.value)))
	if !rewrite && (!stale || !t.Bool("reload") && !t.Bool("sysctl_set")) {
		return nil
	}
	if stale && live.RC == 0 && t.Bool("sysctl_set") {
		if err := runSysctl(t, "setting "+s.name+" failed: ", "-w", s.name+"="+s.value); err != nil {
			return err
		}
	}
	if rewrite {
		edited, err := fileattr.New(t).Edit(fileattr.Edit{Path: path, Change: func(old string, _ bool) (string, error) { return s.edit(old), nil }})
		if err != nil {
			return err
		}
		t.AddDiff(path, edited.Before, edited.After)
	}
	if t.Bool("reload") {
		err = runSysctl(t, "Failed to reload sysctl: ", "-p", fileattr.Operand(path))
	}
	t.Set("changed", err == nil)
	return err
}

func runSysctl(t *plugin.Task, failure string, args ...string) error {
	if t.Check {
		return nil
	}
	out, err := program.Run(t, program.Change(slices.Concat([]string{"sysctl"}, program.Flags(t, "ignoreerrors", "-e"), args)...))
	// Some versions of procps exit with 0 after these.
	refused := strings.Contains(out.Stderr, `setting key "`) &&
		(strings.Contains(out.Stderr, ": Invalid argument\n") || strings.Contains(out.Stderr, ": Read-only file system\n"))
	if err == nil && (out.RC != 0 || refused) {
		err = errors.New(failure + out.Stdout + out.Stderr)
	}
	return err
}

// edit returns text itself if it already has the setting. Otherwise it tidies the
// whole file as Ansible does: no spaces around "=", and each key only where it first stood.
func (s kernelSetting) edit(text string) string {
	var out strings.Builder
	seen := map[string]bool{}
	current := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		key, v, isSetting := strings.Cut(line, "=")
		if !isSetting || line[0] == '#' || line[0] == ';' {
			out.WriteString(line + "\n")
			continue
		}
		key, v = strings.TrimSpace(key), strings.TrimSpace(v)
		if key == s.name {
			current, v = v, s.value
		}
		if !seen[key] && (key != s.name || s.present) {
			out.WriteString(key + "=" + v + "\n")
		}
		seen[key] = true
	}
	switch {
	case s.present && current == s.value, !s.present && !seen[s.name]:
		return text
	case !seen[s.name]:
		out.WriteString(s.name + "=" + s.value + "\n")
	}
	return out.String()
}
