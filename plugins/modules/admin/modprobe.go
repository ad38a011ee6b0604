package admin

import (
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/plugins/internal/survey"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

type kernelModule struct {
	*plugin.Task
	name   string
	params []string
}

func modprobe(t *plugin.Task) error {
	t.Result.Update(value.NewDict("name", t.String("name"), "params", t.String("params"), "state", t.String("state")))
	params, err := shlex.Split(t.String("params"))
	if err != nil {
		return errors.New("params: " + err.Error())
	}
	m := kernelModule{t, t.String("name"), params}
	loaded, err := m.loaded()
	if err != nil {
		return err
	}
	if present := t.String("state") == "present"; present != loaded {
		if err := m.setLoaded(present); err != nil {
			return err
		}
	}
	if t.String("persistent") == "disabled" {
		return nil
	}
	return m.persist(t.String("persistent") == "present")
}

// kernelName is a module's name as the kernel has it.
func kernelName(name string) string { return strings.ReplaceAll(name, "-", "_") }

func (m kernelModule) loaded() (bool, error) {
	results, err := m.Do(protocol.Op{Op: protocol.OpRead, Path: "/proc/modules"}, protocol.Op{Op: protocol.OpRead, Path: "/proc/sys/kernel/osrelease"})
	if plugin.Code(err) == protocol.NotFound {
		return false, errors.New("[Errno 2] No such file or directory: '/proc/modules'")
	}
	if err != nil || strings.Contains("\n"+string(results[0].Data), "\n"+kernelName(m.name)+" ") {
		return err == nil, err
	}
	file := "/lib/modules/" + strings.TrimSpace(string(results[1].Data)) + "/modules.builtin"
	builtIn, err := m.ReadFile(file)
	if plugin.Code(err) == protocol.NotFound {
		err = errors.New("[Errno 2] No such file or directory: '" + file + "'")
	}
	return strings.Contains(kernelName(string(builtIn)), "/"+kernelName(m.name)+".ko\n"), err
}

func (m kernelModule) setLoaded(load bool) error {
	argv := program.Args{"modprobe"}
	argv.When(m.Check, "-n")
	argv.When(!load, "-r")
	argv = append(argv, "--", m.name)
	argv.When(load, m.params...)
	if _, err := program.Must(m.Task, program.Command(m.Check, argv...)); err != nil {
		return err
	}
	if load && !m.Check {
		// An alias, or a module that is built in, loads without error and without effect.
		if loaded, err := m.loaded(); err != nil || !loaded {
			if why, _ := program.Run(m.Task, program.Query("modprobe", "-n", "--first-time", "--", m.name)); why.RC != 0 {
				m.Warn(why.Stderr)
			}
			return err
		}
	}
	m.Changed()
	return nil
}

func uncommented(line string) []string {
	line, _, _ = strings.Cut(line, "#")
	return strings.Fields(line)
}

func (m kernelModule) isLoadLine(line string) bool {
	return slices.Equal(uncommented(line), []string{m.name})
}

func (m kernelModule) isOptionsLine(line string) bool {
	words := uncommented(line)
	return len(words) > 2 && words[0] == "options" && words[1] == m.name
}

func (m kernelModule) persist(wanted bool) error {
	var loadFiles, optionFiles, stored []string
	s := survey.New(&m.Host)
	if err := s.Run(func() {
		loadFiles = slices.DeleteFunc(slices.Clone(s.Glob("/etc/modules-load.d/*.conf")), func(file string) bool {
			return !slices.ContainsFunc(splitLines(s.File(file)), m.isLoadLine)
		})
		optionFiles, stored = nil, nil
		for _, file := range s.Glob("/etc/modprobe.d/*.conf") {
			for _, line := range splitLines(s.File(file)) {
				if m.isOptionsLine(line) {
					optionFiles, stored = append(optionFiles, file), append(stored, uncommented(line)[2:]...)
				}
			}
		}
	}); err != nil {
		return err
	}
	if !wanted {
		return errors.Join(m.commentOut(loadFiles, m.isLoadLine), m.commentOut(optionFiles, m.isOptionsLine))
	}
	if len(loadFiles) == 0 {
		if err := editFile(m.Task, "/etc/modules-load.d/"+m.name+".conf", func(old string) string { return appendLine(old, m.name) }); err != nil {
			return err
		}
	}
	params := strings.Fields(m.String("params"))
	slices.Sort(stored)
	if slices.Equal(slices.Compact(stored), slices.Compact(slices.Sorted(slices.Values(params)))) {
		return nil
	}
	if err := m.commentOut(optionFiles, m.isOptionsLine); err != nil {
		return err
	}
	return editFile(m.Task, "/etc/modprobe.d/"+m.name+".conf", func(text string) string {
		for _, param := range params {
			text = appendLine(text, "options "+m.name+" "+param)
		}
		return text
	})
}

func (m kernelModule) commentOut(files []string, matches func(line string) bool) error {
	for _, file := range slices.Compact(files) {
		if err := editFile(m.Task, file, func(old string) string {
			var text strings.Builder
			for line := range strings.Lines(old) {
				if matches(line) {
					text.WriteByte('#')
				}
				text.WriteString(line)
			}
			return text.String()
		}); err != nil {
			return err
		}
	}
	return nil
}
