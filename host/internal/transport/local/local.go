// Package local starts processes on the controller.
//
//	local.go           the transport, and processes on pipes
//	terminal_linux.go  processes on a terminal
package local

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"slices"
	"syscall"

	"github.com/wasible/wasible/host/internal/pty"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/transport"
)

// Transport is the connection "local".
type Transport struct{ user string }

// New returns the transport.
func New() Transport {
	if u, err := user.Current(); err == nil {
		return Transport{u.Username}
	}
	return Transport{os.Getenv("USER")}
}

// Describe drops the host's name: every local host is this machine, so they share a connection.
func (t Transport) Describe(e target.Endpoint) transport.Description {
	return transport.Description{Endpoint: target.Endpoint{Local: true, Dir: e.Dir, Timeout: e.Timeout, NoExecutor: e.NoExecutor}, Machine: "local", User: t.user}
}

// Open never fails.
func (Transport) Open(_ context.Context, e target.Endpoint, _ bool) (transport.Conn, error) {
	return conn{NewProcesses(e.Dir)}, nil
}

// Close has nothing to free.
func (Transport) Close() {}

type conn struct{ *Processes }

func (conn) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, network, address)
}

// Processes is a transport.Conn that runs each command in a child of the controller.
type Processes struct {
	dir    string
	prefix []string
	life   context.Context
	end    context.CancelFunc
}

// NewProcesses runs commands in dir. The prefix, such as "chroot /srv/box", goes before /bin/sh and its arguments.
func NewProcesses(dir string, prefix ...string) *Processes {
	life, end := context.WithCancel(context.Background())
	return &Processes{dir, prefix, life, end}
}

func (t *Processes) Err() error                 { return t.life.Err() }
func (t *Processes) Ping(context.Context) error { return t.life.Err() }
func (t *Processes) Close()                     { t.end() }

func (t *Processes) Start(_ context.Context, command string, terminal bool) (transport.Process, error) {
	argv := slices.Concat(t.prefix, []string{"/bin/sh"})
	if command != transport.Shell {
		argv = append(argv, "-c", command)
	}
	cmd := exec.Command(argv[0], argv[1:]...) // it outlives the task that starts it
	cmd.Dir = t.dir
	// In a session of its own, a command's "kill 0" cannot reach the controller.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: terminal}
	open := openPipes
	if terminal {
		open = openTerminal
	}
	ours, theirs, err := open()
	if err == nil {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs[0], theirs[1], theirs[2]
		err = cmd.Start()
	}
	theirs.close()
	if err != nil {
		ours.close()
		if errors.Is(err, syscall.EMFILE) {
			return transport.Process{}, fmt.Errorf("%w: %w", transport.ErrNoRoom, err)
		}
		return transport.Process{}, fmt.Errorf("cannot start a local shell: %w", err)
	}
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = cmd.Wait()
	}()
	stop := context.AfterFunc(t.life, ours.close)
	p := transport.Process{Stdin: ours[0], Stdout: ours[1], Exited: exited, Release: func() {
		stop()
		ours.close()
	}}
	p.Status = func() int {
		if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
			return -int(status.Signal())
		}
		return cmd.ProcessState.ExitCode()
	}
	p.Terminate = func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	if !terminal {
		p.Stderr = ours[2]
	}
	return p, nil
}

// stdio is one side's stdin, stdout and stderr.
type stdio [3]*os.File

func (files stdio) close() {
	for _, f := range files {
		if f != nil {
			_ = f.Close()
		}
	}
}

func openPipes() (ours, theirs stdio, err error) {
	if theirs[0], ours[0], err = os.Pipe(); err != nil {
		return ours, theirs, err
	}
	if ours[1], theirs[1], err = os.Pipe(); err != nil {
		return ours, theirs, err
	}
	ours[2], theirs[2], err = os.Pipe()
	return ours, theirs, err
}

func openTerminal() (ours, theirs stdio, err error) {
	end, terminal, err := pty.Open()
	return stdio{end, end}, stdio{terminal, terminal, terminal}, err
}
