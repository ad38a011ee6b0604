package remote

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/host/internal/profile"
	"github.com/wasible/wasible/host/internal/remote/shell"
	"github.com/wasible/wasible/host/internal/transport"
	"github.com/wasible/wasible/sdk/protocol"
)

func isRaw(c *operation.Call) bool { return c.Kind() == protocol.OpExec && c.Raw }

// raw hands a line to the login shell, which need not be a POSIX one. Nothing is put on the host.
func (t *Target) raw(ctx context.Context, c *operation.Call, op *Op) error {
	if len(c.Argv) != 3 || c.Argv[0] != "/bin/sh" || c.Argv[1] != "-c" || c.Argv[2] == "" ||
		c.Open != nil || len(c.Env) > 0 || c.Dir+c.Detach != "" || c.Timeout != 0 || c.Query {
		c.Finish(operation.Failf(protocol.Invalid, "a raw command is /bin/sh, -c and a line, with no input, env, dir, timeout, detach or query"))
		return nil
	}
	if len(t.env) > 0 {
		t.login.pool.warnOnce("raw module does not support the environment keyword")
	}
	if op.Secret && shell.Becomes(t.become) {
		return t.rawInSecret(ctx, c, op.Terminal)
	}
	s, err := t.startRaw(ctx, c.Argv[2], op.Terminal)
	if err != nil {
		return err
	}
	profile.CountTrip(ctx)
	out, errOut, over := &gated{w: c.Out}, &gated{w: c.Err}, make(chan struct{})
	go func() {
		defer close(over)
		stdout, stderr := s.HandOver()
		var copying sync.WaitGroup
		copying.Go(func() { _, _ = io.Copy(errOut, stderr) })
		_, _ = io.Copy(out, stdout)
		copying.Wait()
		<-s.Exited
	}()
	if !s.OnTerminal() {
		go func() { _ = s.Stdin.Close() }()
	}
	select {
	case <-over:
		s.Close()
	case <-ctx.Done():
		_, _ = out.shut(), errOut.shut()
		t.stopRaw(s, c.Argv[2], over)
		c.InDoubt = true
		return ctx.Err()
	}
	if c.Result.RC = s.Status(); c.Result.RC == transport.NoStatus {
		if lost := t.conn.probe(ctx); lost != nil {
			c.InDoubt = true
			return lost
		}
	}
	c.Finish(errors.Join(out.shut(), errOut.shut()))
	return nil
}

func (t *Target) startRaw(ctx context.Context, line string, onTerminal bool) (*shell.Shell, error) {
	if err := t.attach(ctx); err != nil {
		return nil, err
	}
	// A link can die unnoticed while idle, and once the line is sent it cannot be sent again.
	if t.conn.link.Ping(ctx) != nil {
		if err := t.attach(ctx); err != nil {
			return nil, err
		}
	}
	return t.conn.start(ctx, t.become, func(st shell.Starter) (*shell.Shell, error) {
		wanted := st
		wanted.Terminal = st.Terminal || onTerminal
		s, err := wanted.Run(ctx, line)
		if errors.Is(err, transport.ErrNoTerminal) && !st.Terminal {
			return st.Run(ctx, line)
		}
		return s, err
	})
}

// finishPatience bounds the wait for a package manager, which on a terminal may be asking a question.
const finishPatience = 10 * time.Minute

// stopRaw can only tell by the line's words whether a package manager runs. It would not outlive its connection.
func (t *Target) stopRaw(s *shell.Shell, line string, over <-chan struct{}) {
	wait := func(patience time.Duration) {
		select {
		case <-over:
		case <-time.After(patience):
		}
		s.Close()
	}
	if !operation.NamesPackageManager(line) {
		s.Terminate()
		wait(operation.Grace)
		return
	}
	conn := t.conn
	t.letGo(false)
	t.conn = nil
	t.login.pool.warnOnce("a raw command that runs a package manager is left to finish, and the run waits for it at its end")
	t.login.pool.finishing.Go(func() {
		wait(finishPatience)
		conn.leave()
	})
}

// gated passes on output until it is shut or fails, and then drops it.
type gated struct {
	mu  sync.Mutex
	w   io.Writer
	err error
}

func (g *gated) Write(p []byte) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.w != nil && g.err == nil {
		_, g.err = g.w.Write(p)
	}
	return len(p), nil
}

func (g *gated) shut() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.w = nil
	return g.err
}

// rawInSecret uses the executor after all, since sudo logs its command line and may log its streams.
func (t *Target) rawInSecret(ctx context.Context, c *operation.Call, onTerminal bool) error {
	plain := &Target{login: t.login, become: t.become}
	defer plain.Close()
	op := protocol.Op{Op: protocol.OpExec, Argv: c.Argv}
	if onTerminal {
		op.Argv = append([]string{"/bin/sh", "-c", `exec "$@" 2>&1`, "sh"}, c.Argv...)
	}
	results, err := plain.Do(ctx, []Op{{Op: op}})
	if c.InDoubt = plain.inDoubt; err != nil {
		return err
	}
	r := results[0]
	if onTerminal {
		r.Stdout = bytes.ReplaceAll(r.Stdout, []byte("\n"), []byte("\r\n"))
	}
	_, outErr := c.Out.Write(r.Stdout)
	_, errErr := c.Err.Write(r.Stderr)
	c.Result = protocol.Result{RC: r.RC, Error: r.Error}
	c.Finish(errors.Join(outErr, errErr))
	return nil
}
