package place

import "golang.org/x/sys/unix"

const searchOnly = unix.O_RDONLY | unix.O_DIRECTORY

func (p Place) chmodItself(mode uint32) error {
	return unix.Fchmodat(p.folder, p.name, mode, unix.AT_SYMLINK_NOFOLLOW)
}
