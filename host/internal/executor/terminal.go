package executor

import (
	"io"
	"os"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/pty"
)

// TakeTerminal moves this process to a session with a terminal on which nothing is typed or shown. It is for a host
// whose sudo insists on one, since commands may call sudo too. The login's own carries the executor's frames, so
// they cannot have that. It returns nil if it cannot.
func TakeTerminal() *os.File {
	ours, terminal, err := pty.Open()
	if err != nil {
		return nil
	}
	if group, err := unix.Getpgid(os.Getppid()); err == nil {
		_ = unix.Setpgid(0, group) // the leader of a group cannot start a session
	}
	if _, err := unix.Setsid(); err != nil || unix.IoctlSetInt(int(terminal.Fd()), unix.TIOCSCTTY, 0) != nil {
		closeAll(ours, terminal)
		return nil
	}
	go func() { _, _ = io.Copy(io.Discard, ours) }()
	return terminal
}

// vacateTerminal takes it from a command that is left to finish: whoever has it is hung up on when this process ends.
func (h *Host) vacateTerminal() {
	if h.Terminal != nil {
		if p, err := (command{Program: "/bin/sh", Argv: []string{"sh", "-c", ":"}, Terminal: h.Terminal}).start(); err == nil {
			<-p.exited
		}
	}
}
