package packages

import (
	"errors"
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
	groups    map[string][]string // the installed members, or for an install all
	outdated  []string
	explicit  []string
}

func pacman(t *plugin.Task) error {
	names, err := packageNames(t)
	if err != nil {
		return err
	}
	job := &pacmanJob{Task: t}
	if t.Bool("update_cache") {
		if err := job.refresh(); err != nil || len(names) == 0 && !t.Bool("upgrade") {
			return err
		}
	}
	if err := job.inspect(); err != nil {
		return err
	}
	var members []string
	for _, name := range names {
		if group := job.groups[name]; len(group) > 0 && job.installed[name] == "" {
			members = append(members, group...)
		} else {
			members = append(members, name)
		}
	}
	t.Set("packages", []string{})
	switch {
	case t.Bool("upgrade"):
		return job.upgrade()
	case wantedState(t) == "absent":
		return job.remove(members)
	}
	return job.install(members)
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
	if err == nil && out.RC != 0 {
		return out.Fail(j.Task, failure)
	}
	out.Report(j.Task)
	return err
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
	j.Set("msg", "Updated package db")
	return nil
}

func (j *pacmanJob) inspect() error {
	var batch program.Batch
	ask := func(args ...string) *program.Answer {
		return batch.Add(program.Query(append([]string{j.String("executable")}, args...)...))
	}
	groupsOf := []string{"--sync", "--groups", "--groups"}
	if wantedState(j.Task) == "absent" {
		groupsOf = []string{"--query", "--groups"}
	}
	all, groups := ask("--query"), ask(groupsOf...)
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
			j.outdated = append(j.outdated, row[0])
		}
	}
	return nil
}

func (j *pacmanJob) report(verb string, packages []string, before, after string) {
	j.Changed()
	j.Set("packages", packages)
	j.Set("msg", verb+" "+strconv.Itoa(len(packages))+" package(s)")
	j.Set("diff", value.NewDict("before", before, "after", after))
}

func (j *pacmanJob) versions(names []string) string {
	var text strings.Builder
	for _, name := range names {
		if version := j.installed[name]; version != "" {
			text.WriteString(name + "-" + version + "\n")
		}
	}
	return text.String()
}

func (j *pacmanJob) upgrade() error {
	if len(j.outdated) == 0 {
		j.Set("msg", "Nothing to upgrade")
		return nil
	}
	_, after, err := j.preview("--sync", j.outdated)
	if err == nil {
		err = j.change("Could not upgrade", "upgrade_extra_args", "--sync", "--sysupgrade", "--quiet")
	}
	if err == nil {
		j.report("Upgraded", j.outdated, j.versions(j.outdated), after)
	}
	return err
}

// preview lists what an install would bring, dependencies included.
func (j *pacmanJob) preview(operation string, targets []string) (names []string, versions string, err error) {
	out, err := j.query(append([]string{operation, "--print-format", "%n %v", "--needed"}, targets...)...).Output()
	if err == nil && out.RC != 0 {
		err = out.Fail(j.Task, "Failed to list package "+strings.Join(targets, " ")+": "+out.Stderr)
	}
	for _, row := range rows(out.Stdout, " ", 2) {
		if len(row) == 2 && row[0] != "loading" && j.installed[row[0]] != row[1] {
			names, versions = append(names, row[0]), versions+row[0]+"-"+row[1]+"\n"
		}
	}
	return names, versions, err
}

// realName resolves a file, a URL, REPOSITORY/NAME or what a package provides.
func (j *pacmanJob) realName(target string) (name, operation string, err error) {
	if operation = "--sync"; isURL(target) || strings.Contains(target, ".pkg.tar") {
		operation = "--upgrade"
	} else if j.installed[target] != "" {
		return target, operation, nil
	}
	text, err := j.query(operation, "--print-format", "%n", "--nodeps", "--nodeps", target).Text()
	fields := strings.Fields(text)
	if err != nil || len(fields) == 0 {
		return "", "", errors.Join(errors.New("Failed to list package "+target), err)
	}
	return fields[len(fields)-1], operation, nil
}

func (j *pacmanJob) install(targets []string) error {
	wanted := map[string][]string{}
	var packages, toMark []string
	for _, target := range targets {
		name, operation, err := j.realName(target)
		if err != nil {
			return err
		}
		isNew := j.installed[name] == ""
		if isNew || wantedState(j.Task) == "latest" && (operation == "--upgrade" || slices.Contains(j.outdated, name)) {
			wanted[operation] = append(wanted[operation], target)
		}
		wrongReason := (isNew || slices.Contains(j.explicit, name)) != (j.String("reason") == "explicit")
		if j.Has("reason") && wrongReason && (isNew || j.String("reason_for") == "all") {
			toMark = append(toMark, name)
		}
	}
	after := ""
	for _, operation := range []string{"--sync", "--upgrade"} {
		if len(wanted[operation]) == 0 {
			continue
		}
		names, versions, err := j.preview(operation, wanted[operation])
		if err == nil && len(names) > 0 {
			err = j.change("Failed to install package(s)", "extra_args", append([]string{operation, "--noprogressbar", "--needed"}, wanted[operation]...)...)
		}
		if err != nil {
			return err
		}
		packages, after = append(packages, names...), after+versions
	}
	if len(toMark) > 0 {
		flag := map[string]string{"explicit": "--asexplicit", "dependency": "--asdeps"}[j.String("reason")]
		if err := j.change("Failed to set the reason", "", append([]string{"--database", flag}, toMark...)...); err != nil {
			return err
		}
	}
	if packages = slices.Compact(slices.Sorted(slices.Values(append(packages, toMark...)))); len(packages) == 0 {
		j.Set("msg", "package(s) already installed")
		return nil
	}
	j.report("Installed", packages, j.versions(packages), after)
	return nil
}

func (j *pacmanJob) remove(names []string) error {
	if names = slices.DeleteFunc(names, func(name string) bool { return j.installed[name] == "" }); len(names) == 0 {
		j.Set("msg", "package(s) already absent")
		return nil
	}
	flags := program.Flags(j.Task, "force", "--nodeps", "force", "--nodeps", "remove_nosave", "--nosave")
	err := j.change("failed to remove package(s)", "extra_args", slices.Concat([]string{"--remove", "--noprogressbar"}, flags, names)...)
	if err == nil {
		j.report("Removed", strings.Fields(j.versions(names)), j.versions(names), "")
	}
	return err
}
