package executor

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/executor/confine"
	"github.com/wasible/wasible/host/internal/executor/place"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

// ErrAbandoned, as the cause of a context's end, leaves a command running: no one has asked to stop it.
var ErrAbandoned = errors.New("the controller has gone")

// command is a program, ready to start.
type command struct {
	Program, Dir string
	Argv, Env    []string
	// Terminal, if set, is this process's, and keeps the command in its session.
	Terminal *os.File
	// Terms, if set, confine it.
	Terms *confine.Terms
}

func searchPath(env map[string]string) string {
	if folders, set := env["PATH"]; set {
		return folders
	}
	return "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin" // what the shell that starts a module has
}

// findProgram searches as execvp does, from a folder. The result is relative if what it searched is.
func findProgram(dir, name, folders string) (string, error) {
	if strings.Contains(name, "/") {
		folders = ""
	}
	failure := unix.ENOENT
	for folder := range strings.SplitSeq(folders, ":") {
		file := name
		if !strings.Contains(name, "/") {
			file = cmp.Or(folder, ".") + "/" + name
		}
		st, err := stat(within(dir, file))
		if typeOf(st) == protocol.TypeFile && unix.Access(within(dir, file), unix.X_OK) == nil {
			return file, nil
		} else if err == nil && name != "" || errors.Is(err, unix.EACCES) {
			failure = unix.EACCES
		}
	}
	return "", failure
}

func (t *Task) prepare(ctx context.Context, c *operation.Call, argv []string) (cmd command, err error) {
	env := t.environment(c.Env)
	cmd = command{Argv: argv, Dir: cmp.Or(t.locate(c.Dir), t.host.Dir), Terminal: t.host.Terminal}
	var temp string
	if cmd.Terms, temp, err = t.termsOf(ctx, c); err != nil {
		return cmd, err
	} else if temp != "" {
		env["TMPDIR"] = temp
	}
	if c.Dir != "" {
		if t.guard != nil && !c.Confinement.Has(fence.GoesAnywhere) {
			dir, err := t.find(c.Dir, fence.Following)
			if dir.Close(); isBreach(err) {
				return cmd, err
			}
		}
		if err := unix.Access(cmd.Dir+"/.", unix.X_OK); err != nil {
			return cmd, operation.About(c.Dir, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		cmd.Env = append(cmd.Env, name+"="+env[name])
	}
	cmd.Program, err = findProgram(cmd.Dir, argv[0], searchPath(env))
	return cmd, operation.About(argv[0], err)
}

// process is a command that has been started.
type process struct {
	pid     int
	exited  chan struct{}
	status  int // minus the signal, if one has ended it
	outputs []*os.File
	argv    []string
	broker  *confine.Broker // if it is confined
}

// cleanSlate keeps from commands what this process has inherited: ignored signals and open files.
var cleanSlate = sync.OnceFunc(func() {
	for _, s := range []os.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU} {
		if signal.Ignored(s) {
			signal.Notify(make(chan os.Signal, 1), s) // one that is caught is reset for a child
		}
	}
	for fd := 3; fd < 256; fd++ {
		unix.CloseOnExec(fd)
	}
})

func (cmd command) start(files ...*os.File) (*process, error) {
	cleanSlate()
	attr := &os.ProcAttr{Dir: cmd.Dir, Env: cmd.Env, Files: files, Sys: &syscall.SysProcAttr{Setsid: true}}
	if cmd.Terminal != nil {
		attr.Sys = &syscall.SysProcAttr{Foreground: true, Ctty: int(cmd.Terminal.Fd())}
	}
	started, broker, err := cmd.launch(attr)
	if err != nil {
		return nil, operation.About(cmd.Argv[0], err)
	}
	p := &process{pid: started.Pid, exited: make(chan struct{}), status: -1, broker: broker, argv: cmd.Argv}
	go func() {
		defer close(p.exited)
		if state, err := started.Wait(); err == nil {
			p.status = state.ExitCode()
			if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
				p.status = -int(status.Signal())
			}
		}
	}()
	return p, nil
}

// startOnPipes returns the other end of the command's input, for the caller to close.
func (cmd command) startOnPipes(hasInput bool) (p *process, stdin *os.File, err error) {
	var ours, theirs [3]*os.File
	if !hasInput {
		theirs[0], _ = os.Open(os.DevNull) // a chroot may have none
	}
	if theirs[0] == nil {
		theirs[0], ours[0], err = os.Pipe()
	}
	if err == nil {
		if ours[1], theirs[1], err = os.Pipe(); err == nil {
			ours[2], theirs[2], err = os.Pipe()
		}
	}
	if err == nil {
		p, err = cmd.start(theirs[:]...)
	}
	closeAll(theirs[:]...)
	if err != nil {
		closeAll(ours[:]...)
		return nil, nil, err
	}
	p.outputs = ours[1:]
	return p, ours[0], nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

func (t *Task) exec(ctx context.Context, c *operation.Call) error {
	if c.Subject != "" {
		if _, err := place.Named(t.locate(c.Subject)).Stat(false); err != nil {
			return operation.About(c.Argv[0], unix.ENOENT)
		}
	}
	cmd, err := t.prepare(ctx, c, c.Argv)
	if err != nil {
		return err
	} else if c.Detach != "" {
		return t.detach(c, cmd)
	}
	limited, cancel := c.Limited(ctx)
	defer cancel()
	err = t.run(limited, c, cmd, c.Open)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return operation.Overdue(c.Argv[0], c.Patience(0), c.InDoubt)
	}
	return err
}

// run runs a program to its end, or stops it when the context ends or its input or output fails.
func (t *Task) run(ctx context.Context, c *operation.Call, cmd command, input func() (io.ReadCloser, error)) error {
	t.accounts = nil
	p, stdin, err := cmd.startOnPipes(input != nil)
	if err != nil {
		return err
	}
	running, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var feeding sync.WaitGroup
	defer feeding.Wait()
	defer stdin.Close()
	if input == nil {
		closeAll(stdin)
	} else {
		feeding.Go(func() {
			if err := feed(stdin, input); err != nil {
				// The command must not take half of its input for the whole.
				fail(err)
				_ = unix.Kill(-p.pid, unix.SIGKILL)
			}
		})
	}
	output := follow(p, fail, c.Out, c.Err)
	select {
	case <-output.ended:
	case <-running.Done():
	}
	cause := context.Cause(running)
	if cause != nil {
		c.InDoubt = errors.Is(cause, ErrAbandoned) || !p.stop()
		output.end()
	}
	denials := p.release()
	if c.InDoubt {
		t.left = append(t.left, p)
		return cause
	}
	closeAll(p.outputs...)
	c.Result.RC = p.status
	return cmp.Or(cause, report(c, denials))
}

// feed closes the pipe after the whole input. A command need not read it all.
func feed(stdin *os.File, input func() (io.ReadCloser, error)) error {
	content, err := input()
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	err = pour(context.Background(), stdin, content)
	if err == nil || errors.Is(err, unix.EPIPE) || errors.Is(err, os.ErrClosed) {
		closeAll(stdin)
		return nil
	}
	return err
}
