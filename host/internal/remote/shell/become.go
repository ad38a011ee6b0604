package shell

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"time"

	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/transport"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/shlex"
)

// ErrNeedsTerminal means that the become program will work only on a terminal.
var ErrNeedsTerminal = errors.New("a terminal is needed to become another user")

var (
	wantsTerminal = regexp.MustCompile(`must have a tty|must be run from a terminal|a tty is required|no tty present|must be a tty`)
	wantsPassword = regexp.MustCompile(`a password is required|interactive authentication is required|Authentication required|Authorization required`)
	wrongPassword = regexp.MustCompile(`Sorry, try again|incorrect password|Authentication fail|Authorization failed`)
)

// Normalize fills in defaults, so that equal settings share an executor. As in
// Ansible, becoming the login user is no becoming at all.
func Normalize(b target.Become, loginUser string) target.Become {
	if b == (target.Become{}) {
		return b
	}
	b.Method = cmp.Or(fqcn.Base(b.Method), "sudo")
	b.User = cmp.Or(b.User, "root")
	if b.User == loginUser && !b.SameUser {
		return target.Become{}
	}
	return b
}

// Becomes reports whether normalized settings name another user.
func Becomes(b target.Become) bool { return b.Method != "" }

// IsUnprivileged reports whether that user is not root.
func IsUnprivileged(b target.Become) bool { return Becomes(b) && b.User != "root" }

var (
	suLogin   = regexp.MustCompile(`(^|\s)(-|-\w*l\w*|--login)(\s|$)`)
	sudoLogin = regexp.MustCompile(`(^|\s)(-\w*i\w*|--login)(\s|$)`)
	sudoShell = regexp.MustCompile(`(^|\s)(-\w*s\w*|--shell)(\s|$)`)
)

// RunsProfile reports whether becoming goes through the other user's own shell, and whether as a login.
func RunsProfile(b target.Become) (runsShell, isLogin bool) {
	switch b.Method {
	case "su":
		return true, suLogin.MatchString(b.Flags)
	case "sudo":
		isLogin = sudoLogin.MatchString(b.Flags)
		return isLogin || sudoShell.MatchString(b.Flags), isLogin
	}
	return false, false
}

// becomeArgv is the command line that runs script as the other user.
func becomeArgv(b target.Become, script, prompt string) ([]string, error) {
	flags, err := shlex.Split(b.Flags)
	if err != nil {
		return nil, fmt.Errorf("become_flags: %w", err)
	}
	argv, err := shlex.Split(cmp.Or(b.Exe, b.Method))
	if err != nil {
		return nil, fmt.Errorf("become_exe: %w", err)
	}
	switch b.Method {
	case "sudo":
		if b.Flags == "" {
			flags = []string{"-H", "-S", "-n"}
		}
		if b.Password != "" {
			flags = slices.DeleteFunc(flags, func(f string) bool { return f == "-n" || f == "--non-interactive" })
			if !slices.Contains(flags, "-S") {
				flags = append(flags, "-S") // or sudo would look for a terminal
			}
		}
		return slices.Concat(argv, flags, []string{"-p", prompt, "-u", b.User, "/bin/sh", "-c", script}), nil
	case "su":
		return slices.Concat(argv, flags, []string{b.User, "-c", Invoke("exec /bin/sh -c", script)}), nil
	case "doas":
		if b.Password == "" {
			flags = append(flags, "-n")
		}
		return slices.Concat(argv, flags, []string{"-u", b.User, "/bin/sh", "-c", script}), nil
	}
	return nil, fmt.Errorf("become_method %q is not supported: use sudo, su or doas", b.Method)
}

// dialogue holds the words by which the stages of becoming are recognised.
// Each is printed in two halves, so that an echo of the command is not taken for it.
type dialogue struct {
	target.Become
	key      string
	terminal bool
}

func (d dialogue) word(stage string) string { return "wasible-" + stage + "-" + d.key }

func (d dialogue) say(stage string) string { return `echo wasible-` + stage + `-""` + d.key }

