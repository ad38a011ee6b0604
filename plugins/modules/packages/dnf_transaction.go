package packages

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
)

// dnfStep is one command that changes packages.
type dnfStep struct {
	verb     string
	operands []string
}

// dnfOutcome is what a command did or would do.
type dnfOutcome struct {
	changes []rpmChange
	missing []missingPackage
}

func (o *dnfOutcome) add(other dnfOutcome) {
	o.changes, o.missing = append(o.changes, other.changes...), append(o.missing, other.missing...)
}

func (j *dnfJob) steps() []dnfStep {
	steps := slices.DeleteFunc([]dnfStep{
		{"remove", j.plan.remove}, {"install", j.plan.install}, {"downgrade", j.plan.downgrade}, {j.upgradeVerb(), j.plan.upgrade},
	}, func(step dnfStep) bool { return len(step.operands) == 0 })
	// It goes first, to take only what was unneeded when the task began. Under yum, Ansible cleans up only after names.
	if j.Bool("autoremove") && j.generation != yum3 {
		steps = slices.Insert(steps, 0, dnfStep{verb: "autoremove"})
	}
	if j.plan.upgradeAll {
		steps = append(steps, dnfStep{verb: j.upgradeVerb()})
	}
	return steps
}

// needsRehearsal reports whether a step could do part of the work before the task fails, or record a group for nothing.
func (j *dnfJob) needsRehearsal(steps []dnfStep) bool {
	return j.Check || len(steps) > 1 || j.generation == yum3 || len(j.plan.upgrade) > 0 || j.sparesDependants() ||
		slices.ContainsFunc(steps, func(step dnfStep) bool { return hasGroup(step.operands) })
}

// sparesDependants reports whether a removal must fail rather than take other packages along, as dnf5's command would.
func (j *dnfJob) sparesDependants() bool {
	return j.generation == dnf5 && j.state == "absent" && !j.Bool("allowerasing")
}

func (j *dnfJob) carryOut() (err error) {
	steps := j.steps()
	var total dnfOutcome
	if j.needsRehearsal(steps) {
		if total, steps, err = j.rehearseAll(steps); err != nil {
			return err
		}
	}
	if !j.Check && len(steps) > 0 {
		done, err := j.perform(steps)
		if err != nil {
			return err
		}
		total = dnfOutcome{done.changes, append(total.missing, done.missing...)}
	}
	j.report(total)
	return nil
}

// rehearseAll also returns the steps that have anything to do.
func (j *dnfJob) rehearseAll(steps []dnfStep) (total dnfOutcome, needed []dnfStep, err error) {
	for _, step := range steps {
		outcome, err := j.rehearse(step.verb, step.operands)
		if err != nil {
			return total, nil, err
		}
		if len(outcome.changes) > 0 {
			needed = append(needed, step)
		}
		total.add(outcome)
	}
	return total, needed, nil
}

// rehearse declines a command once dnf has shown what it would do.
func (j *dnfJob) rehearse(verb string, operands []string) (outcome dnfOutcome, err error) {
	key := verb + "\n" + strings.Join(operands, "\n")
	outcome, known := j.rehearsals[key]
	if !known {
		outcome, err = j.transact(true, dnfStep{verb, operands})
		j.rehearsals[key] = outcome
	}
	return outcome, err
}

func (j *dnfJob) perform(steps []dnfStep) (total dnfOutcome, err error) {
	for _, step := range steps {
		outcome, err := j.transact(false, step)
		if err != nil {
			return total, err
		}
		total.add(outcome)
	}
	if j.state == "absent" && len(j.plan.modules) > 0 {
		if _, err := j.run(false, "module", append([]string{"reset"}, j.plan.modules...)...).Text(); err != nil {
			return total, err
		}
	}
	if j.Bool("download_only") {
		return total, nil
	}
	after, err := readRPMs(program.Ask(j.Task, j.rpm("-qa")))
	total.changes = rpmChanges(j.installed, after)
	return total, err
}

