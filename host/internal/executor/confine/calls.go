//go:build linux && (amd64 || arm64)

package confine

import "golang.org/x/sys/unix"

// harmlessCalls act only on the process itself and on what it has open, or describe something. Landlock has execve.
var harmlessCalls = []uint32{
	// descriptors
	unix.SYS_READ, unix.SYS_WRITE, unix.SYS_READV, unix.SYS_WRITEV, unix.SYS_PREAD64, unix.SYS_PWRITE64, unix.SYS_PREADV,
	unix.SYS_PWRITEV, unix.SYS_PREADV2, unix.SYS_PWRITEV2, unix.SYS_LSEEK, unix.SYS_CLOSE, unix.SYS_CLOSE_RANGE, unix.SYS_DUP,
	unix.SYS_DUP3, unix.SYS_PIPE2, unix.SYS_SENDFILE, unix.SYS_SPLICE, unix.SYS_TEE, unix.SYS_COPY_FILE_RANGE, unix.SYS_FSYNC,
	unix.SYS_FDATASYNC, unix.SYS_SYNC_FILE_RANGE, unix.SYS_FTRUNCATE, unix.SYS_FALLOCATE, unix.SYS_FADVISE64, unix.SYS_READAHEAD,
	unix.SYS_FLOCK, unix.SYS_GETDENTS64, unix.SYS_PPOLL, unix.SYS_PSELECT6, unix.SYS_EPOLL_CREATE1, unix.SYS_EPOLL_CTL,
	unix.SYS_EPOLL_PWAIT, unix.SYS_EPOLL_PWAIT2, unix.SYS_EVENTFD2, unix.SYS_SIGNALFD4, unix.SYS_TIMERFD_CREATE,
	unix.SYS_TIMERFD_SETTIME, unix.SYS_TIMERFD_GETTIME, unix.SYS_MEMFD_CREATE,
	// sockets, which the broker has let it open
	unix.SYS_BIND, unix.SYS_GETSOCKNAME, unix.SYS_GETPEERNAME, unix.SYS_GETSOCKOPT, unix.SYS_SETSOCKOPT, unix.SYS_SENDTO,
	unix.SYS_SENDMSG, unix.SYS_SENDMMSG, unix.SYS_RECVFROM, unix.SYS_RECVMSG, unix.SYS_RECVMMSG, unix.SYS_SHUTDOWN,
	// descriptions of files
	unix.SYS_FSTAT, unix.SYS_NEWFSTATAT, unix.SYS_STATX, unix.SYS_STATFS, unix.SYS_FSTATFS, unix.SYS_READLINKAT, unix.SYS_GETXATTR,
	unix.SYS_LGETXATTR, unix.SYS_FGETXATTR, unix.SYS_LISTXATTR, unix.SYS_LLISTXATTR, unix.SYS_FLISTXATTR, unix.SYS_GETCWD,
	unix.SYS_CHDIR, unix.SYS_FCHDIR, unix.SYS_UMASK,
	// memory
	unix.SYS_BRK, unix.SYS_MMAP, unix.SYS_MUNMAP, unix.SYS_MREMAP, unix.SYS_MPROTECT, unix.SYS_MADVISE, unix.SYS_MSYNC,
	unix.SYS_MINCORE, unix.SYS_MLOCK, unix.SYS_MUNLOCK, unix.SYS_MEMBARRIER, unix.SYS_GET_MEMPOLICY,
	// processes and threads; not setsid, since its session is how they are known
	unix.SYS_EXECVE, unix.SYS_EXECVEAT, unix.SYS_EXIT, unix.SYS_EXIT_GROUP, unix.SYS_WAIT4, unix.SYS_WAITID, unix.SYS_FUTEX,
	unix.SYS_SET_TID_ADDRESS, unix.SYS_SET_ROBUST_LIST, unix.SYS_RSEQ, unix.SYS_SCHED_YIELD, unix.SYS_SCHED_GETAFFINITY,
	unix.SYS_SCHED_GETPARAM, unix.SYS_SCHED_GETSCHEDULER, unix.SYS_SCHED_GET_PRIORITY_MAX, unix.SYS_SCHED_GET_PRIORITY_MIN,
	unix.SYS_GETCPU, unix.SYS_GETPRIORITY, unix.SYS_GETPID, unix.SYS_GETPPID, unix.SYS_GETTID, unix.SYS_GETPGID, unix.SYS_SETPGID,
	unix.SYS_GETSID, unix.SYS_GETRLIMIT, unix.SYS_SETRLIMIT, unix.SYS_GETRUSAGE, unix.SYS_TIMES, unix.SYS_PRCTL,
	unix.SYS_RESTART_SYSCALL,
	// users, which it cannot change without capabilities
	unix.SYS_GETUID, unix.SYS_GETEUID, unix.SYS_GETGID, unix.SYS_GETEGID, unix.SYS_GETRESUID, unix.SYS_GETRESGID, unix.SYS_GETGROUPS,
	unix.SYS_CAPGET, unix.SYS_CAPSET, unix.SYS_SETUID, unix.SYS_SETGID, unix.SYS_SETREUID, unix.SYS_SETREGID, unix.SYS_SETRESUID,
	unix.SYS_SETRESGID, unix.SYS_SETFSUID, unix.SYS_SETFSGID, unix.SYS_SETGROUPS,
	// its own signals, and time
	unix.SYS_RT_SIGACTION, unix.SYS_RT_SIGPROCMASK, unix.SYS_RT_SIGRETURN, unix.SYS_RT_SIGPENDING, unix.SYS_RT_SIGSUSPEND,
	unix.SYS_RT_SIGTIMEDWAIT, unix.SYS_SIGALTSTACK, unix.SYS_CLOCK_GETTIME, unix.SYS_CLOCK_GETRES, unix.SYS_CLOCK_NANOSLEEP,
	unix.SYS_NANOSLEEP, unix.SYS_GETTIMEOFDAY, unix.SYS_GETITIMER, unix.SYS_SETITIMER, unix.SYS_TIMER_CREATE, unix.SYS_TIMER_SETTIME,
	unix.SYS_TIMER_GETTIME, unix.SYS_TIMER_GETOVERRUN, unix.SYS_TIMER_DELETE,
	// the machine
	unix.SYS_UNAME, unix.SYS_SYSINFO, unix.SYS_GETRANDOM,
}

