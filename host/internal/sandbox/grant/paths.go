package grant

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/protocol"
)

// A use is how an operation touches a path.
type use uint8

const (
	reading   use = 0
	writing   use = 1 << iota
	looking       // at its description only
	following     // through a link in its last name
	wholeTree     // and at all below it
	orParent      // it may also be a folder on the way to a granted path
)

// patterns returns what the grant has for a use, and the name of that need.
func (r *Review) patterns(how use) (patterns []string, need string) {
	n := r.policy.Needs
	switch {
	case r.controller && how&writing != 0:
		return nil, ""
	case r.controller && how&looking != 0:
		return slices.Concat(n.Controller.Stat, n.Controller.Read), "stat"
	case r.controller:
		return n.Controller.Read, "read"
	case how&writing != 0 && r.policy.Check:
		return nil, "write"
	case how&writing != 0:
		return n.Write, "write"
	}
	return slices.Concat(n.Read, n.Write), "read"
}

func isEverything(pattern string) bool { return pattern == "/**" || pattern == "**" }

func (r *Review) scopes(patterns []string) []scope {
	p := r.policy
	var scopes []scope
	for _, pattern := range patterns {
		var home string
		if strings.HasPrefix(pattern, "~") {
			user, rest, _ := strings.Cut(pattern, "/")
			home, pattern = p.Home(user, r.controller), "/"+rest
		}
		for _, bound := range bind(pattern, p.Given) {
			scopes = append(scopes, newScope(home+bound))
		}
	}
	if !r.controller {
		for _, temp := range p.temps {
			scopes = append(scopes, scope{steps(temp), []string{deepWild}})
		}
	}
	return scopes
}

func anyCovers(scopes []scope, names []string, how use) bool {
	return slices.ContainsFunc(scopes, func(s scope) bool { return s.covers(names, how&wholeTree != 0) })
}

// leadsToRoot reports whether a path is the fixed part of a scope, or a folder above that.
func leadsToRoot(scopes []scope, names []string) bool {
	return slices.ContainsFunc(scopes, func(s scope) bool {
		return hasPrefix(s.root, names) && (len(names) > 0 || len(s.root) == 0 || s.root[0] != "/")
	})
}

// access requires that the grant covers a path, both as written and once its links are resolved.
func (r *Review) access(path string, how use) {
	patterns, need := r.patterns(how)
	if strings.Contains(path, wild) {
		r.refuse(&Refusal{Reason: "a path cannot hold a NUL byte"})
	}
	if r.Refusal != nil || slices.ContainsFunc(patterns, isEverything) {
		return
	}
	if !r.policy.Trust.MayEvadeGrant() {
		how &^= wholeTree
	}
	scopes, names := r.scopes(patterns), steps(path)
	switch covered := anyCovers(scopes, names, how); {
	case (covered || how&orParent != 0) && leadsToRoot(scopes, names):
		// The task or the operator has named this very path, wherever it leads.
	case !covered:
		r.refuse(r.refusePath(need, path, how))
	case r.policy.Trust.MayEvadeGrant():
		r.accessResolved(path, how, scopes, need)
	}
}

func (r *Review) refusePath(need, path string, how use) *Refusal {
	switch {
	case need == "":
		return &Refusal{Reason: "a plugin changes the controller's files only with save"}
	case how&writing != 0 && r.policy.Check:
		return r.policy.heldBack("")
	case how&wholeTree != 0:
		path = strings.TrimSuffix(path, "/") + "/**"
	}
	return outside(r.qualified(need), path)
}

func (r *Review) accessResolved(path string, how use, scopes []scope, need string) {
	places := []func([]protocol.Result) []string{r.resolveEntry(path)}
	if how&following != 0 || strings.HasSuffix(path, "/") || strings.HasSuffix(path, "/.") {
		places = append(places, r.resolve(path))
	}
	resolvedScopes := r.resolveScopes(scopes)
	r.conditions = append(r.conditions, func(results []protocol.Result) *Refusal {
		for _, place := range places {
			if names := place(results); !anyCovers(resolvedScopes(results), names, how) {
				refusal := *r.refusePath(need, joinSteps(names), how)
				refusal.Reason = fmt.Sprintf("a link leads to %q, and %s", joinSteps(names), refusal.Reason)
				return &refusal
			}
		}
		return nil
	})
}

// probe adds a query, and returns the index of its result.
func (r *Review) probe(kind, path string) int {
	i := slices.IndexFunc(r.Probes, func(op protocol.Op) bool { return op.Op == kind && op.Path == path })
	if i < 0 {
		i, r.Probes = len(r.Probes), append(r.Probes, protocol.Op{Op: kind, Path: path, Controller: r.controller})
	}
	return i
}

func (r *Review) resolve(path string) func([]protocol.Result) []string {
	i := r.probe(protocol.OpResolve, path)
	return func(results []protocol.Result) []string { return steps(results[i].Path) }
}

// resolveEntry resolves all of a path but its last name.
func (r *Review) resolveEntry(path string) func([]protocol.Result) []string {
	names := steps(path)
	if len(names) == 0 || names[len(names)-1] == "/" || names[len(names)-1] == ".." {
		return r.resolve(path)
	}
	parent := r.resolve(joinSteps(names[:len(names)-1]))
	return func(results []protocol.Result) []string { return append(parent(results), names[len(names)-1]) }
}

// resolveScopes resolves each root once, so that it cannot move during the task.
func (r *Review) resolveScopes(scopes []scope) func([]protocol.Result) []scope {
	p := r.policy
	if p.roots == nil {
		p.roots = map[rootID]string{}
	}
	ids, probes := make([]rootID, len(scopes)), make([]int, len(scopes))
	for i, s := range scopes {
		ids[i] = (rootID{joinSteps(s.root), r.controller})
		if p.roots[ids[i]] == "" {
			probes[i] = r.probe(protocol.OpResolve, ids[i].path)
		}
	}
	return func(results []protocol.Result) []scope {
		resolved := make([]scope, len(scopes))
		for i, s := range scopes {
			if p.roots[ids[i]] == "" {
				p.roots[ids[i]] = results[probes[i]].Path
			}
			resolved[i] = scope{steps(p.roots[ids[i]]), s.rest}
		}
		return resolved
	}
}
