package packages

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
)

// aptSpec is NAME, NAME=VERSION or NAME>=VERSION.
type aptSpec struct{ name, operator, version string }

func (s aptSpec) String() string { return s.name + s.operator + s.version }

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
	case strings.Contains(version, "=") || name == "":
		return aptSpec{}, errors.New("invalid package spec: " + text)
	case !versioned:
		return aptSpec{name: name}, nil
	case strings.HasSuffix(name, ">"):
		return aptSpec{name[:len(name)-1], ">=", version}, nil
	}
	return aptSpec{name, "=", version}, nil
}

// aptJob is an apt task and what is known of its packages. Loading apt's cache
// is slow, so it is asked only when dpkg's answer is not enough.
type aptJob struct {
	*plugin.Task
	specs     []aptSpec
	dpkg      *dpkgDatabase
	policies  map[string]*aptPolicy // nil until asked for
	automatic string                // apt's extended_states

	now, cacheTime int64
	cacheUpdated   bool
}

func (j *aptJob) names() []string {
	names := make([]string, len(j.specs))
	for i, spec := range j.specs {
		names[i] = spec.name
	}
	return names
}

func (j *aptJob) inspect(names []string) (err error) {
	if j.specs, err = j.expand(names); err != nil {
		return err
	}
	var batch program.Batch
	age, clock, policy := askCacheAge(&batch), (*program.Answer)(nil), (*program.Answer)(nil)
	dpkg, states := batch.Add(dpkgQuery(j.names()...)), batch.Add(program.Read("/var/lib/apt/extended_states"))
	if j.Int("cache_valid_time") > 0 {
		clock = batch.Add(program.Query("date", "+%s"))
	}
	if j.String("state") == "latest" && len(j.specs) > 0 {
		policy = batch.Add(policyQuery(j.String("default_release"), j.names()))
	}
	batch.Send(j.Task)
	j.cacheTime, j.automatic, j.policies = age.time(), string(states.Data), nil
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

// expand replaces wildcards with the packages that they match. One that matches
// nothing stays, since fetching the lists may yet bring a match.
func (j *aptJob) expand(names []string) ([]aptSpec, error) {
	var specs []aptSpec
	for _, name := range names {
		spec, err := parseAptSpec(name)
		if err != nil {
			return nil, err
		}
		var matches []string
		if wildcard := strings.IndexAny(spec.name, "*?["); wildcard >= 0 {
			pattern, arch, _ := strings.Cut(spec.name, ":")
			known, err := program.Ask(j.Task, program.Query("apt-cache", "pkgnames", "--", pattern[:min(wildcard, len(pattern))])).Text()
			if err != nil {
				return nil, err
			}
			for candidate := range strings.FieldsSeq(known) {
				if globMatch(pattern, candidate) {
					matches = append(matches, strings.TrimSuffix(candidate+":"+arch, ":"))
				}
			}
			slices.Sort(matches)
		}
		for _, match := range matches {
			specs = append(specs, aptSpec{match, spec.operator, spec.version})
		}
		if len(matches) == 0 {
			specs = append(specs, spec)
		}
	}
	return specs, nil
}

func (j *aptJob) checkWildcards() error {
	if i := slices.IndexFunc(j.names(), isGlob); i >= 0 {
		return errors.New("No package(s) matching '" + j.specs[i].name + "' available")
	}
	return nil
}

func (j *aptJob) policy(name string) (*aptPolicy, error) {
	if j.policies == nil {
		text, err := program.Ask(j.Task, policyQuery(j.String("default_release"), j.names())).Text()
		if err != nil {
			return nil, err
		}
		j.policies = parsePolicies(text)
	}
	return j.policies[j.dpkg.canonical(name)], nil
}

// plan returns what to give apt-get install for spec, or "" if all is well.
func (j *aptJob) plan(spec aptSpec) (string, error) {
	current := j.dpkg.get(spec.name)
	satisfied := current.installed() && spec.allows(current.version)
	seeksNewer := j.String("state") == "latest" || isGlob(spec.version)
	if satisfied && !seeksNewer {
		return "", nil
	}
	policy, err := j.policy(spec.name)
	switch {
	case err != nil:
		return "", err
	case policy == nil || len(policy.versions) == 0:
		return j.planVirtual(spec, policy != nil)
	case !current.installed() && j.Bool("only_upgrade"):
		return "", nil
	}
	best := policy.best(spec)
	switch {
	case satisfied && (best == "" || best == current.version):
		return "", nil
	case best == "":
		return "", errors.New("no available installation candidate for " + spec.String())
	}
	return spec.name + "=" + best, nil
}

func (j *aptJob) planVirtual(spec aptSpec, known bool) (operand string, err error) {
	var providers []string
	if known {
		if providers, err = providersOf(j.Task, spec.name); err != nil {
			return "", err
		}
	}
	switch len(providers) {
	case 0:
		return "", errors.New("No package matching '" + spec.name + "' is available")
	case 1:
		provider := &aptJob{Task: j.Task}
		if err := provider.inspect([]string{providers[0] + spec.operator + spec.version}); err != nil {
			return "", err
		}
		return provider.plan(provider.specs[0])
	}
	if j.Bool("only_upgrade") {
		return "", nil
	}
	return spec.name, nil
}

func (j *aptJob) install() error {
	if err := j.checkWildcards(); err != nil {
		return err
	}
	var operands, needMark []string
	for _, spec := range j.specs {
		operand, err := j.plan(spec)
		if err != nil {
			return err
		} else if operand != "" {
			operands = append(operands, operand)
		}
		if j.dpkg.get(spec.name).installed() && isAutomatic(j.automatic, spec.name) {
			needMark = append(needMark, spec.name)
		}
	}
	if len(operands) > 0 {
		if _, err := aptInstall(j.Task, "install", operands); err != nil {
			return err
		}
		j.Changed()
	}
	// A package that a task asks for must outlive whatever first pulled it in.
	if len(needMark) > 0 && !j.Check {
		answer := program.Ask(j.Task, aptCommand(append([]string{"apt-mark", "manual"}, needMark...)...))
		_, err := answer.Text()
		return err
	}
	return nil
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
	if err := j.checkWildcards(); err != nil {
		return err
	}
	var operands []string
	for _, spec := range j.specs {
		if p := j.dpkg.get(spec.name); p.unpacked() && spec.allows(p.version) || p.hasFiles() && !p.unpacked() && j.Bool("purge") {
			operands = append(operands, spec.name)
		}
	}
	if len(operands) == 0 {
		return nil
	}
	flags := program.Flags(j.Task, "purge", "--purge", "autoremove", "--auto-remove", "allow_change_held_packages", "--allow-change-held-packages")
	_, err := aptGet(j.Task, slices.Concat([]string{"remove", "-q"}, flags, operands)...)
	j.Set("changed", err == nil)
	return err
}
