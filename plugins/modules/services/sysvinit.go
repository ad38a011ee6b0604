package services

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func scriptPath(name string) string { return "/etc/init.d/" + strings.ReplaceAll(name, "/", "_") }

// startLinks lists the links that start a script in a runlevel, or in any for "?".
func startLinks(name, runlevel string) protocol.Op {
	return protocol.Op{Op: protocol.OpGlob, Path: "/etc/rc" + runlevel + ".d/S??" + strings.ReplaceAll(name, "/", "_")}
}

// initScript is a service that a script in /etc/init.d runs.
type initScript struct {
	*plugin.Task
	name         string
	running      bool
	enabledRight bool // in every runlevel that the task names
	hasUpdateRC  bool
}

func inspectScript(t *plugin.Task, runlevels []string) (*initScript, error) {
	s := &initScript{Task: t, name: t.String("name"), enabledRight: true}
	if err := program.Operands(append(runlevels, s.name)...); err != nil {
		return nil, err
	}
	var batch program.Batch
	script, updateRC := batch.Add(program.Stat(scriptPath(s.name))), batch.Add(program.Which("update-rc.d"))
	if len(runlevels) == 0 {
		runlevels = []string{"?"}
	}
	var links []*program.Answer
	for _, runlevel := range runlevels {
		links = append(links, batch.Add(startLinks(s.name, runlevel)))
	}
	status := batch.Add(statusQuery(t, scriptPath(s.name), "status"))
	batch.Send(t)
	if !script.Info.Exists() {
		return nil, notFound(s.name, "")
	}
	s.hasUpdateRC = updateRC.Path != ""
	for _, found := range links {
		s.enabledRight = s.enabledRight && (len(found.Paths) > 0) == t.Bool("enabled")
	}
	out, err := status.Output()
	s.running = isRunning(s.name, t.String("pattern"), out)
	return s, err
}

// statusQuery asks the service, or with a pattern the list of processes.
func statusQuery(t *plugin.Task, argv ...string) protocol.Op {
	if t.String("pattern") != "" {
		return program.Query("ps", "-A", "-o", "args")
	}
	return program.Query(argv...)
}

// isRunning goes by LSB status codes, and then by the words of scripts that lack them.
func isRunning(name, pattern string, status program.Output) bool {
	if pattern != "" {
		return strings.Contains(status.Stdout, pattern)
	}
	if status.RC != 0 {
		return false
	}
	if strings.Count(status.Stdout, "\n") > 1 {
		return true
	}
	words := strings.ReplaceAll(strings.ToLower(status.Stdout), strings.ToLower(name), "")
	stopped := []string{"stop", "not run", "is dead ", "dead but ", "could not access pid file", "inactive"}
	return !slices.ContainsFunc(stopped, func(word string) bool { return strings.Contains(words, word) })
}

// runAll stops at the first command that fails, and returns the last output.
func runAll(t *plugin.Task, commands ...[]string) (out program.Output, err error) {
	t.Changed()
	for _, argv := range commands {
		if t.Check {
			break
		}
		if out, err = program.Run(t, program.Verbatim(argv...)); err != nil || out.RC != 0 {
			break
		}
	}
	return out, err
}

func (s *initScript) setEnabled(runlevels []string) (program.Output, error) {
	verb, onOff := "disable", "off"
	if s.Bool("enabled") {
		verb, onOff = "enable", "on"
	}
	commands := [][]string{{"chkconfig", s.name, onOff}}
	if s.hasUpdateRC {
		// defaults makes the links if there are none, and leaves any that there are.
		commands = [][]string{{"update-rc.d", s.name, "defaults"}, append([]string{"update-rc.d", s.name, verb}, runlevels...)}
	} else if len(runlevels) > 0 {
		commands = [][]string{{"chkconfig", "--level", strings.Join(runlevels, ""), s.name, onOff}}
	}
	out, err := runAll(s.Task, commands...)
	if err == nil && out.RC != 0 {
		err = out.Fail(s.Task, "Failed to "+verb+" service: "+s.name)
	}
	return out, err
}

// control runs an action. A restart is a stop and a start, since not every script has one.
func control(t *plugin.Task, action string, prefix ...string) (program.Output, error) {
	arguments, err := shlex.Split(t.String("arguments"))
	if err != nil {
		return program.Output{}, errors.New("arguments: " + err.Error())
	}
	if action == "restart" {
		// A service that is not running may refuse to stop; the start decides.
		if _, err := runAll(t, slices.Concat(prefix, []string{"stop"}, arguments)); err != nil {
			return program.Output{}, err
		}
		if seconds := t.Int("sleep"); seconds > 0 && !t.Check {
			if _, err := t.One(protocol.Op{Op: protocol.OpSleep, Timeout: float64(seconds)}); err != nil {
				return program.Output{}, err
			}
		}
		action = "start"
	}
	out, err := runAll(t, slices.Concat(prefix, []string{action}, arguments))
	if err == nil && out.RC != 0 {
		err = out.Fail(t, "Failed to "+action+" service: "+t.String("name")+"\n"+cmp.Or(out.Stderr, out.Stdout))
	}
	return out, err
}

func sysvinit(t *plugin.Task) error {
	runlevels := t.Strings("runlevels")
	s, err := inspectScript(t, runlevels)
	if err != nil {
		return err
	}
	status := &value.Dict{}
	t.Set("name", s.name)
	t.Set("status", status)
	step := func(key string, needed bool, run func() (program.Output, error)) error {
		report := value.NewDict("changed", needed, "rc", nil, "stdout", nil, "stderr", nil)
		status.Set(key, report)
		if !needed {
			return nil
		}
		out, err := run()
		if !t.Check {
			report.Update(value.NewDict("rc", out.RC, "stdout", out.Stdout, "stderr", out.Stderr))
		}
		return err
	}
	if err := step("enabled", t.Has("enabled") && !s.enabledRight, func() (program.Output, error) { return s.setEnabled(runlevels) }); err != nil {
		return err
	}
	if !t.Has("state") {
		return nil
	}
	state := t.String("state")
	action := actionFor(state, s.running || state == "restarted" || state == "reloaded")
	return step(state, action != "", func() (program.Output, error) { return control(t, action, scriptPath(s.name)) })
}

// scriptService is the service module on a host with only init scripts.
func scriptService(t *plugin.Task) error {
	s, err := inspectScript(t, nil)
	if err != nil {
		return err
	}
	if t.Has("enabled") {
		t.Set("enabled", t.Bool("enabled"))
		if !s.enabledRight {
			if _, err := s.setEnabled(nil); err != nil {
				return err
			}
		}
	}
	return reachState(t, s.running, scriptPath(s.name))
}

func reachState(t *plugin.Task, running bool, prefix ...string) error {
	if !t.Has("state") {
		return nil
	}
	state := t.String("state")
	t.Set("state", settledState(state))
	action := actionFor(state, running || state == "restarted")
	if action == "" {
		return nil
	}
	_, err := control(t, action, prefix...)
	return err
}
