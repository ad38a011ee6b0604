package sshconfig

import (
	"iter"
	"slices"
	"strings"
)

// Match knows * and ?. Unlike in path.Match, brackets are themselves: [host]:2222.
func Match(pattern, name string) bool {
	p, n, star, resume := 0, 0, -1, 0
	for n < len(name) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			star, resume, p = p, n, p+1
		case p < len(pattern) && (pattern[p] == '?' || pattern[p] == name[n]):
			p, n = p+1, n+1
		case star >= 0:
			resume++
			p, n = star+1, resume
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}

// matchAny reports whether a pattern matches, and none that starts with ! does.
func matchAny(patterns iter.Seq[string], name string) bool {
	matched := false
	for pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if Match(pattern, name) {
			if negated {
				return false
			}
			matched = true
		}
	}
	return matched
}

func matchList(patterns, name string) bool { return matchAny(strings.SplitSeq(patterns, ","), name) }

// MatchHosts applies comma-separated patterns, any of which may be negated, in either letter case.
func MatchHosts(patterns, name string) bool {
	return matchList(strings.ToLower(patterns), strings.ToLower(name))
}

// Algorithms is a setting such as "a,b", "+a", "-a*" or "^a".
type Algorithms string

// Apply returns the algorithms that the setting chooses. The others are those that are not on by default.
func (a Algorithms) Apply(defaults, others []string) (chosen []string) {
	if a == "" {
		return slices.Clone(defaults)
	}
	patterns := strings.Split(string(a[1:]), ",")
	switch a[0] {
	case '-':
		return slices.DeleteFunc(slices.Clone(defaults), func(name string) bool { return matchAny(slices.Values(patterns), name) })
	case '+':
		patterns = slices.Concat(defaults, patterns)
	case '^':
		patterns = slices.Concat(patterns, defaults)
	default:
		patterns = strings.Split(string(a), ",")
	}
	all := slices.Concat(defaults, others)
	for _, pattern := range patterns {
		for _, name := range all {
			if Match(pattern, name) && !slices.Contains(chosen, name) {
				chosen = append(chosen, name)
			}
		}
	}
	return chosen
}

// Ordered reports whether the setting says which algorithm comes first.
func (a Algorithms) Ordered() bool { return a != "" && a[0] != '+' && a[0] != '-' }
