//go:build amd64 || arm64

package confine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/executor/place"
	"github.com/wasible/wasible/host/internal/fence"
)

const scene = `mkdir -p own flat/d single private && touch own/a own/b own/suid flat/d/file single/file private/key && chmod 4755 own/suid &&
ln -s a own/link && cp /bin/true private/tool && ln -s ../private/tool own/tool`

func newScene(t *testing.T) string {
	dir, err := place.Real("/", t.TempDir())
	build := exec.CommandContext(t.Context(), "sh", "-c", scene)
	build.Dir = dir
	if err := errors.Join(err, build.Run()); err != nil {
		t.Fatal(err)
	}
	return dir
}

// run returns a confined command's status.
func run(t *testing.T, dir string, how fence.Confinement, argv ...string) (int, error) {
	guard := place.NewGuard(&fence.Fence{
		Write: fence.Scopes{fence.Tree(dir + "/own")},
		Read:  fence.Scopes{fence.NewScope(dir + "/flat/" + fence.Wild), fence.NewScope(dir + "/single"), fence.NewScope(dir + "/private/key/" + fence.Wild)},
	}, dir)
	null, _ := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	defer null.Close()
	process, broker, err := Start(Terms{Guard: guard, How: fence.Confined | how, Self: "/proc/self/exe"}, argv[0], argv,
		&os.ProcAttr{Dir: dir, Files: []*os.File{null, null, null}})
	if why, unable := errors.AsType[UnableError](err); unable && os.Getenv("CI") == "" {
		t.Skip("this machine cannot confine, since ", why)
	} else if err != nil {
		return 0, err
	}
	defer broker.End()
	state, err := process.Wait()
	return state.ExitCode(), err
}

// call is Perl for a system call. A text needs a variable of its own there.
func call(number int, arguments ...any) string {
	words := []string{fmt.Sprint(number)}
	for i, argument := range arguments {
		if text, is := argument.(string); is && !strings.HasPrefix(text, "fileno") {
			argument = fmt.Sprintf("$t%d = %q", i, text)
		}
		words = append(words, fmt.Sprint(argument))
	}
	return "exit(syscall(" + strings.Join(words, ", ") + ") < 0 ? $! + 0 : 0)"
}

// Each call would do no harm if it got through, and would then give another error, or none.
func TestTheCallsThatAreDenied(t *testing.T) {
	const here, nobody = unix.AT_FDCWD, 1 << 30
	open := func(name string, flags int) string { return call(unix.SYS_OPENAT, here, name, flags, 0o600) }
	dir := newScene(t)
	for name, c := range map[string]struct {
		perl string
		want syscall.Errno
	}{
		"a namespace":         {call(unix.SYS_CLONE, unix.CLONE_NEWNS|unix.CLONE_FS, 0, 0, 0, 0), unix.EPERM},
		"another's limits":    {call(unix.SYS_PRLIMIT64, nobody, 0, 0, 0), unix.EPERM},
		"another's CPUs":      {call(unix.SYS_SCHED_SETAFFINITY, nobody, 0, 0), unix.EPERM},
		"another's priority":  {call(unix.SYS_SETPRIORITY, unix.PRIO_PROCESS, nobody, 0), unix.EPERM},
		"a group's priority":  {call(unix.SYS_SETPRIORITY, unix.PRIO_PGRP, nobody, 0), unix.EPERM},
		"an ioctl":            {"open F, 'own/a'; " + call(unix.SYS_IOCTL, "fileno F", 2, "12345678"), unix.ENOTTY}, // FIGETBSZ
		"an attribute":        {call(unix.SYS_REMOVEXATTR, "none", "user.a"), unix.EOPNOTSUPP},
		"a new call":          {call(unix.SYS_OPENAT2, here, 0, 0, 0), unix.ENOSYS},
		"a nameless file":     {open("own", unix.O_TMPFILE|unix.O_WRONLY), unix.EOPNOTSUPP},
		"no access mode":      {open("private/key", unix.O_ACCMODE), unix.EACCES},
		"below a wildcard":    {open("flat/d/file", unix.O_RDONLY), unix.EACCES},
		"below one folder":    {open("single/file", unix.O_RDONLY), unix.EACCES},
		"a wildcard's root":   {open("private/key", unix.O_RDONLY), unix.EACCES},
		"public, elsewhere":   {open("/var", unix.O_RDONLY), unix.EACCES},
		"an exchange":         {call(unix.SYS_RENAMEAT2, here, "own/a", here, "own/b", unix.RENAME_EXCHANGE), unix.EINVAL},
		"a link's twin":       {call(unix.SYS_LINKAT, here, "own/link", here, "own/twin", 0), unix.EPERM},
		"setuid, kept":        {call(unix.SYS_FCHMODAT, here, "own/suid", 0o4777), unix.EACCES},
		"netlink, for events": {call(unix.SYS_SOCKET, unix.AF_NETLINK, unix.SOCK_RAW, unix.NETLINK_KOBJECT_UEVENT), unix.EACCES},
		"a file that is gone": {
			"open F, '>own/c'; open G, '>own/c (deleted)'; unlink 'own/c'; " + call(unix.SYS_FCHMOD, "fileno F", 0o600), unix.ENOENT,
		},
		"gaining privileges": {fmt.Sprintf("exit syscall(%d, %d, 0, 0, 0, 0)", unix.SYS_PRCTL, unix.PR_GET_NO_NEW_PRIVS), 1},
		"a capability":       {call(unix.SYS_SETGROUPS, 0, 0), unix.EPERM},
	} {
		if got, err := run(t, dir, 0, "/usr/bin/perl", "-e", c.perl); err != nil || got != int(c.want) {
			t.Errorf("%s gave %d (%v), want %d", name, got, err, c.want)
		}
	}
}

func TestALinkOfThePluginsRunsNoPrivateProgram(t *testing.T) {
	if _, err := run(t, newScene(t), 0, "own/tool"); !errors.Is(err, unix.EACCES) {
		t.Errorf("got %v", err)
	}
}

// Another architecture has other numbers for its calls.
func TestTheFilterStartsWithTheArchitecture(t *testing.T) {
	p := filterFor(fence.Confined)
	if p[0] != load(archField)[0] || p[1].K != auditArch || p[1].Jf != 0 || p[2].K != unix.SECCOMP_RET_KILL_PROCESS {
		t.Errorf("it starts with %v", p[:3])
	}
}
