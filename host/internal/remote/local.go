package remote

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"
)

// localTransport runs shells on this machine.
type localTransport struct {
	dir  string
	life context.Context
	end  context.CancelFunc
}

func newLocalTransport(dir string) localTransport {
	life, end := context.WithCancel(context.Background())
	return localTransport{dir, life, end}
}

func (t localTransport) lost() error                 { return t.life.Err() }
func (t localTransport) probe(context.Context) error { return t.life.Err() }
func (t localTransport) close()                      { t.end() }

func (localTransport) dial(ctx context.Context, network, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, network, address)
}

func (t localTransport) start(_ context.Context, command string, terminal bool) (process, error) {
	cmd := exec.Command("/bin/sh", "-c", command) //nolint:noctx // the shell outlives the task that opens it
	if command == plainShell {
		cmd.Args = cmd.Args[:1]
	}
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
			return process{}, fmt.Errorf("%w: %w", errNoSession, err)
		}
		return process{}, fmt.Errorf("cannot start a local shell: %w", err)
	}
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = cmd.Wait()
	}()
	stop := context.AfterFunc(t.life, ours.close)
	p := process{stdin: ours[0], stdout: ours[1], exited: exited, release: func() {
		stop()
		ours.close()
	}}
	if !terminal {
		p.stderr = ours[2]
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
