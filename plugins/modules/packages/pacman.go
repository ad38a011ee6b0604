package packages

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

// pacmanJob is a pacman task and what the host has.
type pacmanJob struct {
	*plugin.Task
	installed map[string]string   // versions by name
	groups    map[string][]string // their members in the repositories
	outdated  []pacmanUpgrade
	explicit  []string
	messages  []string
	output    program.Output
}

type pacmanUpgrade struct{ name, from, to string }

// pacmanTarget is a package, and how the task names it.
type pacmanTarget struct {
	name, source string
	isFile       bool
}

func pacman(t *plugin.Task) error {
	names, err := packageNames(t)
	if err != nil {
		return err
	}
	job := &pacmanJob{Task: t}
	err = job.run(names)
	t.Set("msg", strings.Join(job.messages, "\n"))
	for _, stream := range [][2]string{{"stdout", job.output.Stdout}, {"stderr", job.output.Stderr}} {
		if stream[1] != "" {
			t.Set(stream[0], stream[1][1:])
		}
	}
	if err != nil {
		t.Set("changed", false)
		return errors.New(strings.Join(append(job.messages, err.Error()), "\n"))
	}
	return nil
}

func (j *pacmanJob) run(names []string) error {
	if j.Bool("update_cache") {
		if err := j.refresh(); err != nil || len(names) == 0 && !j.Bool("upgrade") {
			return err
		}
	}
	if err := j.inspect(); err != nil {
		return err
	}
	if j.Bool("upgrade") {
		return j.upgrade()
	}
	targets, err := j.resolve(names)
	if err != nil {
		return err
	}
	if wantedState(j.Task) == "absent" {
		return j.remove(targets)
	}
	return j.install(targets)
}

// say adds to the result's message, in check mode the second text.
func (j *pacmanJob) say(done, foreseen string) {
	if j.Check {
		done = foreseen
	}
	j.messages = append(j.messages, done)
}

// collect adds a command's output to the result, and fails as the command did.
func (j *pacmanJob) collect(out program.Output, failure string) error {
	if out.Stdout != "" {
		j.output.Stdout += "\n" + out.Stdout
	}
	if out.Stderr != "" {
		j.output.Stderr += "\n" + out.Stderr
	}
	if out.RC != 0 {
		return errors.New(failure)
	}
	return nil
}

func (j *pacmanJob) query(args ...string) *program.Answer {
	return program.Ask(j.Task, program.Query(append([]string{j.String("executable")}, args...)...))
}

// change runs pacman with the words of an option, unless in check mode.
func (j *pacmanJob) change(failure, extraOption string, args ...string) error {
	extra, err := words(j.Task, extraOption)
	if err != nil || j.Check {
		return err
	}
	out, err := program.Run(j.Task, program.Change(slices.Concat([]string{j.String("executable"), "--noconfirm"}, extra, args)...))
	if err != nil {
		return err
	}
	return j.collect(out, failure)
}

func (j *pacmanJob) refresh() error {
	before := j.query("--sync", "--list")
	err := j.change("could not update package db", "update_cache_extra_args",
		append([]string{"--sync", "--refresh"}, program.Flags(j.Task, "force", "--refresh")...)...)
	if err != nil {
		return err
	}
	updated := j.Check || j.Bool("force") || !slices.Equal(before.Stdout, j.query("--sync", "--list").Stdout)
	j.Set("cache_updated", updated)
	j.Set("changed", updated)
	j.say("Updated package db", "Would have updated the package db")
	return nil
}

