package packages

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
)

// aptSpec is NAME, NAME=VERSION or NAME>=VERSION.
type aptSpec struct{ name, operator, version string }

func (s aptSpec) String() string { return s.name + s.operator + s.version }

func (s aptSpec) isWildcard() bool { return strings.ContainsAny(s.name, "*?[]!") }

func (s aptSpec) allows(version string) bool {
	switch s.operator {
	case "=":
		return globMatch(s.version, version)
	case ">=":
		return compareDebian(version, s.version) >= 0
	}
	return true
}

func parseAptSpec(text string) (aptSpec, error) {
	name, version, versioned := strings.Cut(text, "=")
	switch {
	case strings.Contains(version, "="):
		return aptSpec{}, errors.New("invalid package spec: " + text)
	case !versioned:
		return aptSpec{name: name}, nil
	case strings.HasSuffix(name, ">"):
		return aptSpec{name[:len(name)-1], ">=", version}, nil
	}
	return aptSpec{name, "=", version}, nil
}

// lacksArchitecture finds NAME: and NAME:any, which apt-get takes for NAME, and Ansible for no package.
func lacksArchitecture(spec aptSpec) bool {
	return strings.HasSuffix(spec.name, ":") || strings.HasSuffix(spec.name, ":any")
}

// aptJob is an apt task and what is known of its packages. Loading apt's cache
// is slow, so it is asked only when dpkg's answer is not enough.
type aptJob struct {
	*plugin.Task
	specs       []aptSpec
	release     string // the one to prefer
	onlyUpgrade bool

	dpkg      *dpkgDatabase
	policies  map[string]*aptPolicy // nil until asked for
	pins      map[string]bool       // likewise, by NAME=VERSION
	automatic string                // apt's extended_states

	now, cacheTime int64
	cacheUpdated   bool
}

func newAptJob(t *plugin.Task, names []string) (*aptJob, error) {
	job := &aptJob{Task: t, release: t.String("default_release"), onlyUpgrade: t.Bool("only_upgrade")}
	for _, name := range names {
		spec, err := parseAptSpec(name)
		if err != nil {
			return nil, err
		}
		job.specs = append(job.specs, spec)
	}
	return job, job.inspect()
}

// about returns a job for other packages, under the same preferences.
func (j *aptJob) about(specs []aptSpec) (*aptJob, error) {
	other := &aptJob{Task: j.Task, specs: specs, release: j.release, onlyUpgrade: j.onlyUpgrade}
	return other, other.inspect()
}

// plainNames returns the names that hold no wildcard.
func (j *aptJob) plainNames() []string {
	var names []string
	for _, spec := range j.specs {
		if !spec.isWildcard() && spec.name != "" {
			names = append(names, spec.name)
		}
	}
	return names
}

func (j *aptJob) inspect() (err error) {
	patterns := []string{aptBindings}
	for _, spec := range j.specs {
		patterns = append(patterns, spec.name)
	}
	var batch program.Batch
	age, clock, policy := askCacheAge(&batch), (*program.Answer)(nil), (*program.Answer)(nil)
	dpkg, states := batch.Add(dpkgQuery(patterns...)), batch.Add(program.Read("/var/lib/apt/extended_states"))
	if j.Int("cache_valid_time") > 0 {
		clock = batch.Add(program.Query("date", "+%s"))
	}
	if names := j.plainNames(); j.String("state") == "latest" && len(names) > 0 {
		policy = batch.Add(policyQuery(j.release, names))
	}
	batch.Send(j.Task)
	j.cacheTime, j.automatic, j.policies, j.pins = age.time(), string(states.Data), nil, nil
	if clock != nil {
		if j.now, err = strconv.ParseInt(strings.TrimSpace(string(clock.Stdout)), 10, 64); err != nil {
			return errors.New("cannot read the host's clock: " + err.Error())
		}
	}
	if policy != nil && policy.Error == nil && policy.RC == 0 {
		j.policies = parsePolicies(string(policy.Stdout))
	}
	j.dpkg, err = readDpkg(dpkg)
	return err
}