// args are a system call's.
type args = [6]uint64

// cwd is AT_FDCWD as an argument.
const cwd = 1<<32 + unix.AT_FDCWD

// brokered are the calls that the broker answers.
var brokered = map[uint32]func(*request, args) error{
	unix.SYS_OPENAT: (*request).open, unix.SYS_FACCESSAT: (*request).access, unix.SYS_FACCESSAT2: (*request).access,

	unix.SYS_MKDIRAT: (*request).mkdir, unix.SYS_UNLINKAT: (*request).unlink, unix.SYS_TRUNCATE: (*request).truncate,
	unix.SYS_RENAMEAT2: (*request).rename, unix.SYS_SYMLINKAT: (*request).symlink, unix.SYS_LINKAT: (*request).link,
	unix.SYS_FCHOWNAT: (*request).chown, unix.SYS_UTIMENSAT: (*request).setTimes,
	unix.SYS_RENAMEAT: func(r *request, a args) error { return r.rename(args{a[0], a[1], a[2], a[3]}) },
	unix.SYS_FCHMODAT: func(r *request, a args) error { return r.chmod(args{a[0], a[1], a[2]}) },
	unix.SYS_FCHMOD:   func(r *request, a args) error { return r.chmod(args{a[0], 0, a[1]}) },
	unix.SYS_FCHOWN:   func(r *request, a args) error { return r.chown(args{a[0], 0, a[1], a[2]}) },

	unix.SYS_SETXATTR: (*request).setAttribute, unix.SYS_LSETXATTR: (*request).setAttribute, unix.SYS_FSETXATTR: (*request).setAttribute,

	unix.SYS_SOCKET: (*request).socket, unix.SYS_SOCKETPAIR: (*request).socket, unix.SYS_CONNECT: (*request).connect,
	unix.SYS_KILL: (*request).signal, unix.SYS_TKILL: (*request).signal,
	unix.SYS_TGKILL: func(r *request, a args) error { return r.signal(args{a[0], a[2]}) },
}