func (j *pacmanJob) inspect() error {
	var batch program.Batch
	ask := func(args ...string) *program.Answer {
		return batch.Add(program.Query(append([]string{j.String("executable")}, args...)...))
	}
	all, groups := ask("--query"), ask("--sync", "--groups", "--groups")
	outdated, explicit := ask("--query", "--upgrades"), ask("--query", "--explicit", "--quiet")
	batch.Send(j.Task)
	// An empty list has the status 1, and no message.
	if _, err := all.Text(); err != nil && (all.Error != nil || strings.Contains(string(all.Stderr), "error:")) {
		return err
	}
	j.installed, j.groups, j.explicit = map[string]string{}, map[string][]string{}, strings.Fields(string(explicit.Stdout))
	for _, row := range rows(string(all.Stdout), " ", 2) {
		j.installed[row[0]] = row[1]
	}
	for _, row := range rows(string(groups.Stdout), " ", 2) {
		j.groups[row[0]] = append(j.groups[row[0]], row[1])
	}
	for _, row := range rows(string(outdated.Stdout), " ", 4) { // NAME OLD -> NEW [ignored]
		if len(row) == 4 {
			j.outdated = append(j.outdated, pacmanUpgrade{row[0], row[1], row[3]})
		}
	}
	return nil
}

func (j *pacmanJob) report(packages, before, after []string) {
	text := func(lines []string) string {
		if len(lines) == 0 {
			return ""
		}
		return strings.Join(lines, "\n") + "\n"
	}
	j.Changed()
	j.Set("packages", packages)
	j.Set("diff", value.NewDict("before", text(before), "after", text(after)))
}

func (j *pacmanJob) nothingToDo(message string) error {
	j.Set("packages", []string{})
	j.say(message, message)
	return nil
}

func (j *pacmanJob) upgrade() error {
	if len(j.outdated) == 0 {
		j.say("Nothing to upgrade", "Nothing to upgrade")
		return nil
	}
	var names, before, after []string
	for _, p := range j.outdated {
		names, before, after = append(names, p.name), append(before, p.name+"-"+p.from), append(after, p.name+"-"+p.to)
	}
	j.report(names, before, after)
	err := j.change("Could not upgrade", "upgrade_extra_args", "--sync", "--sysupgrade", "--quiet")
	if err == nil {
		j.say("System upgraded", strconv.Itoa(len(names))+" packages would have been upgraded")
	}
	return err
}

// resolve expands groups, and finds the package behind a file, a URL, REPOSITORY/NAME or a capability.
func (j *pacmanJob) resolve(names []string) (targets []pacmanTarget, err error) {
	for _, name := range names {
		members := j.groups[name]
		if len(members) == 0 && j.installed[name] != "" {
			members = []string{name}
		}
		for _, member := range members {
			targets = append(targets, pacmanTarget{name: member, source: member})
		}
		if len(members) > 0 {
			continue
		}
		target, err := j.lookUp(name)
		if err != nil && wantedState(j.Task) != "absent" {
			return nil, err
		}
		targets = append(targets, target)
	}
	return targets, nil
}

// lookUp has pacman list what it would install, where a package comes after the dependencies that it lacks.
func (j *pacmanJob) lookUp(source string) (pacmanTarget, error) {
	text, err := j.query("--sync", "--print-format", "%n", source).Text()
	switch names := strings.Fields(text); {
	case err != nil, len(names) == 0:
	case slices.Contains(names, source):
		return pacmanTarget{name: source, source: source}, nil
	case len(names) > 1 && wantedState(j.Task) == "absent": // Ansible finds no one package, and removes none
		return pacmanTarget{}, nil
	default:
		return pacmanTarget{name: names[len(names)-1], source: source}, nil
	}
	text, fileErr := j.query("--upgrade", "--print-format", "%n", source).Text()
	if names := strings.Fields(text); fileErr == nil && len(names) > 0 {
		return pacmanTarget{name: names[len(names)-1], source: source, isFile: true}, nil
	}
	return pacmanTarget{}, errors.Join(errors.New("Failed to list package "+source), err)
}

// preview lists the packages that an operation would touch, as NAME and VERSION.
func (j *pacmanJob) preview(failure, operation string, args []string) ([][]string, error) {
	extra, err := words(j.Task, "extra_args")
	if err != nil {
		return nil, err
	}
	out, err := j.query(slices.Concat([]string{operation, "--print-format", "%n\t%v", "--noconfirm"}, extra, args)...).Output()
	if err == nil && out.RC != 0 {
		err = j.collect(out, failure)
	}
	return rows(out.Stdout, "\t", 2), err
}

