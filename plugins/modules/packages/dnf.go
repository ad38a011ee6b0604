package packages

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

// dnfJob is a dnf task. What changed is read from rpm's database, not from dnf's words.
type dnfJob struct {
	*plugin.Task
	program   string // dnf, dnf5 or yum
	installed []rpmPackage
}

// dnfPlan holds the operands for each of dnf's commands.
type dnfPlan struct{ install, upgrade, remove []string }

func dnf(t *plugin.Task) error {
	names, err := packageNames(t)
	if err != nil {
		return err
	}
	job := &dnfJob{Task: t}
	if err := job.inspect(); err != nil {
		return err
	}
	t.Set("msg", "")
	t.Set("rc", 0)
	t.Set("results", []string{})
	if t.Has("list") {
		return job.list(t.String("list"))
	}
	state := wantedState(t)
	if state == "" && t.Bool("autoremove") {
		state = "absent"
	}
	if len(names) == 0 && t.Bool("update_cache") {
		t.Set("msg", "Cache updated")
		if t.Check {
			return nil
		}
		_, err := program.Ask(t, job.command("makecache")).Text()
		return err
	}
	var plan dnfPlan
	for i, name := range splitCommas(names) {
		if err := job.add(&plan, state, name, i); err != nil {
			return err
		}
	}
	return job.carryOut(plan, state == "absent" && t.Bool("autoremove"))
}

// splitCommas takes the older form of a list, "a, b", inside a list too.
func splitCommas(names []string) []string {
	var split []string
	for _, name := range names {
		for part := range strings.SplitSeq(name, ",") {
			if part = strings.TrimSpace(part); part != "" {
				split = append(split, part)
			}
		}
	}
	return split
}

func (j *dnfJob) rpm(flag string, operands ...string) protocol.Op {
	return rpmQuery(append([]string{"rpm", flag, "--root", j.String("installroot")}, operands...)...)
}

func (j *dnfJob) inspect() (err error) {
	programs := []string{"dnf", "dnf5", "yum"}
	if j.Name == "dnf5" || j.String("use_backend") == "dnf5" {
		programs = []string{"dnf5"}
	}
	var batch program.Batch
	found := make([]*program.Answer, len(programs))
	for i, name := range programs {
		found[i] = batch.Add(program.Which(name))
	}
	all := batch.Add(j.rpm("-qa"))
	batch.Send(j.Task)
	first := slices.IndexFunc(found, func(answer *program.Answer) bool { return answer.Path != "" })
	if first < 0 {
		return errors.New(`Failed to find required executable "` + programs[0] + `"`)
	}
	j.program = programs[first]
	j.installed, err = readRPMs(all)
	return err
}

// find returns the installed packages that a name, pattern, relation or capability means.
func (j *dnfJob) find(spec string) []rpmPackage {
	name, operator, version := splitRelation(spec)
	var matches []rpmPackage
	for _, p := range j.installed {
		if p.matches(name) {
			matches = append(matches, p)
		}
	}
	if len(matches) == 0 && !isGlob(name) && operator == "" {
		matches, _ = readRPMs(program.Ask(j.Task, j.rpm("-q", "--whatprovides", name))) // it fails if nothing does
	}
	return slices.DeleteFunc(matches, func(p rpmPackage) bool { return operator != "" && !satisfies(p.compareTo(version), operator) })
}

// hasNewer reports whether spec is NAME-VERSION and a later version is installed.
func (j *dnfJob) hasNewer(spec string) bool {
	return slices.ContainsFunc(j.installed, func(p rpmPackage) bool {
		version, named := strings.CutPrefix(strings.TrimSuffix(spec, "."+p.arch), p.name+"-")
		// Not python3-3to2, for one.
		digits, rest := span(version, isDigit)
		return named && digits != "" && (rest == "" || !isLetter(rest[0])) && p.compareTo(strings.TrimRight(version, "*.-")) > 0
	})
}

