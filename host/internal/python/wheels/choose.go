package wheels

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/python/packages"
)

// A wheel is a link that the sandbox may be able to use.
type wheel struct {
	link
	name    string
	version version
	rank    int
}

// The ranks of a wheel, the best first. The Python in one for Windows may have other line ends, and so another digest.
const (
	pure = iota
	forLinux
	forOthers
)

var wheelName = regexp.MustCompile(`^([\w.]+)-([\w.!+]+)(?:-\d[\w.]*)?-([\w.]+)-([\w.]+)-([\w.]+)\.whl$`)

var forPython3 = regexp.MustCompile(`(^|\.)(py3\d*|cp3\d+)(\.|$)`)

func parseWheel(l link) (w wheel, ok bool) {
	m := wheelName.FindStringSubmatch(l.file)
	if m == nil || !forPython3.MatchString(m[3]) {
		return w, false
	}
	w = wheel{link: l, name: packages.Normal(m[1]), rank: forOthers}
	if m[4] == "none" && m[5] == "any" {
		w.rank = pure
	} else if strings.Contains(m[5], "linux") {
		w.rank = forLinux
	}
	w.version, ok = parseVersion(m[2])
	return w, ok
}

func (w wheel) suitsPython() bool {
	python, _ := parseVersion(pythonVersion)
	allowed, _ := parseSpecifier(w.requiresPython) // as pip does, a bad one is taken for none
	return allowed.allows(python)
}

var errNeedsC = errors.New("it needs a C extension, which cannot run in the sandbox")

// candidates returns the wheels that meet a requirement, the best first. There is at least one.
func (i *Index) candidates(ctx context.Context, r Requirement) ([]wheel, error) {
	links, listErr := i.list(ctx, r.Name)
	var all []wheel
	for _, l := range links {
		if w, ok := parseWheel(l); ok && w.name == packages.Normal(r.Name) {
			all = append(all, w)
		}
	}
	slices.SortStableFunc(all, func(a, b wheel) int { return cmp.Or(b.version.compare(a.version), cmp.Compare(a.rank, b.rank)) })
	for _, test := range []struct {
		passes  func(wheel) bool
		failure error
	}{
		{func(wheel) bool { return true }, fmt.Errorf("there is no wheel of it at %s, and wasible builds nothing from source", i)},
		{func(w wheel) bool { return r.allowed.allows(w.version) }, fmt.Errorf("there is no wheel of such a version at %s", i)},
		{func(w wheel) bool { return !w.isYanked || r.allowed.isExact() }, errors.New("each such release has been yanked; name one with == to take it anyway")},
		{wheel.suitsPython, errors.New("no such release is for Python " + pythonVersion)},
	} {
		if all = slices.DeleteFunc(all, func(w wheel) bool { return !test.passes(w) }); len(all) == 0 {
			return nil, cmp.Or(listErr, test.failure)
		}
	}
	if !r.allowed.namesPrerelease() && slices.ContainsFunc(all, func(w wheel) bool { return !w.version.isPrerelease() }) {
		all = slices.DeleteFunc(all, func(w wheel) bool { return w.version.isPrerelease() })
	}
	// A pure release from before a library took to C would be years old.
	if all[0].rank != pure && !packages.WorksWithoutC(r.Name) && !r.allowed.isExact() {
		return nil, errNeedsC
	}
	return all, nil
}
