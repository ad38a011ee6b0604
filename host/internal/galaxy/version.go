package galaxy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

const anyVersion = "*"

var versionPart = regexp.MustCompile(`[0-9]+|[A-Za-z-]+`)

// compareVersions orders semantic versions, and looser ones such as v1.10 by their numbers.
func compareVersions(a, b string) int {
	aCore, aPre := splitVersion(a)
	bCore, bPre := splitVersion(b)
	if order := slices.CompareFunc(aCore, bCore, compareParts); order != 0 {
		return order
	}
	if aPre == "" || bPre == "" {
		return cmp.Compare(len(bPre), len(aPre)) // a release follows its pre-releases
	}
	return slices.CompareFunc(strings.Split(aPre, "."), strings.Split(bPre, "."), compareParts)
}

func splitVersion(version string) (core []string, pre string) {
	version, _, _ = strings.Cut(strings.TrimPrefix(version, "v"), "+")
	version, pre, _ = strings.Cut(version, "-")
	core = versionPart.FindAllString(version, -1)
	for len(core) < 3 {
		core = append(core, "0")
	}
	return core, pre
}

func compareParts(a, b string) int {
	isNumber := func(s string) bool { return strings.Trim(s, "0123456789") == "" }
	switch {
	case isNumber(a) && isNumber(b):
		a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	case isNumber(a):
		return -1
	case isNumber(b):
		return 1
	}
	return cmp.Compare(a, b)
}

func isPreRelease(version string) bool {
	_, pre := splitVersion(version)
	return pre != ""
}

// satisfies reports whether version is in a range such as ">=1.0.0,!=1.2.0".
func satisfies(version, versions string) bool {
	for term := range strings.SplitSeq(versions, ",") {
		term = strings.TrimSpace(term)
		bound := strings.TrimLeft(term, "<>=!")
		operator := term[:len(term)-len(bound)]
		bound = strings.TrimSpace(bound)
		if term == "" || bound == anyVersion || version == anyVersion {
			continue
		}
		accepted := map[string][]int{"": {0}, "=": {0}, "==": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}
		if !slices.Contains(accepted[operator], compareVersions(version, bound)) {
			return false
		}
	}
	return true
}