func (j *dnfJob) add(plan *dnfPlan, state, spec string, index int) error {
	operand := spec
	switch {
	case strings.HasPrefix(spec, "-"):
		return program.Operands(spec)
	case strings.HasPrefix(spec, "@") && state == "absent":
		plan.remove = append(plan.remove, spec)
		return nil
	case strings.HasPrefix(spec, "@"):
		if state != "latest" || !j.Bool("update_only") {
			plan.install = append(plan.install, spec)
		}
		if state == "latest" {
			plan.upgrade = append(plan.upgrade, spec)
		}
		return nil
	case isURL(spec) || strings.HasSuffix(spec, ".rpm"):
		path, p, err := readRPMFile(j.Task, spec, index)
		if err != nil {
			return err
		}
		operand, spec = path, p.name+"-"+p.evr()+"."+p.arch
	}
	switch have := j.find(spec); {
	case state == "absent":
		for _, p := range have {
			plan.remove = append(plan.remove, p.String())
		}
	case state == "latest" && len(have) > 0:
		if operand == spec {
			plan.upgrade = append(plan.upgrade, spec)
		}
		if isGlob(spec) && spec != "*" && !j.Bool("update_only") {
			plan.install = append(plan.install, spec)
		}
	case len(have) > 0 && !j.Bool("download_only") && (!isGlob(spec) || strings.ContainsAny(spec, "0123456789")):
		// A wildcard in a version asks for one package; in a name, for all that match.
	case state == "latest" && j.Bool("update_only"), j.hasNewer(spec) && !j.Bool("allow_downgrade"):
	default:
		plan.install = append(plan.install, operand)
	}
	return nil
}

func (j *dnfJob) carryOut(plan dnfPlan, autoremove bool) error {
	var predicted []string
	ran, otherChange := false, false
	for _, step := range []struct {
		verb     string
		operands []string
		wanted   bool
	}{
		{"remove", plan.remove, len(plan.remove) > 0}, {"autoremove", nil, autoremove},
		{"install", plan.install, len(plan.install) > 0}, {"upgrade", plan.upgrade, len(plan.upgrade) > 0},
	} {
		if !step.wanted {
			continue
		}
		if step.verb == "upgrade" && slices.Contains(step.operands, "*") {
			step.operands = nil
		}
		out, err := j.transact(step.verb, step.operands)
		if err != nil {
			return err
		}
		ran, predicted = true, append(predicted, parseTransaction(out.Stdout)...)
		// Module streams are dnf's own records, which rpm knows nothing of.
		otherChange = otherChange || strings.Contains(out.Stdout, "\nEnabling module streams:") ||
			strings.Contains(out.Stdout, "\nDisabling module profiles:")
	}
	results := predicted
	if ran && !j.Check && !j.Bool("download_only") {
		after, err := readRPMs(program.Ask(j.Task, j.rpm("-qa")))
		if err != nil {
			return err
		}
		results = rpmChanges(j.installed, after)
	}
	j.Set("results", results)
	j.Set("changed", len(results) > 0 || otherChange)
	if len(results) == 0 && !otherChange {
		j.Set("msg", "Nothing to do")
	} else if j.Check {
		j.Set("msg", "Check mode: No changes made, but would have if not in check mode")
	}
	return nil
}

// transact runs one command, or in check mode declines it once dnf has shown what it would do.
func (j *dnfJob) transact(verb string, operands []string) (program.Output, error) {
	out, err := program.Run(j.Task, j.command(verb, append(j.transactionFlags(verb), operands...)...))
	declined := j.Check && strings.Contains(out.Stdout, "Transaction Summary")
	if err != nil || out.RC == 0 || declined {
		return out, err
	}
	var failures []string
	for line := range strings.Lines(out.Stdout + out.Stderr) {
		if name, ok := strings.CutPrefix(strings.TrimSpace(line), "No match for argument: "); ok {
			failures = append(failures, "No package "+name+" available.")
		}
	}
	j.Set("failures", failures)
	j.Set("rc", 1)
	if len(failures) > 0 {
		return out, errors.New("Failed to install some of the specified packages")
	}
	return out, errors.New(j.program + " " + verb + " failed: " + strings.TrimSpace(cmp.Or(out.Stderr, out.Stdout)))
}
