// Package shell starts /bin/sh on a host, as another user too, and reads its answers.
// The installer and the fallback talk through it.
//
//   - start.go, become.go: starting it.
//   - shell.go, stream.go: its output, as sections that each end in a mark.
package shell

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/host/internal/transport"
	"github.com/wasible/wasible/internal/shlex"
)

var (
	// ErrEnded is output that ends too soon.
	ErrEnded = errors.New("the shell on the target ended before the operation did, so its outcome is unknown")
	// ErrGarbled is an answer that no script asks for.
	ErrGarbled = errors.New("the shell on the target gave an answer that makes no sense")
)

// Shell is a process, of which one goroutine reads the output.
type Shell struct {
	transport.Process
	// OnClose, if set, is called once when the shell is closed.
	OnClose func()

	nonce    []byte
	out, err stream
	exited   <-chan struct{} // nil once it has been seen to close
	closed   chan struct{}
	once     sync.Once
}

func newShell(p transport.Process) *Shell {
	return &Shell{
		Process: p, nonce: []byte(rand.Text()), exited: p.Exited, closed: make(chan struct{}),
		out: stream{r: p.Stdout}, err: stream{r: p.Stderr, ended: p.Stderr == nil},
	}
}

// OnTerminal reports whether the process has one.
func (s *Shell) OnTerminal() bool { return s.Stderr == nil }

// Invoke is a line of script. Users' text enters one only as such a word.
func Invoke(command string, args ...string) string {
	if len(args) == 0 {
		return command
	}
	return command + " " + shlex.Join(args)
}

// Minify drops a script's indentation and its lines of comment.
func Minify(script string) string {
	var kept strings.Builder
	for line := range strings.Lines(script) {
		if line = strings.TrimLeft(line, "\t"); line != "\n" && line != "" && line[0] != '#' {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// Preamble starts the first script. It defines _m, which prints a mark with some words,
// and leaves a first mark behind whatever the login has printed.
func (s *Shell) Preamble() string {
	script := `_m() { printf '%s%s\n' ` + string(s.nonce) + ` "$*"; }; _m` + "\n"
	if s.OnTerminal() {
		script = "exec >&7 2>&7 7>&-\n" + script
	}
	return script
}

// Send does not wait. The braces make a shell whose input is cut short find a syntax error, not half a command.
// A failure shows in reading.
func (s *Shell) Send(preamble, script string) {
	go func() { _, _ = io.WriteString(s.Stdin, preamble+"{ "+script+"\n}\n") }()
}

// fill waits for more output on either stream, or for a time that may be nil.
func (s *Shell) fill(ctx context.Context, quiet <-chan time.Time) error {
	if s.out.ended && s.err.ended {
		return ErrEnded
	}
	// Once the shell has gone, only what it left behind can be holding the streams open.
	var deserted <-chan time.Time
	if s.exited == nil {
		deserted = time.After(5 * time.Second)
	}
	select {
	case <-s.exited:
		s.exited = nil
	case c := <-s.out.next():
		s.out.take(c)
	case c := <-s.err.next():
		s.err.take(c)
	case <-deserted:
		return ErrEnded
	case <-s.closed:
		return ErrEnded
	case <-quiet:
		return ErrQuiet
	case <-ctx.Done():
		return ctx.Err()
	}
	if len(s.out.buf)+len(s.err.buf) > operation.MaxOutput {
		return operation.ErrTooLarge
	}
	return nil
}

// Section returns the output up to the next mark, and the mark's words.
func (s *Shell) Section(ctx context.Context) (body []byte, words []string, err error) {
	var all bytes.Buffer
	words, err = s.Pass(ctx, Flow{Out: &limited{&all, operation.MaxOutput}})
	return all.Bytes(), words, err
}

type limited struct {
	io.Writer
	left int
}

func (l *limited) Write(p []byte) (int, error) {
	if l.left -= len(p); l.left < 0 {
		return 0, operation.ErrTooLarge
	}
	return l.Writer.Write(p)
}

// ErrQuiet ends a Flow that has heard nothing for its Patience.
var ErrQuiet = errors.New("nothing has been printed")

// Flow says where output goes.
type Flow struct {
	Out, Err io.Writer // without Err, standard error is left for later
	// UntilErr waits for a mark on standard error, and leaves standard output for later.
	UntilErr bool
	Patience time.Duration // 0 for any
}

// Pass writes output as it comes, up to the next mark, and returns the mark's words.
func (s *Shell) Pass(ctx context.Context, f Flow) ([]string, error) {
	marked, sink := &s.out, f.Out
	if f.UntilErr {
		marked, sink = &s.err, f.Err
	}
	for {
		if f.Err != nil && !f.UntilErr {
			if err := s.err.pass(f.Err, s.nonce); err != nil {
				return nil, err
			}
		}
		if err := marked.pass(sink, s.nonce); err != nil {
			return nil, err
		}
		if words, found := marked.mark(s.nonce); found {
			return words, nil
		} else if marked.ended {
			return nil, ErrEnded
		}
		var quiet <-chan time.Time
		if f.Patience > 0 {
			quiet = time.After(f.Patience)
		}
		if err := s.fill(ctx, quiet); err != nil {
			return nil, err
		}
	}
}

// Drain collects output until both streams end, or the patience does.
func (s *Shell) Drain(ctx context.Context, patience time.Duration) {
	for end := time.After(patience); s.fill(ctx, end) == nil; {
	}
}

// Unread takes the output that has come and has not been passed on.
func (s *Shell) Unread() (stdout, stderr []byte) {
	stdout, _, _ = bytes.Cut(s.out.buf, s.nonce)
	stderr, _, _ = bytes.Cut(s.err.buf, s.nonce)
	s.out.buf, s.err.buf = nil, nil
	return stdout, stderr
}

// HandOver gives the rest of the streams to whoever talks to the program that the shell has become.
func (s *Shell) HandOver() (stdout, stderr io.Reader) { return &s.out, &s.err }

// Exit ends the shell's input and waits for it to end, so that its user has no process left.
func (s *Shell) Exit() {
	go func() { _, _ = io.WriteString(s.Stdin, "exit\n") }()
	s.Drain(context.Background(), 2*time.Second)
	s.Close()
}

// Close lets go of the process, which ends at its next read or write. Any goroutine may call it.
func (s *Shell) Close() {
	s.once.Do(func() {
		close(s.closed)
		s.Release()
		if s.OnClose != nil {
			s.OnClose()
		}
	})
}