// expandWildcards replaces each with the packages that it matches. As under Ansible, these lose its version.
func (j *aptJob) expandWildcards() error {
	var specs []aptSpec
	for _, spec := range j.specs {
		if !spec.isWildcard() {
			specs = append(specs, spec)
			continue
		}
		matches, err := j.matching(spec.name)
		if err != nil {
			return err
		}
		if len(matches) == 0 {
			return errors.New("No package(s) matching '" + spec.name + "' available")
		}
		for _, match := range matches {
			specs = append(specs, aptSpec{name: match})
		}
		j.policies = nil
	}
	j.specs = specs
	return nil
}

// matching lists native packages, or for a pattern with a colon foreign ones.
func (j *aptJob) matching(pattern string) ([]string, error) {
	prefix, _ := span(pattern, func(c byte) bool { return !strings.ContainsRune("*?[:", rune(c)) })
	known, err := program.Ask(j.Task, program.Query("apt-cache", "pkgnames", "--", prefix)).Text()
	if err != nil {
		return nil, err
	}
	architectures := []string{""}
	if strings.Contains(pattern, ":") {
		if architectures, err = foreignArchitectures(j.Task); err != nil {
			return nil, err
		}
	}
	var matches []string
	for name := range strings.FieldsSeq(known) {
		for _, architecture := range architectures {
			if full := strings.TrimSuffix(name+":"+architecture, ":"); globMatch(pattern, full) {
				matches = append(matches, full)
			}
		}
	}
	slices.Sort(matches)
	if len(matches) == 0 || j.String("state") == "absent" {
		return matches, nil
	}
	// apt knows a name if any architecture has it.
	policies, err := askPolicies(j.Task, j.release, matches)
	return slices.DeleteFunc(matches, func(name string) bool { return !policies[name].isReal() }), err
}

// policy returns nil for a name that apt has never heard of.
func (j *aptJob) policy(name string) (policy *aptPolicy, err error) {
	if j.policies == nil {
		j.policies, err = askPolicies(j.Task, j.release, j.plainNames())
	}
	return j.policies[j.dpkg.canonical(name)], err
}

func (j *aptJob) satisfied(spec aptSpec) bool {
	current := j.dpkg.get(spec.name)
	return current.installed() && spec.allows(current.version)
}

// best returns the version to install for spec, or "".
func (j *aptJob) best(spec aptSpec, policy *aptPolicy) (string, error) {
	if spec.operator != "=" {
		return policy.candidate, nil
	}
	if j.pins == nil {
		text, err := program.Ask(j.Task, policyQuery("", nil)).Text()
		if err != nil {
			return "", err
		}
		j.pins = parsePins(text)
	}
	return policy.candidateFor(spec, func(v aptVersion) bool {
		return j.pins[j.dpkg.canonical(spec.name)+"="+v.version] || j.release != "" && v.priority == targetReleasePriority
	}), nil
}

// errNoCandidate is the one refusal whose result also describes the cache.
var errNoCandidate = errors.New("no available installation candidate")

// plan returns what to give apt-get install for spec, or "" if all is well.
func (j *aptJob) plan(spec aptSpec) (string, error) {
	current, satisfied := j.dpkg.get(spec.name), j.satisfied(spec)
	seeksNewer := j.String("state") == "latest" || spec.operator == "=" && isGlob(spec.version)
	if satisfied && !seeksNewer {
		return "", nil
	}
	policy, err := j.policy(spec.name)
	switch {
	case err != nil:
		return "", err
	case !policy.isReal():
		return j.planVirtual(spec)
	case !current.installed() && j.onlyUpgrade:
		return "", nil
	}
	best, err := j.best(spec, policy)
	if current.installed() && (best == current.version || !spec.allows(best)) {
		best = ""
	}
	switch {
	case err != nil, satisfied && best == "":
		return "", err
	case best == "":
		return "", fmt.Errorf("%w for %s", errNoCandidate, spec)
	case !spec.allows(best):
		j.Warn("no version meets " + spec.String() + ", so " + best + " is installed")
	}
	return spec.name + "=" + best, nil
}

