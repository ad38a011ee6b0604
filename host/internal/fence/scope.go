package fence

import (
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/fields"
)

// In a pattern a wildcard is a NUL, which no path or word can hold. So a * in an option's value stays literal.
const (
	Wild     = "\x00"
	deepWild = Wild + Wild
)

// Match matches a pattern whose wildcards stand for any text.
func Match(pattern, text string) bool {
	head, pattern, isGlob := strings.Cut(pattern, Wild)
	text, ok := strings.CutPrefix(text, head)
	if !isGlob {
		return ok && text == ""
	}
	for ok {
		head, pattern, isGlob = strings.Cut(pattern, Wild)
		if !isGlob {
			return strings.HasSuffix(text, head)
		}
		_, text, ok = strings.Cut(text, head)
	}
	return false
}

// Steps are the names in a path, the first of which is "/" if it is absolute.
type Steps []string

// StepsOf keeps "..", since only the host knows where it leads.
func StepsOf(path string) (names Steps) {
	if strings.HasPrefix(path, "/") {
		names = append(names, "/")
	}
	for name := range strings.SplitSeq(path, "/") {
		if name != "" && name != "." {
			names = append(names, name)
		}
	}
	return names
}

func (s Steps) String() string {
	switch {
	case len(s) == 0:
		return "."
	case s[0] == "/":
		return "/" + strings.Join(s[1:], "/")
	}
	return strings.Join(s, "/")
}

// StartWith reports whether a path is another, or below it.
func (s Steps) StartWith(prefix Steps) bool {
	return len(s) >= len(prefix) && slices.Equal(s[:len(prefix)], prefix)
}

// A Scope is a pattern for paths: a fixed root, then names with wildcards.
type Scope struct {
	Root, Rest Steps
	// Chosen is how many of the root's last names are a manifest's choice. A link among them could be a plugin's own,
	// or lead to what the grant's level does not allow for, so it does not carry the grant along.
	Chosen int
	// IsFixed says that the lock gives the root, and not the task.
	IsFixed bool
}

// Anchor is the part of the root that is followed wherever it leads.
func (s Scope) Anchor() Steps { return s.Root[:len(s.Root)-s.Chosen] }

// NewScope splits a pattern at its first wildcard.
func NewScope(pattern string) Scope {
	names := StepsOf(pattern)
	fixed := slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, Wild) })
	if fixed < 0 {
		fixed = len(names)
	}
	return Scope{Root: names[:fixed:fixed], Rest: names[fixed:]}
}

// Tree is a folder and all in it.
func Tree(folder string) Scope { return Scope{Root: StepsOf(folder), Rest: Steps{deepWild}} }

// IsTree reports whether the scope has all that is below its root.
func (s Scope) IsTree() bool { return slices.Equal(s.Rest, Steps{deepWild}) }

// Covers reports whether a path is in the scope, and with tree all below it too.
func (s Scope) Covers(names Steps, tree bool) bool {
	if !names.StartWith(s.Root) || tree && (len(s.Rest) == 0 || s.Rest[len(s.Rest)-1] != deepWild) {
		return false
	}
	below := names[len(s.Root):]
	return !slices.Contains(below, "..") && !slices.Contains(below, "/") && matchSteps(s.Rest, below)
}

func matchSteps(pattern, names Steps) bool {
	at, deepAt, deepEnd := 0, -1, 0
	for i := 0; i < len(names); {
		switch {
		case at < len(pattern) && pattern[at] == deepWild:
			deepAt, deepEnd = at, i
			at++
		case at < len(pattern) && Match(pattern[at], names[i]):
			at++
			i++
		case deepAt >= 0:
			deepEnd++
			at, i = deepAt+1, deepEnd
		default:
			return false
		}
	}
	return !slices.ContainsFunc(pattern[at:], func(name string) bool { return name != deepWild })
}

// Scopes hold what any of them holds.
type Scopes []Scope

// Fields is for sending them to an executor.
func (all *Scopes) Fields(c *fields.Codec) {
	fields.List(c, all, func(c *fields.Codec, s *Scope) {
		fields.List(c, &s.Root, fields.Text)
		fields.List(c, &s.Rest, fields.Text)
		fields.Number(c, &s.Chosen)
		fields.Flag(c, &s.IsFixed)
	})
}

// Everything holds every path, however it is written.
var Everything = Scopes{Tree("/")}

// AreEverything reports whether there is nothing to check.
func (all Scopes) AreEverything() bool {
	return slices.ContainsFunc(all, func(s Scope) bool { return s.IsTree() && slices.Equal(s.Root, Steps{"/"}) })
}

// Cover is Covers for any of them.
func (all Scopes) Cover(names Steps, tree bool) bool {
	return slices.ContainsFunc(all, func(s Scope) bool { return s.Covers(names, tree) })
}

// LeadThrough reports whether a path is in one of them, or could be a folder on the way to one that is.
func (all Scopes) LeadThrough(names Steps) bool {
	for _, s := range all {
		for i := range s.Rest {
			if (Scope{Root: s.Root, Rest: s.Rest[:i+1]}).Covers(names, false) {
				return true
			}
		}
	}
	return all.LieBelow(names)
}

// LieBelow reports whether a path is the root of one of them, or a folder above that.
func (all Scopes) LieBelow(names Steps) bool {
	return slices.ContainsFunc(all, func(s Scope) bool {
		return s.Root.StartWith(names) && (len(names) > 0 || len(s.Root) == 0 || s.Root[0] != "/")
	})
}

// Anchors returns the paths that are followed wherever they lead.
func (all Scopes) Anchors() Scopes {
	anchors := make(Scopes, len(all))
	for i, s := range all {
		anchors[i].Root = s.Anchor()
	}
	return anchors
}

// Allow reports whether the scopes cover a use of a path.
func (all Scopes) Allow(names Steps, how Use) bool {
	return all.Cover(names, how.Has(WholeTree)) || how.Has(OrParent) && all.LieBelow(names)
}
