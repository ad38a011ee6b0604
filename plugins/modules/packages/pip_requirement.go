package packages

import (
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
)

// pipRequirements joins again what splitting the name option at commas took apart: "a>1,<2" and "a[x,y]".
func pipRequirements(t *plugin.Task) ([]string, error) {
	var requirements []string
	for _, piece := range splitCommas(t.Strings("name")) {
		last := len(requirements) - 1
		if last >= 0 && (strings.Contains("<>=!~", piece[:1]) && !strings.HasPrefix(piece, "~/") ||
			strings.Count(requirements[last], "[") > strings.Count(requirements[last], "]")) {
			requirements[last] += "," + piece
		} else {
			requirements = append(requirements, piece)
		}
	}
	switch version := strings.TrimSpace(t.String("version")); {
	case !t.Has("version"):
	case t.String("state") == "latest":
		return nil, errors.New("version is incompatible with state=latest")
	case len(requirements) > 1:
		return nil, errors.New("'version' argument is ambiguous when installing multiple package distributions. " +
			"Please specify version restrictions next to each package in 'name' argument.")
	case len(requirements) == 0 || strings.ContainsAny(requirements[0], "/@"): // a path or URL has the version that it has
	case strings.ContainsAny(requirements[0], "<>="):
		return nil, errors.New("The 'version' argument conflicts with any version specifier provided along with a package name. " +
			"Please keep the version specifier, but remove the 'version' argument.")
	case version == "":
	case isDigit(version[0]):
		requirements[0] += "==" + version
	default:
		requirements[0] += version
	}
	return requirements, program.Operands(requirements...)
}

func isCheckout(requirement string) bool {
	scheme, _, found := strings.Cut(requirement, "+")
	return found && slices.Contains([]string{"git", "hg", "svn", "bzr"}, scheme)
}

func normalPythonName(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("-_.", r) }), "-")
}

// isMet reports whether pip's NAME==VERSION lines satisfy a requirement.
func isMet(requirement, frozen string) bool {
	requirement, _, _ = strings.Cut(strings.ReplaceAll(requirement, " ", ""), ";")
	name, clauses := span(requirement, func(c byte) bool { return !strings.ContainsRune("<>=!~[@", rune(c)) })
	if _, afterExtras, ok := strings.Cut(clauses, "]"); ok {
		clauses = afterExtras
	}
	if strings.HasPrefix(clauses, "@") { // NAME @ URL
		clauses = ""
	}
	for _, row := range rows(frozen, "==", 2) {
		if normalPythonName(row[0]) == normalPythonName(name) {
			return !slices.ContainsFunc(splitCommas([]string{clauses}), func(clause string) bool { return !clauseHolds(row[1], clause) })
		}
	}
	return false
}

// clauseHolds checks a version against one specifier of PEP 440.
func clauseHolds(version, clause string) bool {
	operator, wanted := span(clause, func(c byte) bool { return strings.ContainsRune("<>=!~", rune(c)) })
	version, _, _ = strings.Cut(version, "+")
	order := compareDebian(sortablePython(version), sortablePython(wanted))
	if prefix, wild := strings.CutSuffix(wanted, "*"); wild {
		return strings.HasPrefix(version+".0.", prefix) == (operator == "==")
	}
	switch operator {
	case "!=":
		return order != 0
	case "~=":
		return order >= 0 && strings.HasPrefix(version+".0.", wanted[:strings.LastIndexByte(wanted, '.')+1])
	}
	return satisfies(order, operator)
}

// sortablePython rewrites a version so that Debian's order is Python's: 1.0 is 1, and 1.0rc1 comes before it.
func sortablePython(version string) string {
	release, rest := span(strings.Replace(version, "!", ":", 1), func(c byte) bool { return isDigit(c) || c == '.' || c == ':' })
	for release = strings.TrimSuffix(release, "."); strings.HasSuffix(release, ".0"); {
		release = strings.TrimSuffix(release, ".0")
	}
	return release + strings.NewReplacer(".", "", "dev", "~~", "post", "+", "rc", "~c", "a", "~a", "b", "~b").Replace(rest)
}
