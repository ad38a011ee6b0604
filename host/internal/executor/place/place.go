// Package place finds files, and acts on them in ways that no link can lead astray.
//
//   - place.go, system_*.go: a Place, and the system's calls on one.
//   - real.go: where a path leads.
//   - guard.go, links.go, detours.go: a Guard, which gives out only the places inside a fence.
package place

import (
	"errors"
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

// A Place is where a file is, or may come to be. One that is held is a name in an open folder, and is
// never followed if it is a link. So whatever happens to the path meanwhile, it stays where it was checked.
type Place struct {
	// Path is for messages and other programs. That of a held place has no links in it.
	Path string

	folder int
	name   string
	isHeld bool
	owns   bool // its folder
}

// Named is wherever a path leads when it is used.
func Named(path string) Place { return Place{Path: path, folder: unix.AT_FDCWD, name: path} }

// Hold opens the folder of an absolute path, and fails if the way there has a link. The caller closes it.
func Hold(real string) (Place, error) {
	above, name := path.Split(real)
	folder, err := openAt(unix.AT_FDCWD, "/", searchOnly, 0)
	for step := range strings.FieldsFuncSeq(above, func(r rune) bool { return r == '/' }) {
		if err != nil {
			break
		}
		parent := folder
		folder, err = openAt(parent, step, searchOnly|unix.O_NOFOLLOW, 0)
		_ = unix.Close(parent)
	}
	if name == "" {
		name = "."
	}
	return Place{Path: real, folder: folder, name: name, isHeld: true, owns: err == nil}, err
}

// Close lets go of the folder.
func (p Place) Close() {
	if p.owns {
		_ = unix.Close(p.folder)
	}
}

// IsHeld reports whether the place came from Hold.
func (p Place) IsHeld() bool { return p.isHeld }

// FolderOf ends in a slash.
func FolderOf(name string) string {
	if folder, _ := path.Split(name); folder != "" {
		return folder
	}
	return "./"
}

// Beside is another name in the same folder. It lasts as long as p.
func (p Place) Beside(name string) Place {
	return Place{Path: FolderOf(p.Path) + name, folder: p.folder, name: FolderOf(p.name) + name, isHeld: p.isHeld}
}

// Base is the last name.
func (p Place) Base() string { return path.Base(p.name) }

// again repeats a call that a signal has cut short. Network and FUSE file systems let the runtime's own through.
func again(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func openAt(folder int, name string, flags int, mode uint32) (fd int, err error) {
	err = again(func() error {
		fd, err = unix.Openat(folder, name, flags|unix.O_CLOEXEC, mode)
		return err
	})
	return fd, err
}

func (p Place) following(follow bool) int {
	if follow && !p.isHeld {
		return 0
	}
	return unix.AT_SYMLINK_NOFOLLOW
}

// Descriptor opens the file.
func (p Place) Descriptor(flags int, mode uint32) (int, error) {
	if p.isHeld {
		flags |= unix.O_NOFOLLOW
	}
	return openAt(p.folder, p.name, flags|unix.O_NOCTTY, mode)
}

// Open is Descriptor as a file.
func (p Place) Open(flags int, mode uint32) (*os.File, error) {
	fd, err := p.Descriptor(flags, mode)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), p.Path), nil
}

// Create makes a private file. A folder's default ACL gives no one more than its mode does.
func (p Place) Create() (*os.File, error) {
	return p.Open(unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, 0o600)
}

// Stat gives nil with its error.
func (p Place) Stat(follow bool) (*unix.Stat_t, error) {
	var st unix.Stat_t
	if err := again(func() error { return unix.Fstatat(p.folder, p.name, &st, p.following(follow)) }); err != nil {
		return nil, err
	}
	return &st, nil
}

// Is reports whether a file is there, and of a type such as unix.S_IFDIR.
func Is(st *unix.Stat_t, kind int) bool { return st != nil && int(st.Mode)&unix.S_IFMT == kind }

// Access asks for the task's user's rights.
func (p Place) Access(mode uint32) error { return unix.Faccessat(p.folder, p.name, mode, 0) }

// Readlink gives a link's text.
func (p Place) Readlink() (string, error) {
	buffer := make([]byte, unix.PathMax)
	n, err := unix.Readlinkat(p.folder, p.name, buffer)
	return string(buffer[:max(n, 0)]), err
}

// Chown leaves what is -1.
func (p Place) Chown(uid, gid int, follow bool) error {
	return unix.Fchownat(p.folder, p.name, uid, gid, p.following(follow))
}

// Chmod is not for links.
func (p Place) Chmod(mode uint32) error {
	if p.isHeld {
		return p.chmodItself(mode)
	}
	return unix.Fchmodat(p.folder, p.name, mode, 0)
}