func (j *dnfJob) report(outcome dnfOutcome) {
	results := j.plan.notes
	for _, p := range outcome.missing {
		results = append(results, missingPackage{name: p.name}.String())
	}
	var changes []string
	for _, change := range outcome.changes {
		label := "Installed: "
		if change.removed {
			label = "Removed: "
		} else if j.Bool("download_only") {
			label = "Downloaded: "
		}
		changes = append(changes, label+change.String())
	}
	slices.Sort(changes)
	results = append(results, changes...)
	seen := map[string]bool{}
	j.Set("results", slices.DeleteFunc(results, func(result string) bool {
		repeated := seen[result]
		seen[result] = true
		return repeated
	}))
	j.Set("rc", 0)
	j.Set("changed", len(outcome.changes) > 0)
	switch {
	case len(outcome.changes) == 0:
		j.Set("msg", "Nothing to do")
	case j.Check:
		j.Set("msg", "Check mode: No changes made, but would have if not in check mode")
	default:
		j.Set("msg", "")
	}
}

// noSuchGroup makes dnf 4 load the repositories for a removal, which it does only for groups. As under Ansible,
// it can then install another provider of what a package needs, rather than remove that package too.
const noSuchGroup = "@wasible-no-such-group"

func (j *dnfJob) transact(decline bool, step dnfStep) (dnfOutcome, error) {
	args := append(j.transactionFlags(step.verb), step.operands...)
	if step.verb == "remove" && j.generation == dnf4 {
		args = append(args, noSuchGroup)
	}
	out, err := j.run(decline, step.verb, args...).Output()
	if err != nil {
		return dnfOutcome{}, err
	}
	if j.sparesDependants() && strings.Contains(out.Stdout, "Removing dependent packages:") {
		j.Set("rc", 1)
		return dnfOutcome{}, errors.New("Depsolve Error occurred: other packages need what is to be removed. " +
			"Set allowerasing to remove them too.\n" + out.Stdout)
	}
	return j.judge(decline, step, out)
}

// judge reads what a command did. Its exit status alone does not say whether the task has failed.
func (j *dnfJob) judge(declined bool, step dnfStep, out program.Output) (dnfOutcome, error) {
	outcome := dnfOutcome{changes: parseTransaction(out.Stdout, j.installed)}
	if j.state != "absent" {
		outcome.missing = missingPackages(out.Stdout + out.Stderr)
	}
	isUpgrade := step.verb == j.upgradeVerb()
	lenient := j.Bool("update_only") || j.Bool("skip_broken") && j.generation != yum3
	succeeded := out.RC == 0 || declined && strings.Contains(out.Stdout, "Transaction Summary")
	switch {
	case strings.Contains(out.Stderr, noRepositories) && step.verb == "install":
		for _, name := range step.operands {
			outcome.missing = append(outcome.missing, missingPackage{name: name})
		}
		succeeded = lenient
	case strings.Contains(out.Stderr, noRepositories) && isUpgrade:
		succeeded = true
	case strings.Contains(out.Stderr, "No packages marked for upgrade") && lenient:
		succeeded = true
	case len(outcome.missing) > 0 && !lenient && (isUpgrade || j.generation == yum3): // these carry on without the package
		succeeded = false
	}
	if !succeeded {
		return outcome, j.failure(step, out, outcome.missing)
	}
	return outcome, nil
}

func (j *dnfJob) failure(step dnfStep, out program.Output, missing []missingPackage) error {
	var failures []string
	for _, p := range missing {
		if p.filter == "" && j.generation == dnf4 && len(j.named(p.name)) > 0 { // an upgrade does not say why
			p.filter = excluded + p.name
		}
		failures = append(failures, p.String())
	}
	refusal := j.refuse(failures)
	reason := strings.TrimSpace(cmp.Or(out.Stderr, out.Stdout))
	switch {
	case strings.Contains(reason, "Problem"):
		return errors.New("Depsolve Error occurred: " + strings.TrimPrefix(reason, "Error: "))
	case len(missing) > 0:
		return refusal
	case strings.Contains(reason, "GPG check FAILED"):
		return errors.New("Failed to validate GPG signature for a package: " + reason)
	}
	return errors.New(j.program + " " + step.verb + " failed: " + reason)
}

func (j *dnfJob) refuse(failures []string) error {
	j.Set("failures", failures)
	j.Set("rc", 1)
	return errors.New("Failed to install some of the specified packages")
}
