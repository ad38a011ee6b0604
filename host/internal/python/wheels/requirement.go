package wheels

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/python/packages"
)

// Requirement is one as PEP 508 has it, such as "requests[socks]>=2; os_name == 'posix'". It cannot be a URL.
type Requirement struct {
	Name string

	versions string
	allowed  specifier
	extras   []string
	marker   string
}

var requirementForm = regexp.MustCompile(`^\s*([A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)\s*(?:\[([\w.,\s-]*)\])?\s*\(?([<>=!~][^;()]*)?\)?\s*(?:;(.*))?$`)

// ParseRequirement reads one.
func ParseRequirement(text string) (r Requirement, err error) {
	m := requirementForm.FindStringSubmatch(text)
	if m == nil {
		return r, fmt.Errorf("%q is no package, such as requests or PyYAML==6.0.2", text)
	}
	r = Requirement{Name: m[1], versions: strings.TrimSpace(m[3]), extras: strings.Fields(strings.ReplaceAll(m[2], ",", " ")), marker: m[4]}
	r.allowed, err = parseSpecifier(m[3])
	return r, err
}

func (r Requirement) String() string { return r.Name + r.versions }

// IsBare reports whether it is only a name.
func (r Requirement) IsBare() bool { return r.versions == "" && len(r.extras) == 0 }

// pythonVersion is the sandbox's, as far as packages tell versions apart.
const pythonVersion = "3.13.5"

// environment is what markers see. Plugins are written for Linux, and the sandbox stands in for it.
var environment = map[string]string{
	"python_version": "3.13", "python_full_version": pythonVersion, "implementation_version": pythonVersion,
	"implementation_name": "cpython", "platform_python_implementation": "CPython",
	"os_name": "posix", "sys_platform": "linux", "platform_system": "Linux", "platform_machine": "wasm32", "platform_release": "", "platform_version": "",
}

var markerToken = regexp.MustCompile(`'[^']*'|"[^"]*"|[<>=!~]+|[\w.]+|\S`)

// applies reports whether its marker holds, for a distribution that is wanted with some extras.
func (r Requirement) applies(extras []string) (bool, error) {
	tokens := markerToken.FindAllString(r.marker, -1)
	if len(tokens) == 0 {
		return true, nil
	}
	const longest = 1000 // it is read by recursion
	for _, extra := range append([]string{""}, extras...) {
		m := &marker{tokens: tokens[:min(len(tokens), longest)], extra: extra}
		if holds := m.either(); m.isBad || len(m.tokens) > 0 || len(tokens) > longest {
			return false, fmt.Errorf("the marker %.200q does not parse", r.marker)
		} else if holds {
			return true, nil
		}
	}
	return false, nil
}

type marker struct {
	tokens []string
	extra  string
	isBad  bool
}

func (m *marker) next() (token string) {
	if m.isBad = m.isBad || len(m.tokens) == 0; !m.isBad {
		token, m.tokens = m.tokens[0], m.tokens[1:]
	}
	return token
}

func (m *marker) takes(token string) bool {
	return len(m.tokens) > 0 && m.tokens[0] == token && m.next() == token
}

func (m *marker) either() bool {
	holds := m.both()
	for m.takes("or") {
		holds = m.both() || holds
	}
	return holds
}

func (m *marker) both() bool {
	holds := m.comparison()
	for m.takes("and") {
		holds = m.comparison() && holds
	}
	return holds
}

func (m *marker) comparison() bool {
	if m.takes("(") {
		holds := m.either()
		m.isBad = m.isBad || !m.takes(")")
		return holds
	}
	isExtra := slices.Contains(m.tokens[:min(len(m.tokens), 3)], "extra")
	left, isNegated, operator, right := m.operand(), m.takes("not"), m.next(), m.operand()
	if isExtra {
		left, right = packages.Normal(left), packages.Normal(right)
	}
	v, isVersion := parseVersion(left)
	allowed, err := parseSpecifier(operator + right)
	switch {
	case operator == "in":
		return strings.Contains(right, left) != isNegated
	case isVersion && err == nil:
		return allowed.allows(v)
	case operator == "==" || operator == "!=":
		return (left == right) == (operator == "==")
	}
	m.isBad = m.isBad || !slices.Contains(strings.Fields("< <= > >= ~= ==="), operator)
	return false
}

func (m *marker) operand() string {
	token := m.next()
	if token == "extra" {
		return m.extra
	} else if len(token) > 1 && strings.ContainsAny(token[:1], `'"`) {
		return token[1 : len(token)-1]
	}
	text, known := environment[strings.ReplaceAll(token, ".", "_")]
	m.isBad = m.isBad || !known
	return text
}
