package packages

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
)

// debFile is a package file, and the host that it is to fit into.
type debFile struct {
	debControl
	job     *aptJob      // about the packages that the file names
	present []debControl // the host's packages
}

func readDeb(t *plugin.Task, path string) (*debFile, error) {
	var batch program.Batch
	control, all := batch.Add(program.Query("dpkg-deb", "-W", controlFormat, path)), batch.Add(dpkgQuery("*"))
	batch.Send(t)
	text, err := control.Text()
	table := rows(text, "\t", 8)
	if err != nil || len(table) != 1 {
		return nil, cmp.Or(err, errors.New(path+" is not a Debian package"))
	}
	deb := &debFile{debControl: parseControl(table[0]), job: &aptJob{Task: t, release: t.String("default_release")}}
	deb.job.dpkg, err = readDpkg(all)
	return deb, err
}

func (d *debFile) current() debPackage { return d.job.dpkg.get(d.name + ":" + d.arch) }

func (d *debFile) isInstalled() bool {
	return d.current().installed() && compareDebian(d.version, d.current().version) == 0
}

func (d *debFile) isForeign() bool { return d.arch != "all" && d.arch != d.job.dpkg.native }

// check returns the packages to install first, or why the file does not fit.
func (d *debFile) check() ([]aptSpec, error) {
	if d.isForeign() {
		foreign, err := foreignArchitectures(d.job.Task)
		if err != nil || !slices.Contains(foreign, d.arch) {
			return nil, cmp.Or(err, errors.New("Wrong architecture '"+d.arch+"' -- Run dpkg --add-architecture to add it and update afterwards"))
		}
	}
	if d.current().unpacked() && compareDebian(d.version, d.current().version) < 0 {
		if d.job.Bool("allow_downgrade") {
			return nil, nil
		}
		return nil, errors.New("A later version is already installed")
	}
	if err := d.readHost(); err != nil {
		return nil, err
	}
	needs := parseRelations(d.depends)
	if d.job.Bool("install_recommends") {
		needs = append(needs, parseRelations(d.recommends)...)
	}
	for _, group := range needs {
		for i := range group {
			group[i].name = d.qualify(group[i].name)
		}
	}
	for _, relation := range slices.Concat(append(parseRelations(d.conflicts), needs...)...) {
		d.job.specs = append(d.job.specs, aptSpec{name: relation.name})
	}
	if err := cmp.Or(d.checkConflicts(), d.checkDependants()); err != nil {
		return nil, err
	}
	return d.missing(needs)
}

func (d *debFile) readHost() error {
	text, err := program.Ask(d.job.Task, program.Query("dpkg-query", "-W", controlFormat)).Text()
	for _, row := range rows(text, "\t", 8) {
		if d.job.dpkg.get(row[0] + ":" + row[1]).unpacked() {
			d.present = append(d.present, parseControl(row))
		}
	}
	return err
}

// qualify gives a foreign file's dependency the same architecture, unless any will do.
func (d *debFile) qualify(name string) string {
	if !d.isForeign() || strings.Contains(name, ":") {
		return name
	}
	record, err := program.Ask(d.job.Task, program.Query("apt-cache", "show", "--no-all-versions", "--", name+":"+d.arch)).Text()
	if err != nil || record == "" || strings.Contains(record, "\nMulti-Arch: foreign\n") {
		return name
	}
	return name + ":" + d.arch
}

func (d *debFile) installedProviders(name string) []debControl {
	return slices.DeleteFunc(slices.Clone(d.present), func(p debControl) bool { return len(relationsTo(p.provides, name)) == 0 })
}

// checkConflicts lets the file push out only a package that it replaces by name.
func (d *debFile) checkConflicts() error {
	for _, conflict := range slices.Concat(parseRelations(d.conflicts)...) {
		rivals := slices.DeleteFunc(slices.Clone(d.present), func(p debControl) bool { return p.name != conflict.name })
		providers := slices.DeleteFunc(d.installedProviders(conflict.name), func(p debControl) bool { return p.name == d.name })
		if len(rivals) == 0 && len(providers) > 0 {
			policy, err := d.job.policy(conflict.name)
			if err != nil {
				return err
			}
			if !policy.isReal() {
				rivals = providers
			}
		}
		for _, rival := range rivals {
			if conflict.allows(rival.version) && !relates(d.replaces, rival) {
				return errors.New("Conflicts with the installed package '" + rival.name + "'")
			}
		}
	}
	return nil
}

// checkDependants does what dpkg does not: it keeps the file from breaking an installed package.
func (d *debFile) checkDependants() error {
	provided := slices.Concat(parseRelations(d.provides)...)
	for _, p := range d.present {
		breaks := "Breaks existing package '" + p.name + "' "
		for _, need := range relationsTo(p.depends, d.name) {
			if !need.allows(d.version) && !d.isForeign() {
				return errors.New(breaks + "dependency " + need.String())
			}
		}
		if d.arch == d.job.dpkg.native && relates(p.conflicts, d.debControl) {
			return errors.New(breaks + "conflict: " + d.name)
		}
		for _, virtual := range provided {
			if p.name != d.name && len(relationsTo(p.conflicts, virtual.name)) > 0 {
				return errors.New(breaks + "that conflict: '" + virtual.name + "', which " + d.name + " provides")
			}
		}
	}
	return nil
}

// missing picks, for each need that the host does not meet, the first alternative that apt can install.
func (d *debFile) missing(needs [][]debRelation) (specs []aptSpec, err error) {
	for _, group := range needs {
		if slices.ContainsFunc(group, d.isMet) {
			continue
		}
		name, err := d.firstAvailable(group)
		if err != nil {
			return specs, err
		}
		specs = append(specs, aptSpec{name: name})
	}
	if len(specs) == 0 && program.Ask(d.job.Task, program.Query("apt-get", "--simulate", "check")).RC != 0 {
		return nil, errors.New("Failed to satisfy all dependencies (broken cache)")
	}
	return specs, nil
}

func (d *debFile) isMet(need debRelation) bool {
	if p := d.job.dpkg.get(need.name); p.unpacked() && need.allows(p.version) {
		return true
	}
	if len(d.installedProviders(need.name)) == 0 {
		return false
	}
	if need.operator == "" {
		return true
	}
	policy, err := d.job.policy(need.name)
	return err == nil && !policy.isReal() // dpkg checks the version of a virtual package
}

func (d *debFile) firstAvailable(group []debRelation) (string, error) {
	var tried []string
	for _, need := range group {
		tried = append(tried, need.String())
		name := need.name
		policy, err := d.job.policy(name)
		if err == nil && !policy.isReal() {
			name, policy, err = d.soleProvider(name)
		}
		if err != nil {
			return "", err
		}
		if policy.isReal() && policy.candidate != "" && need.allows(policy.candidate) {
			return name, nil
		}
	}
	return "", errors.New("Dependency is not satisfiable: " + strings.Join(tried, "|") + "\n")
}

func (d *debFile) soleProvider(virtual string) (name string, policy *aptPolicy, err error) {
	providers, err := d.job.providers(virtual)
	if err != nil || len(providers) != 1 {
		return "", nil, err
	}
	policies, err := askPolicies(d.job.Task, d.job.release, providers)
	return providers[0], policies[providers[0]], err
}
