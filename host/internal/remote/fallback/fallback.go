// Package fallback carries out the operations on a host that cannot run the executor.
// Each batch gets a fresh /bin/sh, and each operation is a script for it and a round trip.
// The host needs the utilities of GNU or BusyBox.
//
//   - fallback.go: a task and its shells.
//   - answer.go, records.go, errors.go: reading what a script prints.
//   - queries.go, changes.go, exec.go, script.go: the scripts. sh/ is their library.
//   - fence.go: what an outside plugin cannot do here.
//   - net.go: sockets, through the transport.
package fallback

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/network"
	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/host/internal/profile"
	"github.com/wasible/wasible/host/internal/remote/shell"
	"github.com/wasible/wasible/sdk/protocol"
)

// Host is a connection, as one user.
type Host interface {
	// Shell starts one when there is room for it. One that isUrgent does not wait for others to end.
	Shell(ctx context.Context, isUrgent bool, first func(*shell.Shell) string) (*shell.Shell, error)
	// Ping is a round trip.
	Ping(ctx context.Context) error
	// Dial opens a socket from the host.
	Dial(ctx context.Context, address string) (net.Conn, error)
	// Tag marks the files staged on the machine.
	Tag() string
	// IsFirstIn reports whether nothing has been written to a folder in this run.
	IsFirstIn(folder string) bool
	// Edit lets one of this run's conditional writes go on at a time.
	Edit(ctx context.Context) (done func(), err error)
}

// Task is one task's use of a host. It is not safe for concurrent use.
type Task struct {
	host    Host
	env     map[string]string
	network *network.Task
	sh      *session
	temps   []string
	fence   *fence.Fence // of the network operation that is under way
	broken  error        // why a network operation has lost its way to the host
}

// NewTask returns a task with some variables of its own.
func NewTask(host Host, env map[string]string) *Task {
	t := &Task{host: host, env: env}
	t.network = network.New(outside{t})
	return t
}

// session is a shell that has been given the library.
type session struct {
	*shell.Shell
	pid       string
	umask     int
	dir, home string
	isJoined  bool // it has no standard error of its own
}

// Run carries out calls until a change fails. After an error, the one that was under way is in doubt.
func (t *Task) Run(ctx context.Context, calls []*operation.Call) error {
	defer t.leave()
	return operation.Each(ctx, calls, t.do)
}

func (t *Task) do(ctx context.Context, c *operation.Call) error {
	if err := t.admit(c); err != nil {
		c.Finish(err)
		return nil
	}
	switch c.Kind() {
	case protocol.OpExec:
		return t.exec(ctx, c)
	case protocol.OpWrite:
		if !c.Touches() {
			return t.write(ctx, c)
		}
	}
	if network.Serves(c.Kind()) {
		return t.useNetwork(ctx, c)
	}
	if err := t.ready(ctx); err != nil {
		return err
	}
	said, err := t.ask(ctx, c, t.script(c)+lookScript(c))
	if err == nil && c.Result.Error == nil {
		c.Finish(t.accept(c, said))
	}
	return err
}

func (t *Task) ready(ctx context.Context) (err error) {
	if t.sh == nil {
		t.sh, err = t.open(ctx, false)
	}
	return err
}

func (t *Task) open(ctx context.Context, isUrgent bool) (*session, error) {
	sh, err := t.host.Shell(ctx, isUrgent, func(s *shell.Shell) string {
		return fmt.Sprintf("_tag=%s _probe=%s _tty=%s\n%s_hello", t.host.Tag(), operation.RandomName(), setIf(s.OnTerminal()), library())
	})
	if err != nil {
		return nil, err
	}
	s := &session{Shell: sh}
	if err := s.readHello(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func setIf(on bool) string { return strings.TrimPrefix(flag(on), "0") }

func (s *session) readHello(ctx context.Context) error {
	body, words, err := s.Section(ctx)
	if s.isJoined = err == nil && len(words) == 1 && words[0] == "joined"; s.isJoined {
		body, _, err = s.Section(ctx)
	} else if err == nil {
		_, err = s.Pass(ctx, shell.Flow{Err: io.Discard, UntilErr: true})
	}
	if err != nil {
		return err
	}
	fields := strings.Split(string(body), "\x00")
	if len(fields) != 5 {
		return shell.ErrGarbled
	}
	umask, err := strconv.ParseUint(fields[1], 8, 12)
	if err != nil {
		return shell.ErrGarbled
	}
	s.pid, s.umask, s.dir, s.home = fields[0], int(umask), fields[2], fields[3]
	return nil
}

// leave ends the batch's shell.
func (t *Task) leave() {
	if t.sh != nil {
		t.sh.Exit()
		t.sh = nil
	}
}

// drop lets go of a shell that cannot take another script.
func (t *Task) drop() {
	if t.sh != nil {
		t.sh.Close()
		t.sh = nil
	}
}

// ask runs a script, and returns what it has printed last. A failure ends the call.
func (t *Task) ask(ctx context.Context, c *operation.Call, script string) (said string, err error) {
	profile.CountTrip(ctx)
	a := &answer{task: t, sh: t.sh, call: c}
	ctx, a.giveUp = context.WithCancelCause(ctx)
	defer a.giveUp(nil)
	t.sh.Send("", script+"; _end")
	if said, err = a.read(ctx); err == nil {
		return said, nil
	}
	stopped := !errors.Is(err, shell.ErrEnded) && t.interrupt(ctx, a)
	t.drop()
	c.InDoubt = !stopped || c.IsChange() && !a.isRunning && c.Open == nil
	if failed, is := errors.AsType[contentError](context.Cause(ctx)); is {
		c.Finish(failed.error)
		return "", nil
	}
	return "", err
}

// interrupt ends, from a second shell, whatever the first is running. It reports whether it could.
func (t *Task) interrupt(ctx context.Context, a *answer) bool {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), operation.Grace+20*time.Second)
	defer cancel()
	if !a.isRunning {
		a.sh.Close() // it dies of its next mark, instead of going on
	}
	other, err := t.open(ctx, true)
	if err != nil {
		return false
	}
	defer other.Exit()
	other.Send("", invoke("_interrupt", a.sh.pid)+"; _end")
	_, words, err := other.Section(ctx)
	if a.isRunning {
		a.lastWords(ctx)
	}
	return err == nil && strings.Join(words, " ") == "end ok"
}

// Close closes the task's streams and removes its temporary folders.
func (t *Task) Close() {
	t.network.Close()
	if len(t.temps) == 0 {
		return
	}
	remove := protocol.Op{Op: protocol.OpExec, Argv: append([]string{"/bin/sh", "-c", operation.RemoveTemps, "sh"}, t.temps...), Dir: "/"}
	t.temps, t.env = nil, nil // the task's PATH need not have find
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	_ = t.Run(ctx, []*operation.Call{{Op: remove, Out: io.Discard, Err: io.Discard}}) // no one is left to tell
}
