package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/transport"
)

// errStillborn is a session that ends without a word. Dropbear does that to a
// new session when the program of another ends at the wrong moment.
var errStillborn = errors.New("the server closes the session before a shell has started")

// maxUnanswered is how much is sent to a session that may be stillborn. For more, Dropbear
// would widen the window of the closed channel, which our SSH library takes for a fatal error.
const maxUnanswered = 4 << 10

// Starter starts shells on one connection, as one user.
type Starter struct {
	Conn     transport.Conn
	Via      string // the transport's name
	Become   target.Become
	Terminal bool
	Timeout  time.Duration
}

// Start returns a shell that has been sent its first script, which it gets from first.
// The error is ErrNeedsTerminal, transport.ErrNoRoom, a failure to become, or an unreachable host.
func (st Starter) Start(ctx context.Context, first func(*Shell) string) (s *Shell, err error) {
	for range 4 {
		s, err = st.start(ctx, "", func(ctx context.Context, s *Shell) error {
			script := first(s)
			early, late := script, ""
			if len(script) > maxUnanswered {
				early, late = ":", script
			}
			s.Send(s.Preamble(), early)
			var noise Tail
			_, err := s.Pass(ctx, Flow{Out: &noise})
			if err != nil {
				s.out.buf = append(noise, s.out.buf...) // it may say why
			} else if late != "" {
				s.Send("", late)
			}
			return err
		})
		if !errors.Is(err, errStillborn) {
			break
		}
	}
	return s, err
}

// Tail keeps the end of what is written to it.
type Tail []byte

func (t *Tail) Write(p []byte) (int, error) {
	*t = append((*t)[max(0, len(*t)-1000):], p...)
	return len(p), nil
}

// Run hands a line to the login shell, or with become to /bin/sh. Its output has no marks.
func (st Starter) Run(ctx context.Context, line string) (*Shell, error) {
	return st.start(ctx, line, func(context.Context, *Shell) error { return nil })
}

func (st Starter) start(ctx context.Context, line string, greet func(context.Context, *Shell) error) (*Shell, error) {
	d := dialogue{st.Become, operation.RandomName(), st.Terminal}
	command, err := d.command(line)
	if err != nil {
		return nil, err
	}
	limit := st.Timeout + 2*time.Second
	if d.Password == "" {
		limit *= 5 // no prompt can have been missed, and a busy host is slow
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	p, err := st.Conn.Start(limited, command, d.terminal)
	if err != nil {
		return nil, st.explain(ctx, err, limit, "")
	}
	s := newShell(p)
	if Becomes(d.Become) {
		err = d.hold(limited, s, line != "")
	}
	if err == nil {
		err = greet(limited, s)
	}
	if errors.Is(err, ErrEnded) {
		s.Drain(limited, time.Second)
	}
	if err != nil {
		s.Close()
		return nil, st.explain(ctx, err, limit, string(s.out.buf)+string(s.err.buf))
	}
	return s, nil
}

func (st Starter) explain(ctx context.Context, err error, limit time.Duration, said string) error {
	unreachable := func(cause error) error { return &target.UnreachableError{Via: st.Via, Cause: cause} }
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if lost := st.Conn.Ping(ctx); lost != nil {
		return unreachable(lost)
	}
	switch timedOut := errors.Is(err, context.DeadlineExceeded); {
	case timedOut && Becomes(st.Become):
		return promptTimeout(limit)
	case timedOut:
		return unreachable(fmt.Errorf("no shell started within %s: %s", limit, operation.LastWords(said)))
	case errors.Is(err, io.EOF) || errors.Is(err, ErrEnded) && said == "" && st.Become.Password == "":
		return unreachable(errStillborn)
	case errors.Is(err, ErrEnded):
		return unreachable(fmt.Errorf("the login does not start /bin/sh: %s", operation.LastWords(said)))
	}
	return err
}
