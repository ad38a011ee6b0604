// Package hostinfo answers questions about a host that several modules ask.
package hostinfo

import (
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/plugins/internal/survey"
)

// Assignments reads the NAME=value lines of a file such as os-release.
func Assignments(text string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(text) {
		name, quoted, found := strings.Cut(strings.TrimSpace(line), "=")
		if words, err := shlex.Split(quoted); found && err == nil && !strings.HasPrefix(name, "#") {
			values[name] = strings.Join(words, " ")
		}
	}
	return values
}

// FQDN is what Python's socket.getfqdn gives on a host called name: the first
// dotted name that its address resolves back to. The resolver gets timeout seconds.
func FQDN(s *survey.Survey, name string, timeout float64) string {
	hosts := s.File("/etc/hosts")
	if s.Waiting() || name == "" {
		return name
	}
	entry := hostsEntry(hosts, func(fields []string) bool {
		return slices.ContainsFunc(fields[1:], func(alias string) bool { return strings.EqualFold(alias, name) })
	})
	if entry == nil {
		entry = strings.Fields(s.OutputWithin(timeout, "getent", "ahosts", "--", name))
	}
	if len(entry) == 0 {
		return name
	}
	address := entry[0]
	entry = hostsEntry(hosts, func(fields []string) bool { return fields[0] == address })
	if entry == nil {
		entry = hostsEntry(s.OutputWithin(timeout, "getent", "hosts", "--", address), func([]string) bool { return true })
	}
	if entry == nil {
		return name
	}
	names := entry[1:]
	return names[max(0, slices.IndexFunc(names, func(alias string) bool { return strings.Contains(alias, ".") }))]
}

// hostsEntry returns the address and names of the first line that matches.
func hostsEntry(hosts string, matches func(fields []string) bool) []string {
	for line := range strings.Lines(hosts) {
		line, _, _ = strings.Cut(line, "#")
		if fields := strings.Fields(line); len(fields) > 1 && matches(fields) {
			return fields
		}
	}
	return nil
}
