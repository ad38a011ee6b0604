package packages

import (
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
	installed bool
	source    string // the first index that has it
}

func policyQuery(release string, names []string) protocol.Op {
	argv := []string{"apt-cache", "policy"}
	if release != "" {
		argv = append(argv, "-t", release)
	}
	return program.Query(append(append(argv, "--"), names...)...)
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
		case indent == 5:
			policy.versions = append(policy.versions, aptVersion{version: strings.Fields(line[5:])[0], installed: fields[0] == "***"})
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

// best returns the version that apt would install for spec, or "".
func (p *aptPolicy) best(spec aptSpec) string {
	if spec.operator == "=" {
		for _, v := range p.versions {
			if spec.allows(v.version) {
				return v.version
			}
		}
	} else if p.candidate != "" && spec.allows(p.candidate) {
		return p.candidate
	}
	return ""
}

// providersOf lists the packages behind a virtual one.
func providersOf(t *plugin.Task, name string) ([]string, error) {
	text, err := program.Ask(t, program.Query("apt-cache", "showpkg", "--", name)).Text()
	_, list, _ := strings.Cut(text, "\nReverse Provides:")
	var providers []string
	for _, row := range rows(list, " ", 2) {
		if row[0] != "" && !slices.Contains(providers, row[0]) {
			providers = append(providers, row[0])
		}
	}
	return providers, err
}