// ChmodFolder is Chmod for a mode that only a folder may have. For anything else it returns the refusal.
func (p Place) ChmodFolder(mode uint32, refusal error) error {
	folder, err := p.Open(unix.O_RDONLY|unix.O_DIRECTORY, 0)
	if errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) {
		return refusal
	} else if err != nil {
		return err
	}
	defer folder.Close()
	return unix.Fchmod(int(folder.Fd()), mode)
}

// SetTimes takes the times of access and of change.
func (p Place) SetTimes(times []unix.Timespec, follow bool) error {
	return unix.UtimesNanoAt(p.folder, p.name, times, p.following(follow))
}

// Mkdir makes one folder.
func (p Place) Mkdir(mode uint32) error { return unix.Mkdirat(p.folder, p.name, mode) }

// Symlink makes p a link.
func (p Place) Symlink(text string) error { return unix.Symlinkat(text, p.folder, p.name) }

// Link makes p another name of a file.
func (p Place) Link(file Place) error {
	return unix.Linkat(file.folder, file.name, p.folder, p.name, 0)
}

// Rename moves the file from p.
func (p Place) Rename(to Place) error { return unix.Renameat(p.folder, p.name, to.folder, to.name) }

// Unlink removes what is no folder.
func (p Place) Unlink() error { return unix.Unlinkat(p.folder, p.name, 0) }

// Rmdir removes an empty folder.
func (p Place) Rmdir() error { return unix.Unlinkat(p.folder, p.name, unix.AT_REMOVEDIR) }

// Remove is Unlink or Rmdir, whichever applies.
func (p Place) Remove() error {
	err := p.Unlink()
	if st, _ := p.Stat(false); err != nil && Is(st, unix.S_IFDIR) {
		return p.Rmdir()
	}
	return err
}

// RemoveAll removes as much as it can, and follows no link. It returns the first failure.
func (p Place) RemoveAll() error {
	err := p.Remove()
	if err == nil || errors.Is(err, unix.ENOENT) {
		return nil
	}
	if st, _ := p.Stat(false); !Is(st, unix.S_IFDIR) {
		return err
	}
	folder, err := p.Enter(false)
	if err != nil {
		return err
	}
	defer folder.Close()
	for _, name := range folder.Names {
		if failure := folder.At(name).RemoveAll(); err == nil {
			err = failure
		}
	}
	if err != nil {
		return err
	}
	return p.Rmdir()
}

// A Folder is open, and has been read.
type Folder struct {
	Names []string
	File  *os.File
	place Place
}

// Enter opens the folder at p. The caller closes it.
func (p Place) Enter(follow bool) (*Folder, error) {
	flags := unix.O_RDONLY | unix.O_DIRECTORY
	if !follow {
		flags |= unix.O_NOFOLLOW
	}
	file, err := p.Open(flags, 0)
	if err != nil {
		return nil, err
	}
	f := &Folder{File: file, place: Place{Path: strings.TrimSuffix(p.Path, "/"), folder: int(file.Fd()), isHeld: p.isHeld}}
	if f.Names, err = file.Readdirnames(0); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// At is a place that lasts as long as the folder is open.
func (f *Folder) At(name string) Place {
	p := f.place
	p.Path, p.name = p.Path+"/"+name, name
	return p
}

// Close closes it.
func (f *Folder) Close() { _ = f.File.Close() }

// Extended returns a file's extended attributes, as far as they can be read.
func (p Place) Extended() map[string][]byte {
	list := func(buffer []byte) (int, error) { return unix.Listxattr(p.Path, buffer) }
	get := func(name string, buffer []byte) (int, error) { return unix.Getxattr(p.Path, name, buffer) }
	if p.isHeld {
		fd, err := p.Descriptor(unix.O_RDONLY|unix.O_NONBLOCK, 0)
		if err != nil {
			return nil
		}
		defer func() { _ = unix.Close(fd) }()
		list = func(buffer []byte) (int, error) { return unix.Flistxattr(fd, buffer) }
		get = func(name string, buffer []byte) (int, error) { return unix.Fgetxattr(fd, name, buffer) }
	}
	all := map[string][]byte{}
	for name := range strings.FieldsFuncSeq(string(sized(list)), func(r rune) bool { return r == 0 }) {
		if content := sized(func(buffer []byte) (int, error) { return get(name, buffer) }); content != nil {
			all[name] = content
		}
	}
	return all
}

// Capabilities is the extended attribute that gives a program some.
const Capabilities = "security.capability"

// sized makes a call that first tells how much room it needs. It gives nil for a failure.
func sized(call func(buffer []byte) (int, error)) []byte {
	size, err := call(nil)
	if err != nil {
		return nil
	}
	buffer := make([]byte, size+256)
	if size, err = call(buffer); err != nil {
		return nil
	}
	return buffer[:size]
}
