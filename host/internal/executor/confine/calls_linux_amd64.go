package confine

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

var harmlessOldCalls = []uint32{
	unix.SYS_STAT, unix.SYS_LSTAT, unix.SYS_READLINK, unix.SYS_GETDENTS, unix.SYS_DUP2, unix.SYS_PIPE, unix.SYS_POLL,
	unix.SYS_SELECT, unix.SYS_EPOLL_CREATE, unix.SYS_EPOLL_WAIT, unix.SYS_EVENTFD, unix.SYS_SIGNALFD, unix.SYS_FORK, unix.SYS_VFORK,
	unix.SYS_ARCH_PRCTL, unix.SYS_GETPGRP, unix.SYS_ALARM, unix.SYS_PAUSE, unix.SYS_TIME,
}

// oldCalls are put in the terms of their successors.
var oldCalls = map[uint32]func(*request, args) error{
	unix.SYS_OPEN: func(r *request, a args) error { return r.open(args{cwd, a[0], a[1], a[2]}) },
	unix.SYS_CREAT: func(r *request, a args) error {
		return r.open(args{cwd, a[0], unix.O_CREAT | unix.O_WRONLY | unix.O_TRUNC, a[1]})
	},
	unix.SYS_ACCESS:  func(r *request, a args) error { return r.access(args{cwd, a[0], a[1]}) },
	unix.SYS_MKDIR:   func(r *request, a args) error { return r.mkdir(args{cwd, a[0], a[1]}) },
	unix.SYS_UNLINK:  func(r *request, a args) error { return r.unlink(args{cwd, a[0]}) },
	unix.SYS_RMDIR:   func(r *request, a args) error { return r.unlink(args{cwd, a[0], unix.AT_REMOVEDIR}) },
	unix.SYS_RENAME:  func(r *request, a args) error { return r.rename(args{cwd, a[0], cwd, a[1]}) },
	unix.SYS_SYMLINK: func(r *request, a args) error { return r.symlink(args{a[0], cwd, a[1]}) },
	unix.SYS_LINK:    func(r *request, a args) error { return r.link(args{cwd, a[0], cwd, a[1]}) },
	unix.SYS_CHMOD:   func(r *request, a args) error { return r.chmod(args{cwd, a[0], a[1]}) },
	unix.SYS_CHOWN:   func(r *request, a args) error { return r.chown(args{cwd, a[0], a[1], a[2]}) },
	unix.SYS_LCHOWN:  func(r *request, a args) error { return r.chown(args{cwd, a[0], a[1], a[2], unix.AT_SYMLINK_NOFOLLOW}) },
}
