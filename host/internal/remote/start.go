package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/wasible/wasible/host/internal/transport"
)

// errStillborn is a session that ends without a word. Dropbear does that to a
// new session when the program of another ends at the wrong moment.
var errStillborn = errors.New("the server closes the session before a shell has started")

func (l *login) startShell(ctx context.Context, link transport.Conn, d dialogue) (s *shell, err error) {
	for range 4 {
		if s, err = l.tryShell(ctx, link, d); !errors.Is(err, errStillborn) {
			break
		}
	}
	return s, err
}

func (l *login) tryShell(ctx context.Context, link transport.Conn, d dialogue) (*shell, error) {
	command, err := d.command()
	if err != nil {
		return nil, err
	}
	limit := l.timeout() + 2*time.Second
	if !becomes(d.Become) || d.Password == "" {
		limit *= 5 // no prompt can have been missed, and a busy host is slow
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	changes := l.machine.changes.Load()
	p, err := link.Start(limited, command, d.terminal)
	if err != nil {
		return nil, l.explainStart(ctx, link, d, err, limit, "")
	}
	s := newShell(process{p.Stdin, p.Stdout, p.Stderr, p.Exited, p.Release}, d.Become)
	s.checkedAt = changes
	if becomes(d.Become) {
		err = d.hold(limited, s)
	}
	if err == nil {
		go func() { _, _ = io.WriteString(s.stdin, s.greeting(l.machine.tag)) }()
		err = s.readHello(limited)
	}
	if errors.Is(err, errShellEnded) {
		s.drain(limited, time.Second)
	}
	if err != nil {
		s.close()
		return nil, l.explainStart(ctx, link, d, err, limit, string(s.outBuf)+string(s.errBuf))
	}
	return s, nil
}

func (l *login) explainStart(ctx context.Context, link transport.Conn, d dialogue, err error, limit time.Duration, said string) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if lost := link.Ping(ctx); lost != nil {
		return l.unreachable(lost)
	}
	switch timedOut := errors.Is(err, context.DeadlineExceeded); {
	case timedOut && becomes(d.Become):
		return promptTimeout(limit)
	case timedOut:
		return l.unreachable(fmt.Errorf("no shell started within %s: %s", limit, lastWords(said)))
	case errors.Is(err, io.EOF) || errors.Is(err, errShellEnded) && said == "" && d.Password == "":
		return l.unreachable(errStillborn)
	case errors.Is(err, errShellEnded):
		return l.unreachable(fmt.Errorf("the login does not start /bin/sh: %s", lastWords(said)))
	}
	return err
}
