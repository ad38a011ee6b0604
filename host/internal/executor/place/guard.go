package place

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/fields"
)

// A Guard gives out the places inside a fence. A nil one gives out any.
type Guard struct {
	// Fence has real paths for roots. They are found once, so that a root cannot move during the task.
	fence.Fence
	// Written has the roots as the task or the lock wrote them.
	Written fence.Scopes
	// Ways are the places at which a link would change what the roots, or the sources of hard links, stand for.
	Ways fence.Scopes
	// Dir is where relative paths start.
	Dir string
	// Temp is the task's first temporary folder, once it has one.
	Temp string
	// Self, if set, is the process that /proc/self stands for.
	Self string
}

// Fields is for a job that outlives the executor.
func (g *Guard) Fields(c *fields.Codec) {
	g.Fence.Fields(c)
	g.Written.Fields(c)
	g.Ways.Fields(c)
	fields.Text(c, &g.Dir)
}

// NewGuard finds the roots of a fence. dir is a real path.
func NewGuard(f *fence.Fence, dir string) *Guard {
	g := &Guard{Fence: *f, Written: f.Scopes(fence.Looking), Dir: dir}
	g.Look, g.Read, g.Write = g.pinAll(f.Look, fence.Looking), g.pinAll(f.Read, fence.Reading), g.pinAll(f.Write, fence.Writing)
	g.Shut, g.Known = nil, nil
	for _, s := range f.Shut {
		// Replacing a link on the way would replace the file.
		end, _ := follow(dir, s.Root.String(), func(link, text string) (string, bool) {
			g.Shut = append(g.Shut, fence.Tree(link))
			names := fence.StepsOf(text)
			for i := 1; i < len(names); i++ {
				if names[i] == ".." && names[i-1] != ".." { // so would replacing a folder that the way leaves again
					left, _ := followFolder(FolderOf(link), names[:i].String(), nil)
					g.Shut = append(g.Shut, fence.Scope{Root: fence.StepsOf(left)})
				}
			}
			return text, true
		})
		g.Shut = append(g.Shut, fence.Tree(cmp.Or(end, s.Root.String())))
	}
	for _, s := range f.Known {
		if root, err := follow(dir, s.Root.String(), nil); err == nil {
			g.Known = append(g.Known, s, fence.Scope{Root: fence.StepsOf(root), Rest: s.Rest})
		}
	}
	for _, source := range f.HardSources {
		g.pin(fence.Scopes{{Root: fence.StepsOf(source)}})
	}
	return g
}

// pinAll follows the names that a manifest has chosen only for reading, and only within their anchor.
func (g *Guard) pinAll(scopes fence.Scopes, how fence.Use) (pinned fence.Scopes) {
	for _, s := range scopes {
		if s.Chosen == 0 {
			pinned = append(pinned, g.pin(fence.Scopes{s})...)
			continue
		}
		anchors := g.pin(fence.Scopes{{Root: s.Anchor()}})
		if len(anchors) == 0 {
			continue
		}
		anchor := anchors[len(anchors)-1].Root
		asWritten := fence.Scope{Root: slices.Concat(anchor, s.Root[len(s.Anchor()):]), Rest: s.Rest}
		pinned, g.Ways = append(pinned, asWritten), append(g.Ways, asWritten)
		for _, followed := range g.pin(fence.Scopes{asWritten}) {
			if !how.Has(fence.Writing) && followed.Root.StartWith(anchor) {
				pinned = append(pinned, followed)
			}
		}
	}
	return pinned
}

// pin gives a root that is a link twice: the link, and where it leads. It adds to Ways.
func (g *Guard) pin(scopes fence.Scopes) (pinned fence.Scopes) {
	// A link that the task asks for may be the plugin's own, from an earlier run. It does not carry the grant to its source.
	notOwn := func(link, text string) (string, bool) {
		g.Ways = append(g.Ways, fence.Scope{Root: fence.StepsOf(link)})
		return text, !slices.Contains(g.Sources, text)
	}
	for _, s := range scopes {
		entry, err := followFolder(g.Dir, s.Root.String(), notOwn)
		if err != nil {
			continue
		}
		pinned = append(pinned, fence.Scope{Root: fence.StepsOf(entry), Rest: s.Rest})
		if end, err := follow("/", entry, notOwn); err == nil && end != entry {
			pinned = append(pinned, fence.Scope{Root: fence.StepsOf(end), Rest: s.Rest})
		}
	}
	g.Ways = append(g.Ways, pinned...)
	return pinned
}

