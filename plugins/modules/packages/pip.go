package packages

import (
	"cmp"
	"errors"
	"path"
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
	env    string   // the virtual environment, if any
	output program.Output
}

func pip(t *plugin.Task) error {
	if _, err := strconv.ParseUint(t.String("umask"), 8, 12); err != nil && t.Has("umask") {
		return errors.New("umask must be an octal integer")
	}
	requirements, err := pipRequirements(t)
	if err != nil {
		return err
	}
	job := &pipJob{Task: t, env: t.String("virtualenv")}
	if dir := t.String("chdir"); dir != "" && job.env != "" && !path.IsAbs(job.env) {
		job.env = strings.TrimSuffix(dir, "/") + "/" + job.env
	}
	created, err := job.ensureEnv()
	if err != nil || created && t.Check {
		t.Set("changed", err == nil)
		return err
	}
	if err := job.findPip(); err != nil {
		return err
	}
	if len(requirements) == 0 && t.String("requirements") == "" {
		t.Warn("No valid name or requirements file found.")
		return nil
	}
	var changed bool
	if t.Check {
		changed, err = job.predict(requirements)
	} else {
		changed, err = job.apply(requirements)
	}
	t.Set("changed", err == nil && (changed || created))
	return err
}

func (j *pipJob) op(query bool, argv ...string) protocol.Op {
	if j.Has("umask") && !query {
		argv = append([]string{"/bin/sh", "-c", `umask "$0" && exec "$@"`, j.String("umask")}, argv...)
	}
	op := protocol.Op{Op: protocol.OpExec, Argv: argv, Dir: j.String("chdir"), Query: query}
	if op.Dir == "" && (j.env == "" || path.IsAbs(j.env)) {
		op.Dir = "/tmp" // after become, the login's folder may be closed to the user
	}
	if j.Bool("break_system_packages") {
		op.Env = map[string]string{"PIP_BREAK_SYSTEM_PACKAGES": "1"} // older pips would refuse the flag
	}
	return op
}

// run takes the words that prepare for a command, which a failure does not report, and the command.
func (j *pipJob) run(prelude, argv []string) (program.Output, error) {
	out, err := program.Run(j.Task, j.op(false, slices.Concat(prelude, argv)...))
	j.output.Stdout, j.output.Stderr = j.output.Stdout+out.Stdout, j.output.Stderr+out.Stderr
	wasAbsent := out.RC == 1 && j.String("state") == "absent" && strings.Contains(out.Stdout+out.Stderr, "not installed")
	if err != nil || out.RC == 0 || wasAbsent {
		return out, err
	}
	j.Set("cmd", argv)
	message := ""
	if j.output.Stdout != "" {
		message = "stdout: " + j.output.Stdout
	}
	if j.output.Stderr != "" {
		message += "\n:stderr: " + j.output.Stderr
	}
	return out, errors.New(cmp.Or(message, argv[0]+" failed with status "+strconv.Itoa(out.RC)))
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

// ensureEnv makes the virtual environment, if one is wanted and missing.
func (j *pipJob) ensureEnv() (created bool, err error) {
	if j.env == "" {
		return false, nil
	}
	if info, err := j.Stat(j.env + "/bin/activate"); err != nil || info.Exists() || j.Check {
		return !info.Exists(), err
	}
	argv, err := words(j.Task, "virtualenv_command")
	if err != nil || len(argv) == 0 {
		return false, errors.Join(errors.New("virtualenv_command is not a command"), err)
	}
	if argv[0], err = j.locate(argv[0]); err != nil {
		return false, err
	}
	isVenv := slices.Contains(argv, "venv") || slices.Contains(argv, "-mvenv") || strings.HasSuffix(argv[0], "pyvenv")
	argv = append(argv, program.Flags(j.Task, "virtualenv_site_packages", "--system-site-packages")...)
	switch python := j.String("virtualenv_python"); {
	case isVenv && python != "":
		return false, errors.New("virtualenv_python should not be used when using the venv module or pyvenv as virtualenv_command")
	case python != "":
		argv = append(argv, "-p"+python)
	case !isVenv:
		argv = append(argv, "-p"+j.python())
	}
	_, err = j.run(nil, append(argv, j.env))
	return true, err
}

// locate finds a program that is given by its bare name.
func (j *pipJob) locate(name string) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	if found := program.Ask(j.Task, program.Which(name)); found.Path != "" {
		return found.Path, nil
	}
	return "", errors.New(`Failed to find required executable "` + name + `"`)
}

