package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/wasible/wasible/host/internal/transport"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/shlex"
)

// errNeedsTerminal means that the become program will work only on a terminal.
var errNeedsTerminal = errors.New("a terminal is needed to become another user")

var (
	wantsTerminal = regexp.MustCompile(`must have a tty|must be run from a terminal|a tty is required|no tty present|must be a tty`)
	wantsPassword = regexp.MustCompile(`a password is required|interactive authentication is required|Authentication required|Authorization required`)
	wrongPassword = regexp.MustCompile(`Sorry, try again|incorrect password|Authentication fail|Authorization failed`)
)

// normalizeBecome fills in defaults, so that equal settings share shells. As in
// Ansible, becoming the login user is no becoming at all.
func normalizeBecome(b Become, loginUser string) Become {
	if b == (Become{}) {
		return b
	}
	b.Method = cmp.Or(fqcn.Base(b.Method), "sudo")
	b.User = cmp.Or(b.User, "root")
	if b.User == loginUser && !b.SameUser {
		return Become{}
	}
	return b
}

func becomes(b Become) bool { return b.Method != "" }

func isUnprivileged(b Become) bool { return becomes(b) && b.User != "root" }

// becomeArgv is the command line that runs script as the other user.
func becomeArgv(b Become, script, prompt string) ([]string, error) {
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
		return slices.Concat(argv, flags, []string{b.User, "-c", invoke("exec /bin/sh -c", script)}), nil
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
	Become
	key      string
	terminal bool
}

func (d dialogue) word(stage string) string { return "wasible-" + stage + "-" + d.key }

func (d dialogue) say(stage string) string { return `echo wasible-` + stage + `-""` + d.key }

// command is what the login shell, of whatever family, is asked to run.
func (d dialogue) command() (string, error) {
	if !becomes(d.Become) {
		return transport.Shell, nil
	}
	inner, outer := d.say("ready")+"; exec /bin/sh", d.say("start")+" >&2; "
	if d.terminal {
		// The pipe keeps commands from seeing a terminal on their output.
		inner = "stty raw -echo -iexten && " + d.say("ready") + " && /bin/sh 2>&1 | cat"
	} else if isUnprivileged(d.Become) {
		// The pipes belong to the login user; commands may want to open /dev/stderr.
		outer = "chmod a+w /proc/self/fd/1 /proc/self/fd/3 3>&2 2>/dev/null; " + outer
	}
	argv, err := becomeArgv(d.Become, inner, d.word("password")+":")
	return invoke("exec /bin/sh -c", outer+invoke("exec", argv...)), err
}

// hold answers the become program until the other user's shell is ready.
func (d dialogue) hold(ctx context.Context, s *shell) error {
	said := &s.errBuf
	if d.terminal {
		said = &s.outBuf
	}
	started, answered := false, false
	for !bytes.Contains(s.outBuf, []byte(d.word("ready"))) {
		if _, after, found := bytes.Cut(*said, []byte(d.word("start"))); found {
			*said, started = after, true
		}
		if started && d.prompts(*said) {
			if d.Password == "" {
				return d.missingPassword()
			}
			if answered {
				return d.incorrectPassword()
			}
			*said, answered = nil, true
			if _, err := io.WriteString(s.stdin, d.Password+"\n"); err != nil {
				return errShellEnded
			}
		}
		if err := s.fill(ctx); errors.Is(err, errShellEnded) && started {
			return d.failure(string(*said), answered)
		} else if err != nil {
			return err
		}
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
		return errNeedsTerminal
	case answered && wrongPassword.MatchString(said):
		return d.incorrectPassword()
	case d.Password == "" && wantsPassword.MatchString(said):
		return d.missingPassword()
	}
	return fmt.Errorf("cannot become %s with %s: %s", d.User, d.Method, lastWords(said))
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

// lastWords is the end of a program's output, on one line.
func lastWords(output string) string {
	return cmp.Or(strings.Join(strings.Fields(output[max(0, len(output)-500):]), " "), "no message")
}