// reasonOf returns why a package is installed, or "" if it is not.
func (j *pacmanJob) reasonOf(name string) string {
	switch {
	case j.installed[name] == "":
		return ""
	case slices.Contains(j.explicit, name):
		return "explicit"
	}
	return "dependency"
}

// wanted returns the operands of each operation, and the packages whose reason is to be set.
func (j *pacmanJob) wanted(targets []pacmanTarget) (operands map[string][]string, toMark []string) {
	operands = map[string][]string{}
	for _, target := range targets {
		reason := j.reasonOf(target.name)
		outdated := slices.ContainsFunc(j.outdated, func(p pacmanUpgrade) bool { return p.name == target.name })
		if target.isFile { // it replaces any other version
			operands["--upgrade"] = append(operands["--upgrade"], target.source)
		} else if reason == "" || outdated && wantedState(j.Task) == "latest" {
			operands["--sync"] = append(operands["--sync"], target.source)
		}
		if j.Has("reason") && (reason == "" || j.String("reason_for") == "all" && reason != j.String("reason")) {
			toMark = append(toMark, target.name)
		}
	}
	return operands, toMark
}

func (j *pacmanJob) install(targets []pacmanTarget) error {
	operands, toMark := j.wanted(targets)
	operations := slices.Sorted(maps.Keys(operands))
	var coming [][]string
	for _, operation := range operations {
		found, err := j.preview("Failed to list package(s) to install", operation, append([]string{"--needed"}, operands[operation]...))
		if err != nil {
			return err
		}
		coming = append(coming, found...)
	}
	if len(coming)+len(toMark) == 0 {
		return j.nothingToDo("package(s) already installed")
	}
	count := strconv.Itoa(j.reportInstall(coming, toMark))
	for _, operation := range operations {
		args := append([]string{operation, "--noprogressbar", "--needed"}, operands[operation]...)
		if err := j.change("Failed to install package(s)", "extra_args", args...); err != nil {
			return err
		}
	}
	if len(toMark) > 0 {
		flag := map[string]string{"explicit": "--asexplicit", "dependency": "--asdeps"}[j.String("reason")]
		if err := j.change("Failed to set the reason", "", append([]string{"--database", flag}, toMark...)...); err != nil {
			return err
		}
	}
	j.say("Installed "+count+" package(s)", "Would have installed "+count+" packages")
	return nil
}

func (j *pacmanJob) reportInstall(coming [][]string, toMark []string) (count int) {
	packages := slices.Clone(toMark)
	var before, after []string
	for _, row := range coming {
		name, reason := row[0], j.reasonOf(row[0])
		if reason != "" {
			before = append(before, name+"-"+j.installed[name]+"-"+reason)
		}
		if slices.Contains(toMark, name) {
			reason = j.String("reason")
		}
		packages, after = append(packages, name), append(after, strings.TrimSuffix(name+"-"+row[1]+"-"+reason, "-"))
	}
	slices.Sort(before)
	slices.Sort(after)
	slices.Sort(packages)
	packages = slices.Compact(packages)
	j.report(packages, before, after)
	return len(packages)
}

func (j *pacmanJob) remove(targets []pacmanTarget) error {
	var names []string
	for _, target := range targets {
		if j.installed[target.name] != "" {
			names = append(names, target.name)
		}
	}
	if len(names) == 0 {
		return j.nothingToDo("package(s) already absent")
	}
	args := append(program.Flags(j.Task, "force", "--nodeps", "force", "--nodeps"), names...)
	going, err := j.preview("failed to list package(s) to remove", "--remove", args)
	if err != nil {
		return err
	}
	var packages []string
	for _, row := range going {
		packages = append(packages, row[0]+"-"+row[1])
	}
	j.report(packages, packages, nil)
	args = slices.Concat([]string{"--remove", "--noprogressbar"}, program.Flags(j.Task, "remove_nosave", "--nosave"), args)
	if err := j.change("failed to remove package(s)", "extra_args", args...); err != nil {
		return err
	}
	count := strconv.Itoa(len(packages))
	j.say("Removed "+count+" package(s)", "Would have removed "+count+" packages")
	return nil
}
