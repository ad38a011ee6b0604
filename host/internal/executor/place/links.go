package place

import (
	"path"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/fence"
)

// A guard is not misled by links, but other programs and later tasks follow them. So no link is
// made or moved in a way that leads out of the fence.

var (
	errFixed     = &fence.Breach{Reason: "a grant is fixed to that path, or may be, so it can be a link only if the task names both it and its src"}
	errWinding   = &fence.Breach{Reason: `a link can have ".." only at its start`}
	errMovedLink = &fence.Breach{Reason: "a link cannot be renamed, since it might then lead elsewhere", Grant: fence.NoLinks.Grant}
)

// CheckLink decides on a symbolic link at a place that Find has given.
func (g *Guard) CheckLink(at Place, text string) error {
	switch {
	case g == nil || !at.isHeld || slices.Contains(g.Sources, text) && g.isRoot(at.Path):
		return nil
	case !g.Links && !slices.Contains(g.Sources, text):
		return fence.NoLinks
	case g.isOnTheWay(at.Path):
		return errFixed
	case slices.Contains(g.Sources, text) && path.IsAbs(text):
		return nil
	}
	if err := g.checkLead(at.Path, text); err != nil {
		return err
	}
	return g.checkDetoursByLink(at.Path, text)
}

// isRoot reports whether the task names a path itself. One that only the lock names would be followed in tasks without that src.
func (g *Guard) isRoot(real string) bool {
	return slices.ContainsFunc(g.Written, func(s fence.Scope) bool {
		entry, err := followFolder(g.Dir, s.Root.String(), nil)
		return err == nil && entry == real && !s.IsFixed
	})
}

// isOnTheWay reports whether a link there would carry a part of the grant, in later tasks too, to where it leads.
func (g *Guard) isOnTheWay(real string) bool {
	return g.Ways.LieBelow(fence.StepsOf(real)) || g.Known.Cover(fence.StepsOf(real), false)
}

func (g *Guard) checkLead(link, text string) error {
	// After a name, ".." would lead elsewhere once that name is a link.
	if _, isPlain := climb(text); !isPlain {
		return errWinding
	}
	real, err := Real(FolderOf(link), text)
	if err != nil {
		return err
	}
	return g.checkEnd(real)
}

func (g *Guard) checkEnd(real string) error {
	st, _ := Named(real).Stat(false)
	if how := fence.WholeTree.If(Is(st, unix.S_IFDIR)); g.WhyShut(real, how) != nil {
		return g.WhyShut(real, how)
	} else if !g.Allows(real, how) {
		return leadsOutside(real, how)
	}
	return nil
}

// climb counts the ".." at the start of a link's text, and reports whether it has no others.
func climb(text string) (levels int, isPlain bool) {
	names := fence.StepsOf(text)
	for levels < len(names) && names[levels] == ".." {
		levels++
	}
	return levels, !slices.Contains(names[levels:], "..")
}

// FindLinked returns the file that a hard link is to name. Whoever has a name for a file can change it.
func (g *Guard) FindLinked(name string) (Place, error) {
	switch {
	case g == nil || g.Write.AreEverything() || slices.Contains(g.HardSources, name):
		return Named(name), nil
	case !g.Links:
		return Place{}, fence.NoLinks
	}
	file, err := g.Find(name, fence.Writing)
	if err != nil {
		return file, err
	}
	if st, err := file.Stat(false); err == nil && !Is(st, unix.S_IFREG) {
		file.Close()
		return Place{}, &fence.Breach{Reason: "a hard link is only for a regular file"}
	}
	return file, nil
}

// CheckMove decides on a rename between places that Find has given.
func (g *Guard) CheckMove(from, to Place) error {
	if g == nil || !from.isHeld {
		return nil
	}
	switch st, _ := from.Stat(false); {
	case Is(st, unix.S_IFLNK):
		text, err := from.Readlink()
		if err != nil {
			return err
		} else if !g.Links && !slices.Contains(g.Sources, text) {
			return errMovedLink
		}
		return g.CheckLink(to, text)
	case Is(st, unix.S_IFDIR):
		for _, real := range []string{from.Path, to.Path} {
			if breach := g.WhyShut(real, fence.Writing|fence.WholeTree); breach != nil {
				return breach
			} else if !g.Allows(real, fence.Writing|fence.WholeTree) {
				return fence.Outside(real, fence.Writing|fence.WholeTree)
			}
		}
		var reachesOut bool
		if err := g.checkMovedLinks(from, to.Path, 0, &reachesOut); err != nil || !reachesOut {
			return err
		}
		return g.checkDetoursByMove(from.Path, to.Path)
	}
	return nil
}

// checkMovedLinks looks at the links in a folder that lies some levels below the one that moves.
// It notes whether any of them leaves the one that moves.
func (g *Guard) checkMovedLinks(from Place, to string, depth int, reachesOut *bool) error {
	folder, err := from.Enter(false)
	if err != nil {
		return err
	}
	defer folder.Close()
	for _, name := range folder.Names {
		switch st, _ := folder.At(name).Stat(false); {
		case Is(st, unix.S_IFDIR):
			err = g.checkMovedLinks(folder.At(name), to+"/"+name, depth+1, reachesOut)
		case Is(st, unix.S_IFLNK) && g.isOnTheWay(to+"/"+name):
			err = errFixed
		case Is(st, unix.S_IFLNK):
			var text string
			text, err = folder.At(name).Readlink()
			if levels, isPlain := climb(text); err == nil && (path.IsAbs(text) || !isPlain || levels > depth) {
				*reachesOut, err = true, g.checkLead(to+"/"+name, text)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
