package place

import (
	"errors"
	"strconv"

	"golang.org/x/sys/unix"
)

const searchOnly = unix.O_PATH | unix.O_DIRECTORY

// chmodItself goes by a descriptor, since before Linux 6.6 chmod always follows a link.
func (p Place) chmodItself(mode uint32) error {
	fd, err := p.Descriptor(unix.O_PATH, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	var st unix.Stat_t
	if err := unix.Fstat(fd, &st); err != nil || Is(&st, unix.S_IFLNK) {
		return errors.Join(err, unix.ELOOP)
	}
	if err := unix.Chmod("/proc/self/fd/"+strconv.Itoa(fd), mode); !errors.Is(err, unix.ENOENT) {
		return err
	}
	// A chroot may have no /proc.
	file, err := p.Open(unix.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	return unix.Fchmod(int(file.Fd()), mode)
}

// RenameWith is Rename with the flags of renameat2(2).
func (p Place) RenameWith(to Place, flags uint) error {
	return unix.Renameat2(p.folder, p.name, to.folder, to.name, flags)
}
