package place

import (
	"io/fs"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/fence"
)

// A new link to a folder redirects the links that pass through its name. If the folder holds a link out of
// the fence, they may end there, though each was harmless when it was made.

func (g *Guard) checkDetoursByLink(link, text string) error {
	if st, _ := Named(resolved(FolderOf(link), text)).Stat(false); !Is(st, unix.S_IFDIR) {
		return nil
	}
	return g.checkDetours(func(real string) string { return real }, func(real string) (string, error) {
		if real == link {
			return text, nil
		}
		return asItIs(real)
	})
}

func (g *Guard) checkDetoursByMove(from, to string) error {
	return g.checkDetours(func(real string) string { return rebase(real, from, to) }, func(real string) (string, error) {
		if rebase(real, from, to) != real {
			return "", nil
		}
		return asItIs(rebase(real, to, from))
	})
}

// checkDetours compares where each link that the plugin could have made leads, now and after a change.
func (g *Guard) checkDetours(moved func(real string) string, after view) error {
	if g.Read.AreEverything() && len(g.Shut) == 0 {
		return nil
	}
	visit := func(real string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil:
		case entry.IsDir() && !g.Write.LeadThrough(fence.StepsOf(real)):
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			if end, _ := after.follow("/", moved(real), nil); end != "" && end != resolved("/", real) {
				return g.checkEnd(end)
			}
		}
		return nil
	}
	for _, s := range g.Write {
		if err := filepath.WalkDir(s.Root.String(), visit); err != nil {
			return err
		}
	}
	return nil
}

// resolved is "" for a path that leads nowhere.
func resolved(from, rest string) string {
	real, _ := Real(from, rest)
	return real
}

func rebase(real, from, to string) string {
	if real == from || strings.HasPrefix(real, from+"/") {
		return to + real[len(from):]
	}
	return real
}
