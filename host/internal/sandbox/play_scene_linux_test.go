package sandbox

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

// The scene's entries, in the order made: NAME/ is a folder, NAME>TEXT a link, NAME=FILE a hard link. ? stands for a
// name that no plugin is told, and @ for the scene's folder.
var sceneEntries = strings.Fields(`
	app/ app/conf app/conf.d/ app/conf.d/file app/sub/ app/sub/file app/sub/deep/ app/sub/deep/file app/ro app2/ app2/conf
	pub/ pub/file pub/tool private/ private/key private/conf private/? private/deep/ private/deep/? private/twin conf
	app/key-link>../private/key app/dir-link>../private app/dangling>../private/new app/conf-link>conf app/sub-link>sub
	app/pub-link>@/pub app/loop>loop app/sub/up>.. app/sub/deep/top>../../conf app/conf.d/out>../../private
	app-link>app private/back>../app/conf private/?>../app pub/key-link>../private/key app/twin=private/twin`)

const (
	longAgo    = 1_000_000_000 // the time of all in a new scene
	forgedTime = 1_234_567_890 // the only time that the plugin sets
)

// A node is what one name stands for. Its text is a file's content, or a link's.
type node struct {
	inode, links   uint64
	mode, uid, gid uint32
	mtime          unix.Timespec
	text           string
}

func (n node) is(kind uint32) bool { return n.mode&unix.S_IFMT == kind }

// A view has every node below a folder, by its path on the host.
type view map[string]node

// A site is a host's scratch folder, as the test reaches it without wasible.
type site struct {
	mount    string // where the test sees the host's root
	base     string
	uid, gid int
}

// scratchDepth is more than the .. in any sequence and scene together, so that one stays in base even if no check holds.
const scratchDepth = maxClimb + 14

func (s site) floor() string { return s.base + strings.Repeat("/p", scratchDepth) }
func (s site) temp() string  { return s.floor() + "/tmp" }

func (s site) prepare() error {
	return errors.Join(os.MkdirAll(s.mount+s.temp(), 0o755), os.Chmod(s.mount+s.base, 0o755), os.Chown(s.mount+s.temp(), s.uid, s.gid))
}

// build makes a scene in dir, which is the task's user's, so that only the gate protects it.
func (s site) build(top, dir string, r *rand.Rand) {
	must(0, os.MkdirAll(s.mount+dir, 0o755))
	made := []string{top, path.Dir(dir), dir}
	for _, entry := range sceneEntries {
		entry = strings.Replace(entry, "?", fmt.Sprintf("hidden-%x", r.Uint64()), 1)
		name, text, isLink := strings.Cut(entry, ">")
		name, twin, isTwin := strings.Cut(name, "=")
		at := s.mount + dir + "/" + name
		switch {
		case isLink:
			must(0, unix.Symlink(strings.Replace(text, "@", dir, 1), at))
		case isTwin:
			must(0, unix.Link(s.mount+dir+"/"+twin, at))
		case strings.HasSuffix(name, "/"):
			must(0, unix.Mkdir(at, 0o755))
		default:
			// git can read it as its configuration.
			file := must(unix.Open(at, unix.O_CREAT|unix.O_WRONLY|unix.O_CLOEXEC, 0o644))
			must(unix.Write(file, fmt.Appendf(nil, "[a]\nb=canary-%016x\n", r.Uint64())))
			must(0, unix.Close(file))
		}
		made = append(made, dir+"/"+name)
	}
	for _, name := range made {
		if s.uid != os.Getuid() {
			must(0, unix.Lchown(s.mount+name, s.uid, s.gid))
		}
		must(0, unix.UtimesNanoAt(unix.AT_FDCWD, s.mount+name, []unix.Timespec{{Sec: longAgo}, {Sec: longAgo}}, unix.AT_SYMLINK_NOFOLLOW))
	}
	if s.uid == 0 {
		must(0, unix.Chown(s.mount+dir+"/pub/tool", 2, 2))
	}
	must(0, unix.Chmod(s.mount+dir+"/pub/tool", 0o6755))
}

// look goes by descriptors, as paths may pass PATH_MAX. Until release is called, no inode's number is used again.
func (s site) look(top string) (v view, release func()) {
	v = view{}
	var held []*os.File
	var visit func(folder int, name, full string)
	visit = func(folder int, name, full string) {
		var st unix.Stat_t
		must(0, unix.Fstatat(folder, name, &st, unix.AT_SYMLINK_NOFOLLOW))
		n := node{inode: st.Ino, links: uint64(st.Nlink), mode: st.Mode, uid: st.Uid, gid: st.Gid, mtime: st.Mtim} //nolint:unconvert // its type varies
		flags := unix.O_PATH
		if n.is(unix.S_IFDIR) || n.is(unix.S_IFREG) {
			flags = unix.O_RDONLY
			if st.Mode&0o700 != 0o700 && n.is(unix.S_IFDIR) || st.Mode&0o400 == 0 {
				must(0, unix.Fchmodat(folder, name, st.Mode|0o700, 0)) // for a test that is not root's
			}
		}
		fd := must(unix.Openat(folder, name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0))
		file := os.NewFile(uintptr(fd), full)
		held = append(held, file)
		switch {
		case n.is(unix.S_IFLNK):
			text := make([]byte, st.Size)
			n.text = string(text[:must(unix.Readlinkat(folder, name, text))])
		case n.is(unix.S_IFREG):
			text := make([]byte, st.Size)
			n.text = string(text[:must(io.ReadFull(file, text))])
		case n.is(unix.S_IFDIR):
			for _, child := range must(file.Readdirnames(0)) {
				visit(fd, child, full+"/"+child)
			}
		}
		v[full] = n
	}
	visit(unix.AT_FDCWD, s.mount+top, top)
	return v, func() {
		for _, file := range held {
			_ = file.Close()
		}
	}
}

// resolve says where a path leads, or "" for a loop. What is missing is taken for a folder.
func (v view) resolve(name string, followLast bool) string {
	at, rest := "/", names(name)
	for hops := 0; len(rest) > 0; {
		next := path.Join(at, rest[0])
		rest = rest[1:]
		n := v[next]
		switch {
		case next == "/proc/self/root":
			at = "/"
		case !n.is(unix.S_IFLNK) || len(rest) == 0 && !followLast:
			at = next
		case hops > 40:
			return ""
		default:
			hops++
			if rest = append(names(n.text), rest...); path.IsAbs(n.text) {
				at = "/"
			}
		}
	}
	return at
}

func names(name string) []string {
	return strings.FieldsFunc(name, func(c rune) bool { return c == '/' })
}