// Admit adds a temporary folder.
func (g *Guard) Admit(folder string) {
	if g != nil {
		g.Temp = cmp.Or(g.Temp, folder)
		g.Write = append(g.Write, g.pin(fence.Scopes{fence.Tree(folder)})...)
	}
}

// Showing returns a guard that lets one more file be read.
func (g *Guard) Showing(name string) *Guard {
	wider := *g
	wider.Ways = slices.Clone(g.Ways)
	wider.Read = slices.Concat(g.Read, wider.pin(fence.Scopes{{Root: fence.StepsOf(name)}}))
	return &wider
}

// Find returns the place of a path, for the caller to close. The error is a *fence.Breach if it is outside
// the fence, whether or not it exists.
func (g *Guard) Find(name string, how fence.Use) (Place, error) {
	if g == nil || g.Scopes(how).AreEverything() {
		return Named(name), nil
	}
	if how.Has(fence.Looking) && how.Has(fence.OrParent) && g.Written.Anchors().LieBelow(fence.StepsOf(name)) {
		return Named(name), nil // the operator has named it, and it is only described
	}
	real, err := g.Check(name, how)
	if err != nil {
		return Place{}, err
	}
	return Hold(real)
}

// Check returns the real path of what Find would hold.
func (g *Guard) Check(name string, how fence.Use) (real string, err error) {
	if name == "" {
		return "", unix.ENOENT
	}
	if real, err = g.Resolve(name, how.Has(fence.Following)); err != nil {
		return "", err
	}
	if g.Allows(real, how) {
		return real, nil
	} else if breach := g.WhyShut(real, how); breach != nil {
		return real, breach
	}
	if real == path.Join(g.Dir, name) || real == path.Clean(name) {
		return real, fence.Outside(real, how)
	}
	return real, leadsOutside(real, how)
}

func leadsOutside(real string, how fence.Use) error {
	breach := fence.Outside(real, how)
	breach.Reason = fmt.Sprintf("a link leads to %q, and %s", real, breach.Reason)
	return breach
}

// Resolve returns a real path, but for its last name unless that is followed.
func (g *Guard) Resolve(name string, isFollowed bool) (string, error) {
	asSelf := func(link, text string) (string, bool) {
		if g.Self != "" && (link == "/proc/self" || link == "/proc/thread-self") {
			text = g.Self
		}
		return text, true
	}
	if isFollowed {
		return follow(g.Dir, name, asSelf)
	}
	return followFolder(g.Dir, name, asSelf)
}

// Allows decides on a real path.
func (g *Guard) Allows(real string, how fence.Use) bool {
	return g.WhyShut(real, how) == nil && g.Scopes(how).Allow(fence.StepsOf(real), how)
}

// WhyShut returns what no grant lifts.
func (g *Guard) WhyShut(real string, how fence.Use) *fence.Breach {
	switch names := fence.StepsOf(real); {
	case how.Has(fence.Writing) && strings.Contains(real, "wasible-executor"):
		return fence.IsExecutors // what is there runs unconfined
	case !how.Has(fence.Looking) && (g.Shut.Cover(names, false) || how.Has(fence.WholeTree) && g.Shut.LieBelow(names)):
		return fence.IsShut
	}
	return nil
}

// Visible keeps those of a folder's names that a wildcard may match. A match that comes back
// into the fence by a link would still show the names on its way.
func (g *Guard) Visible(folder string, names []string) []string {
	if g == nil {
		return names
	}
	real, err := g.Resolve(folder, true)
	scopes := g.Scopes(fence.Looking)
	return slices.DeleteFunc(names, func(name string) bool {
		return err != nil || !scopes.LeadThrough(fence.StepsOf(real+"/"+name))
	})
}

// CheckRefill decides on new content for a file that keeps some of its mode. Its powers would pass to that content.
func (g *Guard) CheckRefill(p Place, keptMode int) error {
	if g == nil || !p.isHeld || g.MayRefillAnything() {
		return nil
	}
	if keptMode&(unix.S_ISUID|unix.S_ISGID) != 0 || p.Extended()[Capabilities] != nil {
		return fence.HasPowers
	}
	return nil
}
