//go:build linux && (amd64 || arm64)

package confine

import (
	"maps"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/fence"
)

// A verdict is classic BPF that ends in a return on every path. See seccomp(2).
type verdict []unix.SockFilter

func give(action uint32) verdict { return verdict{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }

func fail(errno unix.Errno) verdict { return give(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

var pass, ask = give(unix.SECCOMP_RET_ALLOW), give(unix.SECCOMP_RET_USER_NOTIF)

// The fields of struct seccomp_data. Of an argument, it is the low half.
const numberField, archField = 0, 4

func argField(i uint32) uint32 { return 16 + 8*i }

func load(field uint32) verdict {
	return verdict{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: field}}
}

// when goes on to what follows it unless the test holds for what is loaded.
func when(test uint16, operand uint32, then verdict) verdict {
	return append(verdict{{Code: unix.BPF_JMP | test | unix.BPF_K, K: operand, Jf: uint8(len(then))}}, then...)
}

func ifAnyOf(arg uint32, values []uint32, then, otherwise verdict) verdict {
	v := load(argField(arg))
	for _, value := range values {
		v = append(v, when(unix.BPF_JEQ, value, then)...)
	}
	return append(v, otherwise...)
}

func ifBits(arg, bits uint32, then, otherwise verdict) verdict {
	return slices.Concat(load(argField(arg)), when(unix.BPF_JSET, bits, then), otherwise)
}

const (
	newNamespaces = unix.CLONE_NEWNS | unix.CLONE_NEWCGROUP | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC |
		unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_NEWNET
	// The flags with which open may change something. O_TMPFILE needs one of them.
	changingFlags = unix.O_ACCMODE | unix.O_CREAT | unix.O_TRUNC

	// From asm-generic/ioctls.h and linux/fs.h.
	fionbio, fionclex, fioclex, fiemap = 0x5421, 0x5450, 0x5451, 0xc020660b
)

// Other requests may change a file, a device or a terminal through a descriptor that is only open for reading.
var askingIoctls = []uint32{
	unix.TCGETS, unix.TCGETS2, unix.TIOCGWINSZ, unix.TIOCGPGRP, unix.TIOCINQ, fionbio, fionclex, fioclex,
	unix.FS_IOC_GETFLAGS, fiemap, unix.BLKGETSIZE64, unix.BLKSSZGET,
	unix.SIOCGIFCONF, unix.SIOCGIFFLAGS, unix.SIOCGIFADDR, unix.SIOCGIFINDEX, unix.SIOCGIFNAME, unix.SIOCGIFTXQLEN,
}

// signallingFcntls have the kernel signal a process, or hold one up.
var signallingFcntls = []uint32{unix.F_SETOWN, unix.F_SETOWN_EX, unix.F_SETSIG, unix.F_SETLEASE, unix.F_NOTIFY}

func verdicts(how fence.Confinement) map[uint32]verdict {
	all := map[uint32]verdict{
		unix.SYS_IOCTL:             ifAnyOf(1, askingIoctls, pass, fail(unix.ENOTTY)),
		unix.SYS_FCNTL:             ifAnyOf(1, signallingFcntls, fail(unix.EPERM), pass),
		unix.SYS_CLONE:             ifBits(0, newNamespaces, fail(unix.EPERM), pass),
		unix.SYS_PRLIMIT64:         ifAnyOf(0, []uint32{0}, pass, fail(unix.EPERM)),
		unix.SYS_SCHED_SETAFFINITY: ifAnyOf(0, []uint32{0}, pass, fail(unix.EPERM)),
		unix.SYS_SETPRIORITY:       ifAnyOf(0, []uint32{unix.PRIO_PROCESS}, ifAnyOf(1, []uint32{0}, pass, fail(unix.EPERM)), fail(unix.EPERM)),
	}
	for _, number := range []uint32{unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR} {
		all[number] = fail(unix.EOPNOTSUPP)
	}
	for _, number := range slices.Concat(harmlessCalls, harmlessOldCalls) {
		all[number] = pass
	}
	for _, number := range slices.Concat(slices.Collect(maps.Keys(brokered)), slices.Collect(maps.Keys(oldCalls))) {
		all[number] = ask
	}
	// The quick way, for what Landlock decides as well as the broker would.
	opening := ask
	if how.Has(fence.ReadsAll) {
		opening = ifBits(2, changingFlags, ask, pass)
		all[unix.SYS_FACCESSAT], all[unix.SYS_FACCESSAT2] = pass, pass
	}
	all[unix.SYS_OPENAT] = ifBits(2, unix.O_PATH, pass, opening)
	if how.Has(fence.AsksDaemons) {
		all[unix.SYS_SOCKET], all[unix.SYS_SOCKETPAIR], all[unix.SYS_CONNECT] = pass, pass, pass
	}
	return all
}

// filterFor forbids the calls that it does not know. It answers those since Linux 5.1 as an
// older kernel would, so that libraries fall back on one that it knows.
func filterFor(how fence.Confinement) verdict {
	program := slices.Concat(load(archField), verdict{{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: auditArch, Jt: 1}},
		give(unix.SECCOMP_RET_KILL_PROCESS), load(numberField))
	all := verdicts(how)
	for _, number := range slices.Sorted(maps.Keys(all)) {
		program = append(program, when(unix.BPF_JEQ, number, all[number])...)
	}
	return slices.Concat(program, when(unix.BPF_JGE, unix.SYS_PIDFD_SEND_SIGNAL, fail(unix.ENOSYS)), fail(unix.EPERM))
}

func installFilter(how fence.Confinement) (listener int, err error) {
	program := filterFor(how)
	filter := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	// Before Linux 5.19, a signal can make a command repeat a call that the broker has carried out.
	for _, flag := range []uintptr{unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, 0} {
		fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|flag, uintptr(unsafe.Pointer(&filter)))
		if errno == 0 {
			return int(fd), nil
		}
		err = errno
	}
	return 0, err
}
