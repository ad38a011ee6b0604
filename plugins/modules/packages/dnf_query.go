package packages

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/value"
)

// dnfMatch holds the packages that a name stands for.
type dnfMatch struct{ installed, available []rpmPackage }

// repoPackage is a package and the repository that has it.
type repoPackage struct {
	rpmPackage
	repo string
}

// resolve reads spec as a name if any package, installed or available, has it, and only otherwise as a capability.
func (j *dnfJob) resolve(spec string, available []rpmPackage) (match dnfMatch, err error) {
	if matches := formOf(spec, slices.Concat(j.installed, available)); matches != nil {
		match = dnfMatch{filterRPMs(j.installed, matches), filterRPMs(available, matches)}
		// Under dnf5 and yum, Ansible is content with a package that provides the name.
		if len(match.installed) == 0 && j.generation != dnf4 && j.state != "absent" && !isGlob(spec) {
			match.installed = j.rpmProviders(spec)
		}
		return match, nil
	}
	if match.installed, err = j.installedProviders(spec); err != nil || j.generation == yum3 {
		return match, err
	}
	if j.state != "absent" && (len(match.installed) == 0 || isGlob(spec) || j.upgrades()) {
		match.available, err = withoutRepos(j.repoquery("--whatprovides", spec))
	}
	return match, err
}

// rpmProviders returns the installed packages that provide a name or own a file.
func (j *dnfJob) rpmProviders(name string) []rpmPackage {
	providers, _ := readRPMs(program.Ask(j.Task, j.rpm("-q", "--whatprovides", name))) // it fails if nothing does
	return providers
}

func (j *dnfJob) installedProviders(spec string) ([]rpmPackage, error) {
	name, operator, version := splitRelation(spec)
	switch {
	case operator == "" && !isGlob(spec):
		return j.rpmProviders(spec), nil
	case j.generation == yum3:
		return filterRPMs(j.rpmProviders(name), func(p rpmPackage) bool { return j.provides(p, name, operator, version) }), nil
	}
	return withoutRepos(j.repoquery("--installed", "--whatprovides", spec))
}

// provides reports whether an installed package has a capability in such a version. One without a version has them all.
func (j *dnfJob) provides(p rpmPackage, name, operator, version string) bool {
	answer := program.Ask(j.Task, program.Query("rpm", "-q", "--root", j.String("installroot"), "--provides", p.String()))
	for line := range strings.Lines(string(answer.Stdout)) {
		capability, _, evr := splitRelation(strings.TrimSpace(line))
		var has rpmPackage
		has.epoch, has.version, has.release = splitVersion(evr)
		if capability == name && (evr == "" || satisfies(has.compareTo(version), operator)) {
			return true
		}
	}
	return false
}

func (j *dnfJob) availableByName(specs []string) ([]rpmPackage, error) {
	names := slices.DeleteFunc(slices.Clone(specs), func(spec string) bool { return !mayBeRPMName(spec) })
	if len(names) == 0 {
		return nil, nil
	}
	return withoutRepos(j.available(names...))
}

func withoutRepos(found []repoPackage, err error) ([]rpmPackage, error) {
	var packages []rpmPackage
	for _, p := range found {
		if p.arch != "src" {
			packages = append(packages, p.rpmPackage)
		}
	}
	return packages, err
}

func (j *dnfJob) available(names ...string) ([]repoPackage, error) {
	if j.generation == yum3 {
		return j.yumList(append([]string{"--showduplicates", "available"}, names...)...)
	}
	return j.repoquery(append([]string{"--available"}, names...)...)
}

func (j *dnfJob) repoquery(args ...string) ([]repoPackage, error) {
	const format = "%{name}\t%{epoch}\t%{version}\t%{release}\t%{arch}\t%{repoid}\n"
	text, err := j.run(true, "repoquery", append([]string{"--quiet", "--queryformat", format}, args...)...).Text()
	if err != nil {
		j.Set("rc", 1)
	}
	var packages []repoPackage
	for _, row := range rows(text, "\t", 6) {
		packages = append(packages, repoPackage{rpmPackage{row[0], row[1], row[2], row[3], row[4]}, row[5]})
	}
	return packages, err
}

// yumList reads NAME.ARCH VERSION REPOSITORY below a heading. A long name pushes the rest to the next line.
func (j *dnfJob) yumList(args ...string) ([]repoPackage, error) {
	answer := j.run(true, "list", append([]string{"--quiet"}, args...)...)
	text, err := answer.Text()
	if strings.Contains(string(answer.Stderr), "No matching Packages to list") {
		return nil, nil
	}
	_, table, _ := strings.Cut(text, " Packages\n")
	var packages []repoPackage
	for row := range slices.Chunk(strings.Fields(table), 3) {
		if name, arch, found := cutLast(row[0], "."); found && len(row) == 3 {
			epoch, version, release := splitVersion(row[1])
			packages = append(packages, repoPackage{rpmPackage{name, epoch, version, release, arch}, row[2]})
		}
	}
	return packages, err
}

// repoIDs reads repolist. yum writes an id as !ID/RELEASE/ARCH.
func repoIDs(text string) []string {
	var ids []string
	for _, row := range rows(text, " ", 2) {
		if id, _, _ := strings.Cut(strings.TrimLeft(row[0], "!*"), "/"); id != "" && (id != "repo" || row[1] != "id") && id != "repolist:" {
			ids = append(ids, id)
		}
	}
	return ids
}

func (j *dnfJob) list(what string) error {
	if err := program.Operands(what); err != nil {
		return err
	}
	results := &value.List{}
	j.Set("results", results)
	if what == "repos" || what == "repositories" {
		text, err := j.run(true, "repolist", "--quiet").Text()
		for _, id := range repoIDs(text) {
			results.Items = append(results.Items, value.NewDict("repoid", id, "state", "enabled"))
		}
		return err
	}
	packages, err := j.listed(what)
	for _, p := range packages {
		epoch, state := cmp.Or(p.epoch, "0"), "available"
		if p.repo == systemRepo {
			state = "installed"
		}
		envra := epoch + ":" + p.name + "-" + p.version + "-" + p.release + "." + p.arch
		results.Items = append(results.Items, value.NewDict("name", p.name, "arch", p.arch, "epoch", epoch, "release", p.release,
			"version", p.version, "repo", p.repo, "envra", envra, "nevra", envra, "yumstate", state))
	}
	return err
}

const systemRepo = "@System"

func (j *dnfJob) listed(what string) (packages []repoPackage, err error) {
	installed := j.installed
	switch what {
	case "available":
		return j.available()
	case "updates", "upgrades":
		if j.generation == yum3 {
			return j.yumList("updates")
		}
		return j.repoquery("--upgrades")
	case "installed":
	default:
		if installed, packages, err = j.listMatching(what); err != nil {
			return nil, err
		}
	}
	var first []repoPackage
	for _, p := range installed {
		if p.name != "gpg-pubkey" {
			first = append(first, repoPackage{p, systemRepo})
		}
	}
	return append(first, packages...), nil
}

func (j *dnfJob) listMatching(spec string) (installed []rpmPackage, available []repoPackage, err error) {
	if available, err = j.available(spec); err != nil {
		return nil, nil, err
	}
	installed = selectRPMs(spec, j.installed)
	if len(installed)+len(available) > 0 || j.generation == yum3 {
		return installed, available, nil
	}
	if installed, err = j.installedProviders(spec); err == nil {
		available, err = j.repoquery("--whatprovides", spec)
	}
	return installed, available, err
}
