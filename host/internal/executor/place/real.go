package place

import (
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

// Real follows the links in a path that need not exist, from a folder that has none. Nothing
// rests on its being right: Hold fails where it has missed a link.
func Real(from, rest string) (string, error) { return follow(from, rest, nil) }

// A rereading may give a link another text, or have it left as it is.
type rereading func(link, text string) (leadsTo string, isFollowed bool)

// A view gives the text of the link at a real path, or "" where there is none.
type view func(real string) (string, error)

func asItIs(real string) (string, error) {
	if st, _ := Named(real).Stat(false); !Is(st, unix.S_IFLNK) {
		return "", nil
	}
	return Named(real).Readlink()
}

func follow(from, rest string, reread rereading) (string, error) {
	return view(asItIs).follow(from, rest, reread)
}

func (v view) follow(from, rest string, reread rereading) (string, error) {
	const maxLinks = 40
	if len(rest) >= unix.PathMax {
		return "", unix.ENAMETOOLONG
	}
	if path.IsAbs(rest) {
		from = "/"
	}
	for links := 0; rest != ""; {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		next := path.Join(from, part)
		if len(next) >= unix.PathMax {
			return "", unix.ENAMETOOLONG
		}
		to, err := v(next)
		if err != nil {
			return "", err
		} else if to == "" {
			from = next
			continue
		}
		if links++; links > maxLinks {
			return "", unix.ELOOP
		}
		isFollowed := true
		if reread != nil {
			to, isFollowed = reread(next, to)
		}
		if !isFollowed {
			from = next
		} else if rest = to + "/" + rest; path.IsAbs(to) {
			from = "/"
		}
	}
	return from, nil
}

// followFolder is follow for all but the last name.
func followFolder(from, rest string, reread rereading) (string, error) {
	folder, name := path.Split(rest)
	if name == "" || name == "." || name == ".." {
		return follow(from, rest, reread)
	}
	folder, err := follow(from, folder, reread)
	return path.Join(folder, name), err
}
