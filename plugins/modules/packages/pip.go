package packages

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// pipJob is a pip task.
type pipJob struct {
	*plugin.Task
	pip    []string // the command that runs pip
	output program.Output
}

func pip(t *plugin.Task) error {
	requirements, err := pipRequirements(t)
	if err != nil {
		return err
	}
	if len(requirements) == 0 && t.String("requirements") == "" {
		t.Warn("No valid name or requirements file found.")
		return nil
	}
	if _, err := strconv.ParseUint(t.String("umask"), 8, 12); err != nil && t.Has("umask") {
		return errors.New("umask must be an octal integer")
	}
	job := &pipJob{Task: t}
	created, err := job.findPip()
	if err != nil || created && t.Check {
		t.Set("changed", err == nil)
		return err
	}
	argv, err := job.commandLine(requirements)
	if err != nil {
		return err
	}
	t.Set("cmd", argv)
	for _, option := range []string{"name", "version", "state", "requirements", "virtualenv"} {
		t.Set(option, t.Options.At(option))
	}
	var changed bool
	if t.Check {
		changed, err = job.predict(requirements)
	} else {
		changed, err = job.apply(argv, requirements)
	}
	t.Set("changed", err == nil && (changed || created))
	return err
}

func (j *pipJob) op(query bool, argv ...string) protocol.Op {
	if j.Has("umask") && !query {
		argv = append([]string{"/bin/sh", "-c", `umask "$0" && exec "$@"`, j.String("umask")}, argv...)
	}
	op := protocol.Op{Op: protocol.OpExec, Argv: argv, Dir: j.String("chdir"), Query: query}
	if j.Bool("break_system_packages") {
		op.Env = map[string]string{"PIP_BREAK_SYSTEM_PACKAGES": "1"} // older pips would refuse the flag
	}
	return op
}

func (j *pipJob) run(argv ...string) error {
	out, err := program.Run(j.Task, j.op(false, argv...))
	j.output.Stdout, j.output.Stderr = j.output.Stdout+out.Stdout, j.output.Stderr+out.Stderr
	if err == nil && out.RC != 0 {
		j.Set("cmd", argv)
		err = errors.New("stdout: " + j.output.Stdout + "\n:stderr: " + j.output.Stderr)
	}
	return err
}

// python is the interpreter that Ansible's own module would have run under.
func (j *pipJob) python() string {
	if v, _ := j.Var("ansible_python_interpreter"); strings.Contains(value.Str(v), "python") { // not one of the auto modes
		return strings.TrimPrefix(value.Str(v), "/usr/bin/env ")
	}
	if info, _ := j.Stat("/usr/bin/python3"); info.Exists() {
		return "/usr/bin/python3"
	}
	return "python3"
}

// findPip makes the virtual environment, if one is wanted and missing.
func (j *pipJob) findPip() (created bool, err error) {
	env := j.String("virtualenv")
	switch {
	case j.Has("executable"):
		j.pip = []string{j.String("executable")}
		return false, nil
	case env == "":
		j.pip = []string{j.python(), "-m", "pip"}
		return false, nil
	case j.Has("chdir") && !strings.HasPrefix(env, "/"):
		env = j.String("chdir") + "/" + env
	}
	j.pip = []string{env + "/bin/pip3"}
	if info, err := j.Stat(env + "/bin/activate"); err != nil || info.Exists() || j.Check {
		return !info.Exists(), err
	}
	argv, err := words(j.Task, "virtualenv_command")
	if err != nil || len(argv) == 0 {
		return false, errors.Join(errors.New("virtualenv_command is not a command"), err)
	}
	isVenv := slices.Contains(argv, "venv") || strings.HasSuffix(argv[0], "pyvenv")
	argv = append(argv, program.Flags(j.Task, "virtualenv_site_packages", "--system-site-packages")...)
	switch {
	case isVenv && j.Has("virtualenv_python"):
		return false, errors.New("virtualenv_python should not be used when using the venv module or pyvenv as virtualenv_command")
	case j.Has("virtualenv_python"):
		argv = append(argv, "-p"+j.String("virtualenv_python"))
	case !isVenv:
		argv = append(argv, "-p"+j.python())
	}
	return true, j.run(append(argv, env)...)
}

func (j *pipJob) commandLine(requirements []string) ([]string, error) {
	extra, err := words(j.Task, "extra_args")
	argv := slices.Concat(j.pip, map[string][]string{
		"present": {"install"}, "absent": {"uninstall", "-y"},
		"latest": {"install", "-U"}, "forcereinstall": {"install", "-U", "--force-reinstall"},
	}[j.String("state")], extra)
	for _, requirement := range requirements {
		if j.Bool("editable") && j.String("state") != "absent" && argv[len(argv)-1] != "-e" {
			argv = append(argv, "-e")
		}
		argv = append(argv, requirement)
	}
	if file := j.String("requirements"); file != "" {
		argv = append(argv, "-r", file)
	}
	return argv, err
}

func (j *pipJob) listing(args ...string) (string, error) {
	return program.Ask(j.Task, j.op(true, slices.Concat(j.pip, args)...)).Text()
}

func (j *pipJob) apply(argv, requirements []string) (changed bool, err error) {
	// pip installs a checkout afresh every time, so only the outcome tells.
	compare := j.String("state") != "absent" && (j.Has("requirements") || slices.ContainsFunc(requirements, isCheckout))
	var before string
	if compare {
		if before, err = j.listing("list", "--format=freeze"); err != nil {
			return false, err
		}
	}
	earlier := len(j.output.Stdout)
	if err := j.run(argv...); err != nil {
		return false, err
	}
	j.output.Report(j.Task)
	if compare {
		after, err := j.listing("list", "--format=freeze")
		return after != before, err
	}
	if j.String("state") == "absent" {
		return strings.Contains(j.output.Stdout[earlier:], "Successfully uninstalled"), nil
	}
	return strings.Contains(j.output.Stdout[earlier:], "Successfully installed"), nil
}

// predict expects a change wherever only pip itself could tell.
func (j *pipJob) predict(requirements []string) (bool, error) {
	state := j.String("state")
	if j.String("extra_args") != "" || j.Has("requirements") || state == "latest" || state == "forcereinstall" {
		return true, nil
	}
	frozen, err := j.listing("list", "--format=freeze")
	program.Output{Stdout: frozen}.Report(j.Task)
	return slices.ContainsFunc(requirements, func(r string) bool { return isMet(r, frozen) != (state == "present") }), err
}