func (j *pipJob) findPip() error {
	if j.env != "" {
		for _, name := range []string{j.env + "/bin/pip3", j.env + "/bin/pip"} {
			if info, err := j.Stat(name); err != nil || info.Exists() {
				j.pip = []string{name}
				return err
			}
		}
		return errors.New("Unable to find pip in the virtualenv, " + j.env + ", under any of these names: pip3, pip.")
	}
	if j.String("executable") == "" {
		python := j.python()
		if _, err := program.Ask(j.Task, j.op(true, python, "-c", "import pip")).Text(); err == nil {
			j.pip = []string{python, "-m", "pip.__main__"}
			return nil
		}
	}
	name := cmp.Or(j.String("executable"), "pip3")
	found, err := j.locate(name)
	if err != nil {
		return errors.New("Unable to find any of " + name + " to use.  pip needs to be installed.")
	}
	j.pip = []string{found}
	return nil
}

func (j *pipJob) commandLine(requirements []string) ([]string, error) {
	extra, err := words(j.Task, "extra_args")
	if j.Bool("editable") && !slices.Contains(extra, "-e") {
		extra = append(extra, "-e") // it binds the first name only
	}
	if len(requirements) == 0 {
		requirements = []string{"-r", j.String("requirements")}
	}
	return slices.Concat(j.pip, map[string][]string{
		"present": {"install"}, "absent": {"uninstall", "-y"},
		"latest": {"install", "-U"}, "forcereinstall": {"install", "-U", "--force-reinstall"},
	}[j.String("state")], extra, requirements), err
}

// listing returns a NAME==VERSION line for each package, and the command that gave them.
func (j *pipJob) listing() (out program.Output, command string, err error) {
	for _, args := range [][]string{{"list", "--format=freeze"}, {"freeze"}} { // pip before 9 has only the second
		argv := slices.Concat(j.pip, args)
		answer := program.Ask(j.Task, j.op(true, argv...))
		if _, err = answer.Text(); err == nil {
			out, err = answer.Output()
			return out, strings.Join(argv, " "), err
		}
	}
	return out, "", err
}

func (j *pipJob) apply(requirements []string) (changed bool, err error) {
	argv, err := j.commandLine(requirements)
	if err != nil {
		return false, err
	}
	// pip installs a checkout afresh every time, so only the outcome tells.
	compare := j.String("state") != "absent" && (len(requirements) == 0 || slices.ContainsFunc(requirements, isCheckout))
	var before program.Output
	if compare {
		if before, _, err = j.listing(); err != nil {
			return false, err
		}
	}
	var prelude []string
	if j.env != "" { // a package's build may run a program that the environment has
		prelude = []string{"/bin/sh", "-c", `PATH="$0:$PATH" && exec "$@"`, j.env + "/bin"}
	}
	out, err := j.run(prelude, argv)
	if err != nil {
		return false, err
	}
	j.report(argv)
	if compare {
		after, _, err := j.listing()
		return after.Stdout != before.Stdout, err
	}
	if j.String("state") == "absent" {
		return strings.Contains(out.Stdout, "Successfully uninstalled"), nil
	}
	return strings.Contains(out.Stdout, "Successfully installed"), nil
}

func (j *pipJob) report(argv []string) {
	j.output.Report(j.Task)
	j.Set("cmd", argv)
	for _, option := range []string{"name", "version", "state", "requirements", "virtualenv"} {
		j.Set(option, j.Options.At(option))
	}
	if j.env != "" {
		j.Set("virtualenv", j.env)
	}
}

// predict expects a change wherever only pip itself could tell.
func (j *pipJob) predict(requirements []string) (bool, error) {
	state := j.String("state")
	if j.String("extra_args") != "" || j.Bool("editable") || len(requirements) == 0 || state == "latest" {
		return true, nil
	}
	frozen, command, err := j.listing()
	frozen.Report(j.Task)
	j.Set("cmd", command)
	return slices.ContainsFunc(requirements, func(r string) bool {
		met := isMet(r, frozen.Stdout)
		return state == "present" && !met || state == "absent" && met
	}), err
}
