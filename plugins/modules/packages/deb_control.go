package packages

import (
	"slices"
	"strings"
)

// debRelation is one name in a field such as Depends, as deb-control(5) gives it.
type debRelation struct{ name, operator, version string }

func (r debRelation) allows(version string) bool {
	return r.operator == "" || satisfies(compareDebian(version, r.version), r.operator)
}

func (r debRelation) String() string {
	if r.operator == "" {
		return r.name
	}
	return r.name + " (" + r.operator + " " + r.version + ")"
}

// parseRelations returns a field's groups of alternatives.
func parseRelations(field string) [][]debRelation {
	var groups [][]debRelation
	for _, group := range splitCommas([]string{field}) {
		var alternatives []debRelation
		for text := range strings.SplitSeq(group, "|") {
			name, operator, version := splitRelation(strings.NewReplacer("(", "", ")", "").Replace(text))
			alternatives = append(alternatives, debRelation{strings.TrimSuffix(strings.TrimSpace(name), ":any"), operator, version})
		}
		groups = append(groups, alternatives)
	}
	return groups
}

// debControl is what a package says of itself. Its relations are parsed when they are needed.
type debControl struct {
	name, arch, version                                string
	depends, conflicts, provides, replaces, recommends string
}

// controlFormat is for dpkg-query and dpkg-deb.
const controlFormat = `--showformat=${Package}\t${Architecture}\t${Version}\t${Depends},${Pre-Depends}\t` +
	`${Conflicts}\t${Provides}\t${Replaces}\t${Recommends}\n`

func parseControl(row []string) debControl {
	return debControl{row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7]}
}

// relationsTo returns those in a field that are about a name.
func relationsTo(field, name string) []debRelation {
	if !strings.Contains(field, name) {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(parseRelations(field)...), func(r debRelation) bool { return r.name != name })
}

// relates reports whether a field names this version of a package.
func relates(field string, other debControl) bool {
	return slices.ContainsFunc(relationsTo(field, other.name), func(r debRelation) bool { return r.allows(other.version) })
}
