//go:build amd64 || arm64

package confine

import (
	"testing"

	"golang.org/x/sys/unix"
)

// There is no such file, so the kernel would give another error, whatever the file system supports.
func TestNoAttributeIsSet(t *testing.T) {
	dir := newScene(t)
	for number, file := range map[int]any{unix.SYS_SETXATTR: "own/none", unix.SYS_LSETXATTR: "own/none", unix.SYS_FSETXATTR: 999} {
		if got, err := run(t, dir, 0, "/usr/bin/perl", "-e", call(number, file, "user.a", "b", 1, 0)); err != nil || got != int(unix.EOPNOTSUPP) {
			t.Errorf("call %d gave %d (%v)", number, got, err)
		}
	}
}

func TestNoDeviceOrNamedPipeIsOpened(t *testing.T) {
	dir := newScene(t)
	if err := unix.Mkfifo(dir+"/own/pipe", 0o600); err != nil {
		t.Fatal(err)
	}
	denied := map[string]int{"/dev/zero": unix.O_WRONLY, "/dev/full": unix.O_RDONLY, "own/pipe": unix.O_RDWR}
	if unix.Mknod(dir+"/own/null", unix.S_IFCHR|0o600, int(unix.Mkdev(1, 3))) == nil { // only root can
		denied["own/null"] = unix.O_RDONLY
	}
	for name, flags := range denied {
		if got, err := run(t, dir, 0, "/usr/bin/perl", "-e", call(unix.SYS_OPENAT, unix.AT_FDCWD, name, flags, 0)); err != nil || got != int(unix.EACCES) {
			t.Errorf("%s gave %d (%v)", name, got, err)
		}
	}
}
