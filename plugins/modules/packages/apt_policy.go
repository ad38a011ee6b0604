package packages

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

// aptPolicy is what apt-cache policy says of one package.
type aptPolicy struct {
	candidate string
	versions  []aptVersion // the newest first; none for a virtual package
}

type aptVersion struct {
	version   string
	priority  int
	installed bool
	source    string // the first index that has it
}

// Priorities of apt_preferences(5).
const (
	targetReleasePriority = 990
	downgradePriority     = 1000
)

func (p *aptPolicy) isReal() bool { return p != nil && len(p.versions) > 0 }

// policyQuery asks about packages, or without any about the indexes and pins.
func policyQuery(release string, names []string) protocol.Op {
	return program.Query(slices.Concat([]string{"apt-cache", "policy"}, releaseFlags(release), []string{"--"}, names)...)
}

func askPolicies(t *plugin.Task, release string, names []string) (map[string]*aptPolicy, error) {
	if len(names) == 0 {
		return map[string]*aptPolicy{}, nil
	}
	text, err := program.Ask(t, policyQuery(release, names)).Text()
	return parsePolicies(text), err
}

func parsePolicies(text string) map[string]*aptPolicy {
	policies := map[string]*aptPolicy{}
	policy := &aptPolicy{}
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		switch indent := len(line) - len(strings.TrimLeft(line, " *")); {
		case len(fields) == 0:
		case indent == 0:
			policy = &aptPolicy{}
			policies[strings.TrimSuffix(fields[0], ":")] = policy
		case fields[0] == "Candidate:" && len(fields) == 2 && fields[1] != "(none)":
			policy.candidate = fields[1]
		case indent == 5 && len(fields) >= 2:
			priority, _ := strconv.Atoi(strings.Fields(line[5:] + " 0")[1])
			policy.versions = append(policy.versions, aptVersion{version: strings.Fields(line[5:])[0], priority: priority, installed: fields[0] == "***"})
		case indent > 5 && len(policy.versions) > 0:
			if last := &policy.versions[len(policy.versions)-1]; last.source == "" {
				last.source = strings.Join(fields[1:], " ")
			}
		}
	}
	return policies
}

// parseOrigins reads plain apt-cache policy, and gives the origin of each index.
func parseOrigins(text string) map[string]string {
	origins := map[string]string{}
	source := ""
	for line := range strings.Lines(text) {
		first, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		if _, err := strconv.Atoi(first); err == nil {
			source = rest
		} else if first == "release" {
			_, origin, _ := strings.Cut(","+rest, ",o=")
			origins[source], _, _ = strings.Cut(origin, ",")
		}
	}
	return origins
}

// parsePins reads plain apt-cache policy, and gives each NAME=VERSION that the preferences name.
func parsePins(text string) map[string]bool {
	pins := map[string]bool{}
	_, list, _ := strings.Cut(text, "\nPinned packages:")
	for line := range strings.Lines(list) {
		if fields := strings.Fields(line); len(fields) > 2 && fields[1] == "->" {
			pins[fields[0]+"="+fields[2]] = true
		}
	}
	return pins
}

// candidateFor chooses as apt would if the versions that spec allows had the highest priority, except
// those that are pinned already. It returns "" if another version wins.
func (p *aptPolicy) candidateFor(spec aptSpec, pinned func(aptVersion) bool) string {
	winner, highest, older := "", 0, false
	for _, v := range p.versions {
		if spec.allows(v.version) && !pinned(v) {
			v.priority = downgradePriority + 1
		}
		if v.priority > highest && (!older || v.priority >= downgradePriority) {
			winner, highest = v.version, v.priority
		}
		older = older || v.installed
	}
	if !spec.allows(winner) {
		return ""
	}
	return winner
}

// providersOf lists the packages whose candidates provide a name.
func providersOf(t *plugin.Task, release, name string) ([]string, error) {
	text, err := program.Ask(t, program.Query("apt-cache", "showpkg", "--", name)).Text()
	if err != nil {
		return nil, err
	}
	_, list, _ := strings.Cut(text, "\nReverse Provides:")
	versions := map[string][]string{}
	for _, row := range rows(list, " ", 2) {
		if row[0] != "" {
			versions[row[0]] = append(versions[row[0]], row[1])
		}
	}
	providers := slices.Sorted(maps.Keys(versions))
	policies, err := askPolicies(t, release, providers)
	return slices.DeleteFunc(providers, func(provider string) bool {
		return policies[provider] == nil || !slices.Contains(versions[provider], policies[provider].candidate)
	}), err
}
