package packages

import (
	"errors"
	"strings"
)

// dnfGroup is a group or an environment, which is a group of groups.
type dnfGroup struct {
	id                     string
	installed, environment bool
}

// planGroup takes what follows an @: a module if there is one of that name, or else a group.
func (j *dnfJob) planGroup(name string) error {
	switch {
	case j.generation == yum3:
		return j.planYumGroup(name)
	case j.generation == dnf5 && j.state == "absent":
		j.plan.remove = append(j.plan.remove, "@"+name)
		return nil
	case j.generation == dnf5:
		if !j.Bool("update_only") {
			j.plan.install = append(j.plan.install, "@"+name)
		}
		return nil
	case !strings.Contains(name, " ") && j.listsModule(name):
		j.planModule(name)
		return nil
	}
	text, err := j.run(true, "group", "list", "--quiet", "--ids", "--", "hidden", name).Text()
	if err != nil {
		return err
	}
	group := parseGroup(text)
	operand, done := "@"+group.id, ""
	switch {
	case group.id == "":
		return errors.New("No group " + name + " available.")
	case j.state == "absent":
		j.plan.remove = append(j.plan.remove, operand)
	case j.state == "latest" && group.installed:
		j.plan.upgrade, done = append(j.plan.upgrade, operand), "upgraded"
	case j.state == "present" || group.environment || !j.Bool("update_only"):
		j.plan.install, done = append(j.plan.install, operand), "installed"
	}
	if done != "" && !group.environment {
		j.note("Group " + group.id + " " + done + ".")
	}
	return nil
}

// planYumGroup asks first, since yum would upgrade a group that it is to install again,
// and remove the members of one that was never installed.
func (j *dnfJob) planYumGroup(name string) error {
	text, err := j.run(true, "grouplist", "--verbose", "--", "hidden", strings.TrimPrefix(name, "^")).Text()
	if err != nil {
		return err
	}
	switch operand, installed := "@"+name, parseGroup(text).installed; {
	case j.state == "absent" && installed:
		j.plan.remove = append(j.plan.remove, operand)
	case j.upgrades() && installed:
		j.plan.upgrade = append(j.plan.upgrade, operand)
	case j.state != "absent" && !installed && !j.Bool("update_only"):
		j.plan.install = append(j.plan.install, operand)
	}
	return nil
}

// parseGroup reads dnf group list, and returns the first group or else the first environment.
func parseGroup(text string) (found dnfGroup) {
	heading := ""
	for line := range strings.Lines(text) {
		open, end := strings.LastIndexByte(line, '('), strings.LastIndexByte(line, ')')
		if line[0] != ' ' {
			heading = line
		} else if 0 <= open && open < end {
			group := dnfGroup{line[open+1 : end], strings.HasPrefix(heading, "Installed"), strings.Contains(heading, "Environment")}
			if found.id == "" || found.environment && !group.environment {
				found = group
			}
		}
	}
	return found
}

func (j *dnfJob) listsModule(spec string, flags ...string) bool {
	answer := j.run(true, "module", append(append([]string{"list", "--quiet"}, flags...), "--", spec)...)
	return answer.RC == 0 && strings.Contains(string(answer.Stdout), "Stream")
}

func (j *dnfJob) planModule(spec string) {
	j.plan.modules = append(j.plan.modules, spec)
	switch enabled := j.listsModule(spec, "--enabled"); j.state {
	case "absent":
		j.plan.remove = append(j.plan.remove, "@"+spec)
		if enabled {
			j.note("Module " + spec + " removed.")
		}
	case "latest":
		j.plan.upgrade = append(j.plan.upgrade, "@"+spec)
		if enabled {
			j.note("Module " + spec + " upgraded.")
		}
	default:
		j.plan.install = append(j.plan.install, "@"+spec)
		if !enabled {
			j.note("Module " + spec + " installed.")
		}
	}
}
