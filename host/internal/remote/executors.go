package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/wasible/wasible/host/internal/clock"
	"github.com/wasible/wasible/host/internal/executor"
	"github.com/wasible/wasible/host/internal/executor/link"
	"github.com/wasible/wasible/host/internal/executor/wire"
	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/host/internal/remote/install"
	"github.com/wasible/wasible/host/internal/remote/shell"
	"github.com/wasible/wasible/host/internal/transport"
)

// running is an executor, which all tasks of one user on one connection share. The connection's lock guards it.
type running struct {
	*link.Client // nil while it is being started
	process      *shell.Shell
	become       Become
	users        int
	home         atomic.Pointer[string] // once a task has asked

	// When a new login was last known to be like its own, by the machine's count of changes and by the clock.
	checkedAt uint64
	checked   time.Time
}

// freshFor is how long a login is taken to stay as it is while no task changes the machine.
const freshFor = 2 * time.Second

// executor returns the user's, for the caller to release. It is nil if the host cannot run one.
func (c *connection) executor(ctx context.Context, become Become) (*running, error) {
	for ctx.Err() == nil {
		c.mu.Lock()
		e, unable, changed := c.executors[become], c.unable[become], c.changed.next()
		switch {
		case unable:
			c.mu.Unlock()
			return nil, nil
		case e == nil || e.Client != nil && e.Err() != nil:
			e = &running{become: become, users: 1, checkedAt: c.login.machine.changes.Load()}
			c.executors[become] = e
			c.mu.Unlock()
			return c.launch(ctx, e)
		case e.Client != nil:
			e.users++
			c.mu.Unlock()
			return e, nil
		}
		c.mu.Unlock()
		resume := clock.Queue(ctx)
		select {
		case <-changed:
		case <-ctx.Done():
		}
		resume()
	}
	return nil, ctx.Err()
}

func (c *connection) launch(ctx context.Context, e *running) (*running, error) {
	process, client, err := c.tryLaunch(ctx, e.become, false)
	if errors.Is(err, errNoHello) {
		process, client, err = c.tryLaunch(ctx, e.become, true)
	}
	_, unable := errors.AsType[*install.UnableError](err)
	if unable = unable || errors.Is(err, errNoHello); unable {
		c.login.pool.warnOnce(fmt.Sprintf("wasible's executor cannot run on %s (%s), so it works through the shell, which is slower; "+
			"wasible_executor=false chooses that without this warning", c.login.endpoint.Name, err))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.changed.raise()
	if err != nil {
		delete(c.executors, e.become)
		if c.unable[e.become] = unable; unable {
			err = nil
		}
		return nil, err
	}
	e.process, e.Client, e.checked = process, client, time.Now()
	if shell.IsUnprivileged(e.become) {
		c.login.machine.hasGuests.Store(true)
	}
	return e, nil
}

var errNoHello = errors.New("it does not start")

// uploadPatience is for the slowest link on which anyone runs playbooks.
const uploadPatience = 10 * time.Minute

func (c *connection) tryLaunch(ctx context.Context, become Become, distrust bool) (*shell.Shell, *link.Client, error) {
	key := wire.NewKey()
	launch := install.Launch{IsGuest: shell.IsUnprivileged(become), Distrust: distrust}
	if !shell.Becomes(become) {
		launch.SFTP, _ = c.link.(transport.SFTPServer)
	}
	s, err := c.start(ctx, become, func(st shell.Starter) (*shell.Shell, error) {
		return st.Start(ctx, func(s *shell.Shell) string {
			launch.Args = link.Settings{Key: key.Public(), Tag: c.login.machine.tag, OnTerminal: s.OnTerminal(), Profiles: c.login.profiles(become)}.Args()
			return launch.Script()
		})
	})
	if err != nil {
		return nil, nil, err
	}
	defer clock.Queue(ctx)() // an upload is not the task's doing
	limited, cancel := context.WithTimeout(ctx, uploadPatience)
	defer cancel()
	var client *link.Client
	if err = launch.Attend(limited, s); err == nil {
		client, err = c.greet(limited, s, key)
	}
	if err == nil {
		return s, client, nil
	}
	s.Close()
	if ctx.Err() != nil {
		return nil, nil, ctx.Err()
	} else if lost := c.link.Ping(ctx); lost != nil {
		return nil, nil, c.login.unreachable(lost)
	} else if _, unable := errors.AsType[*install.UnableError](err); !unable {
		err = fmt.Errorf("%w: %w", errNoHello, err)
	}
	return nil, nil, err
}

// greet waits for the executor's key, and from then on ends the client with the process.
func (c *connection) greet(ctx context.Context, s *shell.Shell, key wire.Key) (*link.Client, error) {
	stdout, stderr := s.HandOver()
	complaint := make(chan string, 1)
	go func() {
		var said shell.Tail
		_, _ = io.Copy(&said, stderr)
		complaint <- operation.LastWords(string(said))
	}()
	type greeting struct {
		client *link.Client
		err    error
	}
	greeted := make(chan greeting, 1)
	go func() {
		client, err := link.Dial(key, stdout, s.Stdin)
		greeted <- greeting{client, err}
	}()
	select {
	case g := <-greeted:
		if g.err == nil {
			go watch(s, g.client)
			return g.client, nil
		}
	case <-time.After(5 * c.login.timeout()):
	case <-ctx.Done():
	}
	select {
	case said := <-complaint:
		return nil, errors.New(said)
	case <-time.After(time.Second):
		return nil, errors.New("no answer")
	}
}

var errExecutorEnded = errors.New("the executor on the host ended before the operation did, so its outcome is unknown")

func watch(s *shell.Shell, client *link.Client) {
	select {
	case <-client.Done():
	case <-s.Exited:
		// What the login's profile has started may hold the streams open.
		select {
		case <-client.Done():
		case <-time.After(2 * time.Second):
			client.Fail(errExecutorEnded)
		}
	}
	s.Close()
}

// profiles are the shells that run on the way to a user's executor.
func (l *login) profiles(become Become) (profiles []executor.Profile) {
	if l.endpoint.Transport() == "ssh" {
		if !shell.Becomes(become) {
			return []executor.Profile{{}}
		}
		profiles = append(profiles, executor.Profile{User: l.user})
	}
	runsShell, isLogin := shell.RunsProfile(become)
	if runsShell {
		profiles = append(profiles, executor.Profile{IsLogin: isLogin})
	}
	return profiles
}

// release ends an executor that has been replaced, when its last task has done with it.
func (c *connection) release(e *running, isStale bool) {
	c.mu.Lock()
	if isStale && c.executors[e.become] == e {
		delete(c.executors, e.become)
	}
	e.users--
	isOver := e.users == 0 && c.executors[e.become] != e
	c.changed.raise()
	c.mu.Unlock()
	if isOver {
		e.end()
	}
}

// dismissOne ends an idle executor whose user matches, and reports whether there was one.
func (c *connection) dismissOne(matches func(Become) bool) bool {
	c.mu.Lock()
	for become, e := range c.executors {
		if e.users == 0 && matches(become) {
			delete(c.executors, become)
			c.mu.Unlock()
			e.end()
			return true
		}
	}
	c.mu.Unlock()
	return false
}

// end waits for the process, so that its user has none left.
func (e *running) end() {
	go e.Quit()
	select {
	case <-e.process.Exited:
	case <-e.Done():
	case <-time.After(2 * time.Second):
	}
	e.Fail(errExecutorEnded)
	e.process.Close()
}
