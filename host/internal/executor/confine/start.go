//go:build linux && (amd64 || arm64)

package confine

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/fields"
)

// Go runs no code between fork and exec. So this program is started again, with confineArg, to confine itself.
const confineArg = "--confine-wasible-command"

// The descriptors that it gets.
const parentFD, rulesFD = 3, 4

// What it says, unless all goes well.
const saysUnable, saysErrno = 'u', 'e'

// An order is not in its arguments or environment, since it may hold secrets.
type order struct {
	how       fence.Confinement
	program   string
	argv, env []string
}

func (o *order) fields(c *fields.Codec) {
	fields.Number(c, &o.how)
	fields.Text(c, &o.program)
	fields.List(c, &o.argv, fields.Text)
	fields.List(c, &o.env, fields.Text)
}

func init() {
	if len(os.Args) == 2 && os.Args[1] == confineArg {
		runtime.LockOSThread() // all of it holds for one thread, which exec makes the only one
		_, _ = unix.Write(parentFD, becomeCommand())
		os.Exit(127)
	}
}

// Start is os.StartProcess, for a command that leads a new session. The caller ends the broker.
func Start(t Terms, program string, argv []string, attr *os.ProcAttr) (*os.Process, *Broker, error) {
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(os.Getpid()) {
		return nil, nil, UnableError("it has no /proc")
	}
	// The operator's validate may be anywhere. What the plugin could have put in its place is in the fence already.
	file := program
	if !path.IsAbs(file) && attr.Dir != "" {
		file = attr.Dir + "/" + file
	}
	if entry, err := t.Guard.Resolve(file, false); err == nil && !t.Guard.Allows(entry, fence.Writing) {
		t.Guard = t.Guard.Showing(file)
	}
	rules, err := landlockRules(t)
	if err != nil {
		return nil, nil, err
	}
	defer rules.Close()
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "confine"), os.NewFile(uintptr(pair[1]), "confine")
	defer ours.Close()
	// The runtime must not signal itself while no broker answers.
	process, err := os.StartProcess(t.Self, []string{"wasible", confineArg}, &os.ProcAttr{
		Dir: attr.Dir, Env: []string{"GOGC=off", "GODEBUG=asyncpreemptoff=1"},
		Files: slices.Concat(attr.Files, []*os.File{theirs, rules}), Sys: &syscall.SysProcAttr{Setsid: true},
	})
	_ = theirs.Close()
	if err != nil {
		return nil, nil, err
	}
	_, _ = ours.Write(fields.Write((&order{t.How, program, argv, attr.Env}).fields)) // one that has died does not answer either
	_ = unix.Shutdown(pair[0], unix.SHUT_WR)
	broker, err := attend(ours, t, process.Pid)
	if err != nil {
		_ = process.Kill()
		_, _ = process.Wait()
		return nil, nil, err
	}
	return process, broker, nil
}

// attend takes the filter's descriptor, and waits for the exec.
func attend(child *os.File, t Terms, pid int) (*Broker, error) {
	said, control := make([]byte, 1), make([]byte, unix.CmsgSpace(4))
	n, size, _, _, err := unix.Recvmsg(int(child.Fd()), said, control, unix.MSG_CMSG_CLOEXEC)
	for errors.Is(err, unix.EINTR) {
		n, size, _, _, err = unix.Recvmsg(int(child.Fd()), said, control, unix.MSG_CMSG_CLOEXEC)
	}
	messages, _ := unix.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) == 0 {
		if why, _ := io.ReadAll(child); n == 1 && said[0] == saysUnable {
			return nil, UnableError(why)
		}
		return nil, UnableError("the executor cannot start a copy of itself")
	}
	listener, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, err
	}
	broker, err := newBroker(listener[0], t, pid)
	if err != nil {
		return nil, err
	}
	if failure, _ := io.ReadAll(child); len(failure) > 0 {
		broker.End()
		number, _ := strconv.Atoi(string(failure[1:]))
		return nil, syscall.Errno(number)
	}
	return broker, nil
}

// becomeCommand returns only if it cannot.
func becomeCommand() (complaint []byte) {
	unix.CloseOnExec(parentFD)
	unix.CloseOnExec(rulesFD)
	parent := os.NewFile(parentFD, "parent")
	defer runtime.KeepAlive(parent)
	var o order
	if text, _ := io.ReadAll(parent); !fields.Read(text, o.fields) {
		return nil
	}
	listener, err := restrict(o.how)
	if err == nil {
		err = unix.Sendmsg(parentFD, []byte{0}, unix.UnixRights(listener), nil, 0)
	}
	if err != nil {
		return fmt.Appendf(nil, "%c%s", saysUnable, err)
	}
	errno, _ := errors.AsType[syscall.Errno](syscall.Exec(o.program, o.argv, o.env))
	return fmt.Appendf(nil, "%c%d", saysErrno, int(errno))
}

func restrict(how fence.Confinement) (listener int, err error) {
	// With this, exec gives back no capabilities, even to root, and setuid does nothing.
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return 0, fmt.Errorf("no_new_privs cannot be set (%w)", err)
	}
	if !how.Has(fence.AsksKernel) {
		if err := dropCapabilities(); err != nil {
			return 0, fmt.Errorf("capabilities cannot be dropped (%w)", err)
		}
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, rulesFD, 0, 0); errno != 0 {
		return 0, fmt.Errorf("Landlock fails (%w)", errno)
	}
	if listener, err = installFilter(how); err != nil {
		return 0, fmt.Errorf("seccomp has no notifications to give (%w)", err)
	}
	return listener, nil
}

// dropCapabilities keeps only that of reading other users' files.
func dropCapabilities() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	kept := sets[0].Permitted & (1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_DAC_READ_SEARCH)
	sets = [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
	return unix.Capset(&header, &sets[0])
}