// providers lists the packages whose candidates provide a virtual one.
func (j *aptJob) providers(name string) ([]string, error) {
	policy, err := j.policy(name)
	if err != nil || policy == nil {
		return nil, err
	}
	return providersOf(j.Task, j.release, name)
}

// planVirtual leaves the choice to apt-get, unless the only provider is installed.
func (j *aptJob) planVirtual(spec aptSpec) (string, error) {
	providers, err := j.providers(spec.name)
	if err != nil || len(providers) == 0 {
		return "", cmp.Or(err, errors.New("No package matching '"+spec.name+"' is available"))
	}
	if len(providers) == 1 {
		provider, err := j.about([]aptSpec{{providers[0], spec.operator, spec.version}})
		if err != nil {
			return "", err
		}
		if provider.dpkg.get(providers[0]).installed() {
			operand, err := provider.plan(provider.specs[0])
			return strings.Replace(operand, providers[0], spec.name, 1), err
		}
	}
	if j.onlyUpgrade {
		return "", nil
	}
	return strings.TrimSuffix(spec.name+"="+spec.version, "="), nil
}

func (j *aptJob) installFlags() []string {
	return append(program.Flags(j.Task, "force", "--force-yes", "only_upgrade", "--only-upgrade"), releaseFlags(j.release)...)
}

func (j *aptJob) installBuildDeps() error {
	j.reportCache()
	if len(j.specs) == 0 {
		return nil
	}
	var operands []string
	for _, spec := range j.specs {
		operands = append(operands, spec.String())
	}
	out, err := aptInstall(j.Task, "build-dep", j.installFlags(), operands)
	j.Set("changed", err == nil && !didNothing(out))
	return err
}

func (j *aptJob) installNamed() error {
	operands, err := j.planAll()
	if err == nil || errors.Is(err, errNoCandidate) {
		j.reportCache()
	}
	if err != nil {
		return err
	}
	flags := append(j.installFlags(), program.Flags(j.Task, "autoremove", "--auto-remove")...)
	if j.String("state") == "fixed" {
		flags = append(flags, "--fix-broken")
	}
	_, err = j.install(flags, operands)
	j.Set("changed", err == nil && len(operands) > 0)
	return err
}

func (j *aptJob) planAll() (operands []string, err error) {
	for _, spec := range j.specs {
		operand, err := j.plan(spec)
		if err != nil {
			return nil, err
		}
		if operand != "" {
			operands = append(operands, operand)
		}
	}
	return operands, nil
}

func (j *aptJob) install(flags, operands []string) (out program.Output, err error) {
	if len(operands) > 0 {
		out, err = aptInstall(j.Task, "install", flags, operands)
	}
	// A package that a task asks for must outlive whatever first pulled it in.
	needMark := slices.DeleteFunc(j.plainNames(), func(name string) bool {
		return !j.dpkg.get(name).unpacked() || !isAutomatic(j.automatic, name)
	})
	if len(needMark) > 0 && !j.Check {
		_, markErr := program.Ask(j.Task, aptCommand(append([]string{"apt-mark", "manual"}, needMark...)...)).Text()
		err = cmp.Or(err, markErr)
	}
	return out, err
}

func isAutomatic(extendedStates, name string) bool {
	name, _, _ = strings.Cut(name, ":")
	for _, rest := range strings.Split("\n"+extendedStates, "\nPackage: "+name+"\n")[1:] {
		if stanza, _, _ := strings.Cut(rest, "\n\n"); strings.Contains(stanza, "Auto-Installed: 1") {
			return true
		}
	}
	return false
}

func (j *aptJob) remove() error {
	var operands []string
	for _, spec := range j.specs {
		if j.satisfied(spec) || j.Bool("purge") && j.dpkg.get(spec.name).hasFiles() {
			operands = append(operands, spec.String())
		}
	}
	if len(operands) == 0 {
		return nil
	}
	flags := program.Flags(j.Task, "purge", "--purge", "force", "--force-yes", "autoremove", "--auto-remove",
		"allow_change_held_packages", "--allow-change-held-packages")
	_, err := runApt(j.Task, "apt-get", slices.Concat([]string{"remove", "-q"}, flags, operands)...)
	j.Set("changed", err == nil)
	return err
}
