package packages

import (
	"errors"
	"slices"
	"strings"
)

// dnfPlan holds the operands for each of dnf's commands.
type dnfPlan struct {
	install, downgrade, upgrade, remove []string
	upgradeAll                          bool
	modules                             []string // those among the operands
	notes                               []string // the results that name no change
}

func (j *dnfJob) note(text string) { j.plan.notes = append(j.plan.notes, text) }

func (j *dnfJob) planFor(names []string) error {
	if j.state == "latest" && slices.Equal(names, []string{"*"}) {
		j.plan.upgradeAll = true
		return nil
	}
	var specs []string
	for i, name := range names {
		var err error
		switch isPath := strings.HasPrefix(name, "/"); {
		case isURL(name) || strings.HasSuffix(name, ".rpm"):
			err = j.planFile(name, i)
		case strings.HasPrefix(name, "@"):
			err = j.planGroup(strings.TrimSpace(name[1:]))
		case j.generation == dnf4 && isPath && j.Bool("update_only"): // Ansible passes over it
		case j.generation == dnf4 && !isPath && strings.Contains(name, "/"):
			err = errors.New("No group " + name + " available.")
		default:
			specs = append(specs, name)
		}
		if err != nil {
			return err
		}
	}
	return j.planPackages(specs)
}

func (j *dnfJob) planFile(name string, index int) error {
	if j.state == "absent" {
		return errors.New("Cannot remove paths -- please specify package name.")
	}
	path, p, err := readRPMFile(j.Task, name, index)
	if err != nil {
		return err
	}
	if j.generation == dnf4 {
		j.note("Installed " + path)
	}
	switch {
	case j.Bool("update_only"), slices.ContainsFunc(j.installed, func(other rpmPackage) bool { return other.String() == p.String() }):
	case j.hasNewer(p):
		j.planDowngrade(path)
	default:
		j.plan.install = append(j.plan.install, path)
	}
	return nil
}

func (j *dnfJob) planDowngrade(operand string) {
	switch {
	case !j.Bool("allow_downgrade"), j.generation == yum3 && j.upgrades():
	case j.generation == yum3:
		j.plan.downgrade = append(j.plan.downgrade, operand)
	default:
		j.plan.install = append(j.plan.install, operand)
	}
}

func (j *dnfJob) hasNewer(p rpmPackage) bool {
	return slices.ContainsFunc(j.installed, func(other rpmPackage) bool { return other.name == p.name && other.compareTo(p.evr()) > 0 })
}

// upgrades reports whether the task brings what is installed up to date.
func (j *dnfJob) upgrades() bool {
	return j.state == "latest" || j.state == "present" && j.Bool("update_only") && j.generation != dnf5
}

func (j *dnfJob) planPackages(specs []string) error {
	specs = slices.DeleteFunc(specs, j.settle)
	if len(specs) == 0 {
		return nil
	}
	if j.upgrades() && !slices.ContainsFunc(specs, func(spec string) bool { return len(j.named(spec)) == 0 }) {
		// Most runs find nothing new, and one command can tell.
		if outcome, err := j.rehearse(j.upgradeVerb(), specs); err != nil || len(outcome.changes) == 0 {
			j.plan.upgrade = append(j.plan.upgrade, specs...)
			return err
		}
	}
	available, err := j.availableByName(specs)
	if err != nil {
		return err
	}
	for _, spec := range specs {
		match, err := j.resolve(spec, available)
		if err != nil {
			return err
		}
		if j.state == "absent" {
			err = j.planAbsent(spec, match.installed)
		} else {
			err = j.planPackage(spec, match)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// named returns the installed packages that have exactly this name.
func (j *dnfJob) named(name string) []rpmPackage {
	return filterRPMs(j.installed, func(p rpmPackage) bool { return p.name == name })
}

// settle plans for spec if rpm's database is enough to tell, since loading the repositories is slow.
func (j *dnfJob) settle(spec string) bool {
	name, operator, version := splitRelation(spec)
	switch {
	case isGlob(spec) || j.upgrades():
		return false
	case j.state == "present" && operator != "":
		return slices.ContainsFunc(j.named(name), func(p rpmPackage) bool { return satisfies(p.compareTo(version), operator) })
	case j.state == "present":
		// To dnf 4, NAME-VERSION is first of all a name, which a repository may have.
		return slices.ContainsFunc(selectRPMs(spec, j.installed), func(p rpmPackage) bool {
			return j.generation != dnf4 || spec == p.name || strings.HasSuffix(spec, "."+p.arch)
		})
	case len(j.named(spec)) > 0:
		j.planRemoval(j.named(spec))
		return true
	}
	return len(selectRPMs(spec, j.installed)) == 0 && len(j.rpmProviders(name)) == 0
}

func (j *dnfJob) planRemoval(installed []rpmPackage) {
	for _, p := range installed {
		j.plan.remove = append(j.plan.remove, p.String())
	}
}

// planAbsent refuses, as dnf 4 does, a wildcard that stands for other packages among the installed ones than among all.
func (j *dnfJob) planAbsent(spec string, installed []rpmPackage) error {
	if len(installed) > 0 || !strings.Contains(spec, "*") || j.generation != dnf4 {
		j.planRemoval(installed)
		return nil
	}
	providers, err := j.installedProviders(spec)
	if err != nil || len(providers)+len(selectRPMs(spec, j.installed)) == 0 {
		j.note(spec + " is not installed")
		return err
	}
	return j.refuse([]string{spec + " - " + excluded + spec})
}

func (j *dnfJob) planPackage(spec string, match dnfMatch) error {
	installed := len(match.installed) > 0
	if isGlob(spec) && j.generation != yum3 { // it stands for every name that it matches
		installed = !slices.ContainsFunc(match.available, func(p rpmPackage) bool {
			return !slices.ContainsFunc(match.installed, func(other rpmPackage) bool { return other.name == p.name })
		})
	}
	superseded := len(match.available) > 0 && j.hasNewer(slices.MaxFunc(match.available, compareRPMs))
	switch updateOnly := j.Bool("update_only"); {
	case updateOnly && !installed:
		j.note("Packages providing " + spec + " not installed due to update_only specified")
	case updateOnly && j.upgrades() && len(match.installed) == 0:
		j.Set("rc", 1)
		return errors.New("Error occurred attempting update_only operation: No match for argument: " + spec)
	case installed && j.upgrades() && (updateOnly || !superseded || j.Bool("allow_downgrade")):
		j.plan.upgrade = append(j.plan.upgrade, spec)
	case installed:
	case superseded:
		j.planDowngrade(spec)
	default:
		j.plan.install = append(j.plan.install, spec)
	}
	return nil
}
