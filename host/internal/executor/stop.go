package executor

import (
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/operation"
)

// living is a process in the kernel's table.
type living struct {
	pid, parent, group, session int
	name                        string
}

// family is the processes of a command: those in its group or session, those known
// to be its own, and all below them.
func (p *process) family(known []living) (members []living) {
	children := map[int][]living{}
	for _, l := range processTable() {
		isKnown := slices.ContainsFunc(known, func(k living) bool { return k.pid == l.pid && k.session == l.session })
		if l.pid == p.pid || l.group == p.pid || l.session == p.pid || isKnown {
			members = append(members, l)
		} else {
			children[l.parent] = append(children[l.parent], l)
		}
	}
	for i := 0; i < len(members); i++ {
		members = append(members, children[members[i].pid]...)
	}
	return members
}

// stop sends TERM, waits, and sends KILL. It reports whether the command has
// ended: a package manager is left to finish, and another user's process cannot be signalled.
func (p *process) stop() bool {
	members := p.family(nil)
	if p.runsPackageManager(members) {
		return false
	}
	for _, step := range []struct {
		signals  []unix.Signal
		patience time.Duration
	}{{[]unix.Signal{unix.SIGTERM, unix.SIGCONT}, operation.Grace}, {[]unix.Signal{unix.SIGKILL}, time.Second}} {
		for _, signal := range step.signals {
			_ = unix.Kill(-p.pid, signal)
			for _, l := range members {
				if l.group != p.pid {
					_ = unix.Kill(l.pid, signal)
				}
			}
		}
		end := time.Now().Add(step.patience)
		for pause := time.Millisecond; time.Now().Before(end); pause = min(2*pause, 100*time.Millisecond) {
			time.Sleep(pause)
			if members = p.family(members); len(members) == 0 && p.hasExited() {
				return true
			}
		}
	}
	return false
}

// packageLocks are held while packages are changed.
var packageLocks = []string{"/var/lib/dpkg/lock-frontend", "/var/lib/dpkg/lock", "/var/lib/rpm/.rpm.lock", "/usr/lib/sysimage/rpm/.rpm.lock"}

func (p *process) runsPackageManager(members []living) bool {
	if len(members) > 0 || p.hasExited() {
		return slices.ContainsFunc(members, func(l living) bool { return slices.Contains(operation.PackageManagers, l.name) })
	}
	// No process can be seen, as in a chroot without /proc.
	return operation.NamesPackageManager(strings.Join(p.argv, " ")) || slices.ContainsFunc(packageLocks, isLocked)
}

func isLocked(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	return unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock) == nil && lock.Type != unix.F_UNLCK
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// drain reads the pipes at descriptors 3 and 4 to their end, and then removes its arguments.
const drain = `cat <&3 & cat <&4; wait; [ $# != 0 ] || exit; ` + operation.RemoveTemps

// handOver lets commands outlive this process: they would die of a pipe that no one reads.
// The task's temporary folders go when they have ended. It reports whether it could.
func handOver(left []*process, temps []string) bool {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return false
	}
	defer null.Close()
	for _, p := range left {
		reader := command{Program: "/bin/sh", Dir: "/", Argv: append([]string{"sh", "-c", drain, "sh"}, temps...), Env: []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}}
		for _, pipe := range p.outputs {
			if raw, err := pipe.SyscallConn(); err == nil {
				_ = raw.Control(func(fd uintptr) { _ = unix.SetNonblock(int(fd), false) })
			}
		}
		_, err = reader.start(null, null, null, p.outputs[0], p.outputs[1])
		closeAll(p.outputs...)
	}
	return err == nil
}
