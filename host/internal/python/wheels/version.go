package wheels

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// version is one as PEP 440 has it. A part that is left out has the value that sorts as its absence does.
type version struct {
	text       string
	epoch      int
	release    []int
	phase, pre int // a, b and rc are 0 to 2
	post, dev  int
	local      string
}

const (
	final  = 3
	noPost = -1
	noDev  = math.MaxInt
)

var versionForm = regexp.MustCompile(`^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?` +
	`(?:-(\d+)|[-_.]?(post|rev|r)[-_.]?(\d*))?(?:[-_.]?(dev)[-_.]?(\d*))?(?:\+([a-z0-9]+(?:[-_.][a-z0-9]+)*))?$`)

var phases = map[string]int{"a": 0, "alpha": 0, "b": 1, "beta": 1, "c": 2, "rc": 2, "pre": 2, "preview": 2, "": final}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // none are 0, and too many are the largest
	return n
}

func parseVersion(text string) (version, bool) {
	m := versionForm.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if m == nil {
		return version{}, false
	}
	v := version{text: text, epoch: number(m[1]), phase: phases[m[3]], pre: number(m[4]), post: noPost, dev: noDev, local: m[10]}
	for part := range strings.SplitSeq(m[2], ".") {
		v.release = append(v.release, number(part))
	}
	if m[5]+m[6] != "" {
		v.post = number(m[5] + m[7])
	}
	if m[8] != "" {
		v.dev = number(m[9])
	}
	return v, true
}

func (v version) isPrerelease() bool { return v.phase != final || v.dev != noDev }

// start returns the first n numbers of the release, with zeros for those that it lacks.
func (v version) start(n int) []int { return slices.Concat(v.release, make([]int, n))[:n] }

func (v version) compareRelease(other version) int {
	n := max(len(v.release), len(other.release))
	return cmp.Or(cmp.Compare(v.epoch, other.epoch), slices.Compare(v.start(n), other.start(n)))
}

// compare leaves out the local part.
func (v version) compare(other version) int {
	phase := func(v version) int {
		if v.phase == final && v.post == noPost && v.dev != noDev {
			return -1 // 1.0.dev1 comes before 1.0a1
		}
		return v.phase
	}
	return cmp.Or(v.compareRelease(other), cmp.Compare(phase(v), phase(other)),
		cmp.Compare(v.pre, other.pre), cmp.Compare(v.post, other.post), cmp.Compare(v.dev, other.dev))
}

// A clause is one such as ">=1.2" or "==1.*".
type clause struct {
	operator string
	version
	isPrefix bool
}

// A specifier holds if all its clauses do.
type specifier []clause

var clauseForm = regexp.MustCompile(`^\s*(===|==|!=|~=|<=|>=|<|>)\s*(\S+?)(\.\*)?\s*$`)

func parseSpecifier(text string) (s specifier, err error) {
	for part := range strings.SplitSeq(text, ",") {
		if strings.TrimSpace(part) == "" {
			continue
		}
		m := clauseForm.FindStringSubmatch(part)
		if m == nil {
			return nil, fmt.Errorf("%q is no version specifier, such as ==1.2 or >=1.2", part)
		}
		v, ok := parseVersion(m[2])
		if v.text = m[2]; m[1] != "===" && (!ok || m[1] == "~=" && len(v.release) < 2) {
			return nil, fmt.Errorf("%q has no valid version", part)
		}
		s = append(s, clause{m[1], v, m[3] != ""})
	}
	return s, nil
}

func (s specifier) allows(v version) bool {
	return !slices.ContainsFunc(s, func(c clause) bool { return !c.allows(v) })
}

func (s specifier) isExact() bool {
	return slices.ContainsFunc(s, func(c clause) bool { return strings.HasPrefix(c.operator, "==") && !c.isPrefix })
}

func (s specifier) namesPrerelease() bool {
	return slices.ContainsFunc(s, func(c clause) bool { return c.operator != "!=" && c.isPrerelease() })
}

func (c clause) allows(v version) bool {
	startsAlike := func(n int) bool { return v.epoch == c.epoch && slices.Equal(v.start(n), c.start(n)) }
	order, isSameRelease := v.compare(c.version), v.compareRelease(c.version) == 0
	switch c.operator {
	case "===":
		return strings.EqualFold(v.text, c.text)
	case "==", "!=":
		isEqual := order == 0 && (c.local == "" || c.local == v.local) || c.isPrefix && startsAlike(len(c.release))
		return isEqual == (c.operator == "==")
	case "~=":
		return order >= 0 && startsAlike(len(c.release)-1)
	case "<=":
		return order <= 0
	case ">=":
		return order >= 0
	case "<":
		return order < 0 && (!isSameRelease || c.isPrerelease() || !v.isPrerelease())
	}
	return order > 0 && (!isSameRelease || c.post != noPost || v.post == noPost)
}
