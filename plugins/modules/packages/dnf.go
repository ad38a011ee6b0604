package packages

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// dnfGeneration tells apart the three programs that take much the same commands.
type dnfGeneration int

const (
	dnf4 dnfGeneration = iota
	dnf5
	yum3
)

// dnfJob is a dnf task. What changed is read from rpm's database, not from dnf's words.
type dnfJob struct {
	*plugin.Task
	program    string
	generation dnfGeneration
	state      string
	installed  []rpmPackage

	repoFlags  []string // nil until a command needs them
	rehearsals map[string]dnfOutcome
	plan       dnfPlan
}

func dnf(t *plugin.Task) error {
	if t.Given("install_repoquery") {
		defer func() {
			t.Set("deprecations", value.NewList(value.NewDict("msg", "Param 'install_repoquery' is deprecated. See the module docs for more information",
				"version", "2.20", "collection_name", "ansible.builtin")))
		}()
	}
	names, err := packageNames(t)
	if err != nil {
		return err
	}
	names = splitCommas(names)
	job := &dnfJob{Task: t, state: wantedState(t), rehearsals: map[string]dnfOutcome{}}
	if job.state == "" {
		job.state = map[bool]string{true: "absent", false: "present"}[t.Bool("autoremove")]
	}
	if err := job.validate(names); err != nil {
		return err
	}
	if err := job.inspect(); err != nil {
		return err
	}
	t.Set("results", []string{})
	if t.Bool("update_cache") {
		if err := job.updateCache(); err != nil {
			t.Set("rc", 1)
			return err
		}
	}
	switch {
	case t.String("list") != "":
		t.Set("msg", "")
		return job.list(t.String("list"))
	case len(names) == 0 && t.Bool("update_cache"):
		t.Set("msg", "Cache updated")
		t.Set("rc", 0)
		return nil
	}
	if err := job.planFor(names); err != nil {
		return err
	}
	return job.carryOut()
}

func (j *dnfJob) validate(names []string) error {
	if j.Given("use") && j.Given("use_backend") {
		return errors.New("parameters are mutually exclusive: ('use', 'use_backend')")
	}
	if slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, " ") && !strings.ContainsAny(name, "@<=>") }) {
		return errors.New("It appears that a space separated string of packages was passed in as an argument. " +
			"Give a list, or names with commas between them.")
	}
	if j.Bool("autoremove") && j.state != "absent" {
		j.Set("results", []string{})
		return errors.New("Autoremove should be used alone or with state=absent")
	}
	return program.Operands(names...)
}

// splitCommas takes the older form of a list, "a, b", inside a list too.
func splitCommas(names []string) []string {
	var split []string
	for _, name := range names {
		for part := range strings.SplitSeq(name, ",") {
			part = strings.TrimSpace(part)
			if part != "" {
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
	var batch program.Batch
	hasDnf, hasDnf5, hasYum := batch.Add(program.Which("dnf")), batch.Add(program.Which("dnf5")), batch.Add(program.Which("yum"))
	link, all := batch.Add(protocol.Op{Op: protocol.OpStat, Path: "/usr/bin/dnf"}), batch.Add(j.rpm("-qa"))
	batch.Send(j.Task)
	wantsDnf5 := j.Name == "dnf5" || cmp.Or(j.String("use"), j.String("use_backend")) == "dnf5"
	dnfIsDnf5 := link.Info.Exists() && path.Base(link.Info.LinkTarget) == "dnf5"
	switch {
	case hasDnf5.Path != "" && (wantsDnf5 || dnfIsDnf5 || hasDnf.Path == ""):
		j.program, j.generation = "dnf5", dnf5
	case wantsDnf5:
		return errors.New(`Failed to find required executable "dnf5"`)
	case hasDnf.Path != "":
		j.program, j.generation = "dnf", dnf4
	case hasYum.Path != "":
		j.program, j.generation = "yum", yum3
	default:
		return errors.New(`Failed to find required executable "dnf"`)
	}
	j.installed, err = readRPMs(all)
	return err
}

// updateCache follows Ansible, under which dnf 4 fetches only the metadata that has expired.
func (j *dnfJob) updateCache() (err error) {
	switch {
	case j.Check:
	case j.generation == yum3:
		_, err = j.run(false, "clean", "expire-cache").Text()
	case j.generation == dnf5:
		_, err = j.run(false, "makecache", "--refresh").Text()
	default:
		answer := j.run(false, "makecache")
		if !strings.Contains(string(answer.Stderr), noRepositories) {
			_, err = answer.Text()
		}
	}
	return err
}
