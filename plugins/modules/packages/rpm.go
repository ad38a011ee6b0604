package packages

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

// rpmPackage has an empty epoch or arch where the package has none.
type rpmPackage struct{ name, epoch, version, release, arch string }

func (p rpmPackage) evr() string { return cmp.Or(p.epoch, "0") + ":" + p.version + "-" + p.release }

func (p rpmPackage) String() string {
	return p.name + "-" + strings.TrimPrefix(p.evr(), "0:") + "." + p.arch
}

func rpmQuery(argv ...string) protocol.Op {
	return program.Query(append(argv, "--qf", `%{NAME}\t%{EPOCH}\t%{VERSION}\t%{RELEASE}\t%{ARCH}\n`)...)
}

func readRPMs(answer *program.Answer) ([]rpmPackage, error) {
	text, err := answer.Text()
	var packages []rpmPackage
	for _, row := range rows(strings.ReplaceAll(text, "(none)", ""), "\t", 5) {
		packages = append(packages, rpmPackage{row[0], row[1], row[2], row[3], row[4]})
	}
	return packages, err
}

// compareTo orders p against [EPOCH:]VERSION[-RELEASE]. A release that is left out counts as equal.
func (p rpmPackage) compareTo(evr string) int {
	epoch, version, release := splitVersion(evr)
	return cmp.Or(compareDigits(p.epoch, epoch), compareRPMPart(p.version, version), compareRPMPart(p.release, cmp.Or(release, p.release)))
}

func compareRPMs(a, b rpmPackage) int {
	return cmp.Or(cmp.Compare(a.name, b.name), a.compareTo(b.evr()))
}

// satisfies reports whether an order, as cmp gives it, is what an operator such as >= asks for.
func satisfies(order int, operator string) bool {
	return strings.Contains(operator, [...]string{"<", "=", ">"}[order+1])
}

// compareRPMPart follows rpm-version(7).
func compareRPMPart(a, b string) int {
	isSeparator := func(c byte) bool { return !isDigit(c) && !isLetter(c) && c != '~' && c != '^' }
	// From the oldest: a tilde, the end, a caret, letters, digits.
	next := func(s string) (rank int, segment, rest string) {
		_, s = span(s, isSeparator)
		switch {
		case s == "":
			return 1, "", ""
		case s[0] == '~':
			return 0, "", s[1:]
		case s[0] == '^':
			return 2, "", s[1:]
		case isLetter(s[0]):
			segment, rest = span(s, isLetter)
			return 3, segment, rest
		}
		segment, rest = span(s, isDigit)
		return 4, segment, rest
	}
	for a != "" || b != "" {
		rankA, x, restA := next(a)
		rankB, y, restB := next(b)
		order := cmp.Compare(x, y)
		if rankA == 4 {
			order = compareDigits(x, y)
		}
		order = cmp.Or(cmp.Compare(rankA, rankB), order)
		if order != 0 {
			return order
		}
		a, b = restA, restB
	}
	return 0
}

// splitRelation takes "NAME >= VERSION" apart, with or without the spaces.
func splitRelation(spec string) (name, operator, version string) {
	at := strings.IndexAny(spec, "<=>")
	if at < 0 {
		return spec, "", ""
	}
	operator, version = span(spec[at:], func(c byte) bool { return c == '<' || c == '=' || c == '>' })
	return strings.TrimSpace(spec[:at]), operator, strings.TrimSpace(version)
}

// rpmChange is a package that comes or goes.
type rpmChange struct {
	rpmPackage
	removed bool
}

// rpmChanges lists what one list of packages has and the other lacks.
func rpmChanges(before, after []rpmPackage) []rpmChange {
	var changes []rpmChange
	for _, side := range []struct {
		removed  bool
		has, not []rpmPackage
	}{{false, after, before}, {true, before, after}} {
		other := map[rpmPackage]bool{}
		for _, p := range side.not {
			other[p] = true
		}
		for _, p := range side.has {
			if !other[p] && p.name != "gpg-pubkey" {
				changes = append(changes, rpmChange{p, side.removed})
			}
		}
	}
	return changes
}

// readRPMFile downloads a package if need be, and reads its header.
func readRPMFile(t *plugin.Task, file string, index int) (path string, p rpmPackage, err error) {
	path = file
	if isURL(file) {
		if path, err = downloadFile(t, file, strconv.Itoa(index)+".rpm"); err != nil {
			return "", p, err
		}
	}
	packages, err := readRPMs(program.Ask(t, rpmQuery("rpm", "-qp", "--nosignature", path)))
	if err != nil || len(packages) != 1 {
		return "", p, cmp.Or(err, errors.New(file+" is not an rpm package"))
	}
	return path, packages[0], nil
}
