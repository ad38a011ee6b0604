package executor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// sessionFiles decide what a new session looks like.
var sessionFiles = []string{
	"/etc/passwd", "/etc/group", "/etc/shadow", "/etc/nsswitch.conf", "/etc/login.defs", "/etc/localtime",
	"/etc/environment", "/etc/default/locale", "/etc/locale.conf", "/etc/sudoers", "/etc/sudoers.d/*", "/etc/doas.conf", "/etc/doas.d/*",
	"/etc/security/limits.conf", "/etc/security/limits.d/*", "/etc/security/pam_env.conf", "/etc/pam.d/*",
	"/etc/profile", "/etc/profile.d/*", "/etc/bash.bashrc", "/etc/bashrc",
}

var ownSessionFiles = []string{".bashrc", ".profile", ".bash_profile", ".zshenv", ".pam_environment", ".ssh/environment"}

// Profile is a shell that has run on the way to this process, and may have read any file.
type Profile struct {
	User    string // empty for this process's own
	IsLogin bool
}

// Login tells whether a new session would give commands other surroundings than this process does.
type Login struct {
	shells   []shellRun
	files    []string // besides the usual ones
	stamps   string
	printed  string
	surveyed chan struct{}
}

type shellRun struct {
	argv, env  []string
	home       string
	credential *syscall.Credential
}

// WatchLogin takes note of how things stand.
func WatchLogin(profiles []Profile) *Login {
	l := &Login{surveyed: make(chan struct{})}
	go func() {
		defer close(l.surveyed)
		var runs []shellRun
		for _, p := range profiles {
			if run, matters := p.run(); matters {
				runs, l.files = append(runs, run), append(l.files, run.home+"/.bashrc")
			}
		}
		l.stamps = stamps(l.files)
		l.shells = slices.DeleteFunc(runs, shellRun.isIdle)
		l.printed = l.runShells()
	}()
	return l
}

// Wait returns when the note is complete. Nothing may be changed before that.
func (l *Login) Wait() { <-l.surveyed }

// HasChanged looks again.
func (l *Login) HasChanged() bool {
	l.Wait()
	return stamps(l.files) != l.stamps || l.runShells() != l.printed
}

// sudoEnvFiles are those that sudo's settings name, if we may read them.
var sudoEnvFiles = sync.OnceValue(func() (names []string) {
	settings, _ := inside{new(Host).NewTask(nil)}.Gather(context.Background(), []string{"/etc/sudoers", "/etc/sudoers.d/*"})
	for _, rest := range strings.Split(string(settings), "env_file")[1:] {
		if words := strings.FieldsFunc(rest, func(r rune) bool { return strings.ContainsRune("=\", \t\n", r) }); len(words) > 0 {
			names = append(names, words[0])
		}
	}
	return names
})

func stamps(more []string) string {
	names := slices.Concat(sudoEnvFiles(), more)
	for _, pattern := range sessionFiles {
		names = append(names, new(Host).NewTask(nil).globbed(context.Background(), pattern)...)
	}
	for _, name := range ownSessionFiles {
		names = append(names, os.Getenv("HOME")+"/"+name)
	}
	var all []byte
	for _, name := range names {
		if st, err := stat(name); err == nil {
			all = fmt.Appendln(all, name, st.Ino, st.Size, st.Mtim, st.Ctim)
		}
	}
	// The working folder may have been removed, or something mounted over it.
	dir, _ := syscall.Getwd()
	if st, err := stat(dir); err == nil {
		all = fmt.Appendln(all, dir, st.Dev, st.Ino)
	}
	return string(all)
}

// run starts from as bare an environment as sshd's, or a variable that the profile no longer sets would stay.
func (p Profile) run() (_ shellRun, matters bool) {
	who := account{name: os.Getenv("USER"), home: os.Getenv("HOME"), shell: os.Getenv("SHELL")}
	var run shellRun
	if p.User != "" {
		who = askDirectory(context.Background(), accountKey{database: users, text: p.User})
		uid, uidErr := strconv.ParseUint(who.id, 10, 32)
		gid, gidErr := strconv.ParseUint(who.gid, 10, 32)
		if uidErr != nil || gidErr != nil || os.Getuid() != 0 {
			return run, false
		}
		run.credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}
	show := `exec /bin/sh -c 'export -p; umask; ulimit -a; pwd'`
	if path.Base(who.shell) == "bash" { // the commonest needs no second process
		show = "builtin export -p; builtin umask; builtin ulimit -a; builtin pwd"
	}
	run.home, run.argv = who.home, []string{path.Base(who.shell), "-c", show}
	if p.IsLogin {
		run.argv[0] = "-" + run.argv[0]
	}
	// bash reads .bashrc for a command only if it sees SSH_CLIENT.
	run.env = []string{
		"SHELL=" + who.shell, "USER=" + who.name, "LOGNAME=" + who.name, "HOME=" + who.home, "PATH=/usr/local/bin:/usr/bin:/bin",
		"SSH_CLIENT=" + cmp.Or(os.Getenv("SSH_CLIENT"), "::1 0 22"), "SSH_CONNECTION=" + cmp.Or(os.Getenv("SSH_CONNECTION"), "::1 0 ::1 22"),
	}
	run.argv = append([]string{who.shell}, run.argv...)
	switch run.argv[1] {
	case "sh", "dash", "ash", "nologin", "false", ".": // they read no file
		return run, false
	}
	return run, true
}

// idleLines are all that bash traces of a start-up file that ends at once for a command, as Debian's and Ubuntu's do.
var idleLines = []string{"+ '[' -z '' ']'", "+ case $- in", "+ return", "+ :"}

// isIdle reports whether the shell does nothing on its way to a command. It then need not be run again while its files stay as they are.
func (run shellRun) isIdle() bool {
	if run.argv[1] != "bash" {
		return false
	}
	run.argv = []string{run.argv[0], "bash", "-x", "-c", ":"}
	trace, err := run.command((*exec.Cmd).CombinedOutput)
	isBusy := func(line string) bool { return !slices.Contains(idleLines, line) }
	return err == nil && !slices.ContainsFunc(strings.Split(strings.TrimSpace(string(trace)), "\n"), isBusy)
}

func (run shellRun) command(collect func(*exec.Cmd) ([]byte, error)) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, run.argv[0])
	cmd.Args, cmd.Env, cmd.Dir, cmd.WaitDelay = run.argv[1:], run.env, run.home, linger
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: run.credential}
	return collect(cmd)
}

func (l *Login) runShells() (printed string) {
	for _, run := range l.shells {
		output, _ := run.command((*exec.Cmd).Output) // a failure that stays the same is no change
		printed += string(output)
	}
	return printed
}
