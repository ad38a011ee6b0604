// Package launcher enters a host through a program on the controller, such as chroot or docker exec.
package launcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/wasible/wasible/host/internal/transport"
	"github.com/wasible/wasible/host/internal/transport/local"
)

// Find returns the path of a program. An ordinary user's PATH lacks the sbin folders, where chroot is.
func Find(program string) (string, error) {
	path, err := exec.LookPath(program)
	if err == nil {
		return path, nil
	}
	if !strings.Contains(program, "/") {
		for _, dir := range []string{"/sbin/", "/usr/sbin/", "/usr/local/sbin/"} {
			if path, err := exec.LookPath(dir + program); err == nil {
				return path, nil
			}
		}
	}
	return "", fmt.Errorf("cannot run %s: %w", program, errors.Unwrap(err))
}

// Command is what goes before /bin/sh and its arguments, for a process on pipes and for one on a terminal.
type Command struct{ OnPipes, OnTerminal []string }

// patience is how many of the endpoint's timeouts the program may take: it is slow when a whole play starts at once.
const patience = 5

// Open checks that the command leads to a shell, so that a host which cannot be entered fails in the program's own words.
func Open(ctx context.Context, command Command, timeout time.Duration) (transport.Conn, error) {
	c := &conn{
		prefix: command.OnPipes, limit: patience * cmp.Or(timeout, 10*time.Second),
		onPipes: local.NewProcesses("", command.OnPipes...), onTerminal: local.NewProcesses("", command.OnTerminal...),
	}
	c.life, c.end = context.WithCancelCause(context.Background())
	if err := c.try(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

type conn struct {
	prefix              []string
	limit               time.Duration
	onPipes, onTerminal *local.Processes
	life                context.Context
	end                 context.CancelCauseFunc
}

func (c *conn) Start(ctx context.Context, command string, terminal bool) (transport.Process, error) {
	if terminal {
		return c.onTerminal.Start(ctx, command, true)
	}
	return c.onPipes.Start(ctx, command, false)
}

func (c *conn) Err() error { return context.Cause(c.life) }

// Ping enters again, since nothing else tells that a container has stopped.
func (c *conn) Ping(ctx context.Context) error {
	if c.Err() != nil {
		return c.Err()
	}
	if err := c.try(ctx); errors.As(err, new(noEntry)) {
		c.end(err)
	}
	return cmp.Or(c.Err(), ctx.Err())
}

func (c *conn) Close() {
	c.end(nil)
	c.onPipes.Close()
	c.onTerminal.Close()
}

// noEntry is a failure of the host, as opposed to one of the controller to start the program.
type noEntry string

func (e noEntry) Error() string { return string(e) }

// maxComplaint bounds what is kept of the program's errors, which the host can write too.
const maxComplaint = 2000

type complaint []byte

func (c *complaint) Write(p []byte) (int, error) {
	*c = append(*c, p[:min(len(p), maxComplaint-len(*c))]...)
	return len(p), nil
}

// try runs a shell that does nothing.
func (c *conn) try(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, c.limit)
	defer cancel()
	var said complaint
	cmd := exec.CommandContext(limited, c.prefix[0], slices.Concat(c.prefix[1:], []string{"/bin/sh", "-c", ":"})...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // so that the operator's Ctrl-C is not taken for the host's failure
	cmd.Stderr, cmd.WaitDelay = &said, time.Second
	switch err := cmd.Run(); {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return noEntry(fmt.Sprintf("%s started no shell within %s", c.prefix[0], c.limit))
	case errors.As(err, new(*exec.ExitError)):
		return noEntry(cmp.Or(strings.Join(strings.Fields(string(said)), " "), c.prefix[0]+": "+err.Error()))
	default:
		return err
	}
}
