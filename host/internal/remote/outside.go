package remote

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/wasible/wasible/host/internal/clock"
	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/host/internal/remote/shell"
	"github.com/wasible/wasible/host/internal/transport"
	"github.com/wasible/wasible/sdk/protocol"
)

// outside is a connection as the fallback's Host.
type outside struct {
	*connection
	become Become
}

// notStartedError is a failure to start a shell: to reach the host, or to become the user.
type notStartedError struct{ error }

func (e notStartedError) Unwrap() error { return e.error }

func (o outside) Shell(ctx context.Context, isUrgent bool, first func(*shell.Shell) string) (*shell.Shell, error) {
	start := o.start
	if isUrgent {
		start = o.startAside
	}
	s, err := start(ctx, o.become, func(st shell.Starter) (*shell.Shell, error) { return st.Start(ctx, first) })
	if err != nil {
		return nil, notStartedError{err}
	}
	return s, nil
}

func (o outside) Ping(ctx context.Context) error { return o.link.Ping(ctx) }

func (o outside) Tag() string { return o.login.machine.tag }

func (o outside) IsFirstIn(folder string) bool {
	_, swept := o.login.machine.swept.LoadOrStore(folder, true)
	return !swept
}

func (o outside) Edit(ctx context.Context) (done func(), err error) {
	defer clock.Queue(ctx)()
	select {
	case o.login.machine.editing <- struct{}{}:
		return func() { <-o.login.machine.editing }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (o outside) Dial(ctx context.Context, address string) (net.Conn, error) {
	unable := func(why string) error {
		return fmt.Errorf("cannot reach %s: the executor does not run on this host, and %s", address, why)
	}
	network := "tcp"
	if strings.HasPrefix(address, "/") {
		network = "unix"
	}
	dialer, can := o.link.(transport.Dialer)
	switch {
	case !can:
		return nil, unable("its connection has no tunnels")
	case network == "unix" && shell.IsUnprivileged(o.become):
		return nil, unable("a tunnel would have the rights of the login user, not those of " + o.become.User)
	}
	conn, err := dialer.Dial(ctx, network, address)
	switch refusal, isRefusal := errors.AsType[*transport.DialError](err); {
	case !isRefusal:
		return conn, err
	case refusal.Forbidden:
		return nil, unable("sshd forbids tunnels")
	case strings.Contains(strings.ToLower(refusal.Reason), "connection refused"):
		return nil, operation.Errno(111, "Connection refused", "")
	default:
		return nil, operation.Failf(protocol.Failed, "%s", refusal.Reason)
	}
}