// command is what the login shell, of whatever family, is asked to run: a line, or else a shell that reads its input.
func (d dialogue) command(line string) (string, error) {
	if !Becomes(d.Become) {
		return cmp.Or(line, transport.Shell), nil
	}
	inner, outer := d.say("ready")+"; exec /bin/sh", d.say("start")+" >&2; "
	switch {
	case line != "":
		inner = d.say("ready") + "; " + line
	case d.terminal:
		// With its output on the terminal too, the shell would be interactive. The preamble puts it back.
		inner = "stty raw -echo -iexten && " + d.say("ready") + " && exec /bin/sh 7>&1 >/dev/null 2>&1"
	}
	argv, err := becomeArgv(d.Become, inner, d.word("password")+":")
	return Invoke("exec /bin/sh -c", outer+Invoke("exec", argv...)), err
}

// hold answers the become program until the other user's shell is ready. With isWhole it also
// waits for its own word on standard error, which would else be taken for a line's output.
func (d dialogue) hold(ctx context.Context, s *Shell, isWhole bool) error {
	var said *[]byte // a terminal has one stream, and a profile may join the two
	for answered, ready := false, false; ; {
		for _, buf := range []*[]byte{&s.err.buf, &s.out.buf} {
			if d.skipPast(buf, "start") {
				said = buf
			}
		}
		if ready = ready || d.skipPast(&s.out.buf, "ready"); ready && (said != nil || !isWhole) {
			return nil
		}
		if !ready && said != nil && d.prompts(*said) {
			if err := d.answer(s, answered); err != nil {
				return err
			}
			*said, answered = nil, true
		}
		if err := s.fill(ctx, nil); errors.Is(err, ErrEnded) && said != nil {
			return d.failure(string(*said), answered)
		} else if err != nil {
			return err
		}
	}
}

// skipPast drops the output up to the end of a stage's line, if that has come.
func (d dialogue) skipPast(buf *[]byte, stage string) bool {
	_, rest, _ := bytes.Cut(*buf, []byte(d.word(stage)))
	_, rest, found := bytes.Cut(rest, []byte("\n"))
	if found {
		*buf = rest
	}
	return found
}

func (d dialogue) answer(s *Shell, again bool) error {
	switch {
	case d.Password == "":
		return d.missingPassword()
	case again:
		return d.incorrectPassword()
	}
	if _, err := io.WriteString(s.Stdin, d.Password+"\n"); err != nil {
		return ErrEnded
	}
	return nil
}

// prompts reports whether the output ends in a request for the password.
// Only sudo lets us choose the words. sudo-rs puts them in brackets, in front of PAM's own.
func (d dialogue) prompts(said []byte) bool {
	line := bytes.TrimRight(said[bytes.LastIndexByte(said, '\n')+1:], " ")
	if d.Method == "sudo" {
		ours := d.word("password") + ":"
		return bytes.HasSuffix(line, []byte(ours)) || bytes.Contains(line, []byte("[sudo: "+ours+"]"))
	}
	// A program that writes "su: " and its complaint apart is not prompting.
	return !bytes.HasSuffix(line, []byte(d.Method+":")) &&
		(bytes.HasSuffix(line, []byte(":")) || bytes.HasSuffix(line, []byte("：")))
}

func (d dialogue) failure(said string, answered bool) error {
	switch {
	case wantsTerminal.MatchString(said) && !d.terminal:
		return ErrNeedsTerminal
	case answered && wrongPassword.MatchString(said):
		return d.incorrectPassword()
	case d.Password == "" && wantsPassword.MatchString(said):
		return d.missingPassword()
	}
	return fmt.Errorf("cannot become %s with %s: %s", d.User, d.Method, operation.LastWords(said))
}

func (d dialogue) missingPassword() error { return ansibleError("Missing " + d.Method + " password") }

func (d dialogue) incorrectPassword() error {
	return ansibleError("Incorrect " + d.Method + " password")
}

func promptTimeout(limit time.Duration) error {
	return ansibleError(fmt.Sprintf("Timeout (%.0fs) waiting for privilege escalation prompt", limit.Seconds()))
}

// ansibleError is a failure in Ansible's words, which playbooks match on.
type ansibleError string

func (e ansibleError) Error() string { return string(e) }
