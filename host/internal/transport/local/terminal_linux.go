package local

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

func openTerminal() (ours, theirs stdio, err error) {
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return ours, theirs, err
	}
	master := os.NewFile(uintptr(fd), "/dev/ptmx")
	ours = stdio{master, master}
	if err := unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0); err != nil {
		return ours, theirs, err
	}
	n, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	if err != nil {
		return ours, theirs, err
	}
	slave, err := os.OpenFile("/dev/pts/"+strconv.Itoa(n), os.O_RDWR|unix.O_NOCTTY, 0)
	return ours, stdio{slave, slave, slave}, err
}
