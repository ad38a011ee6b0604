package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/wasible/wasible/host/internal/target"
)

// errStillborn is a session that ends without a word. Dropbear does that to a
// new session when the program of another ends at the wrong moment.
var errStillborn = errors.New("the server closes the session before a shell has started")

func (l *login) startShell(ctx context.Context, t transport, d dialogue) (s *shell, err error) {
	for range 4 {
		if s, err = l.tryShell(ctx, t, d); !errors.Is(err, errStillborn) {
			break
		}
	}
	return s, err
}

func (l *login) tryShell(ctx context.Context, t transport, d dialogue) (*shell, error) {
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
	p, err := t.start(limited, command, d.terminal)
	if err != nil {
		return nil, explainStart(ctx, t, d, err, limit, "")
	}
	s := newShell(p, d.Become)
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
		return nil, explainStart(ctx, t, d, err, limit, string(s.outBuf)+string(s.errBuf))
	}
	return s, nil
}

func explainStart(ctx context.Context, t transport, d dialogue, err error, limit time.Duration, said string) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if lost := t.probe(ctx); lost != nil {
		return &target.UnreachableError{Cause: lost}
	}
	switch timedOut := errors.Is(err, context.DeadlineExceeded); {
	case timedOut && becomes(d.Become):
		return promptTimeout(limit)
	case timedOut:
		return &target.UnreachableError{Cause: fmt.Errorf("no shell started within %s: %s", limit, lastWords(said))}
	case errors.Is(err, io.EOF) || errors.Is(err, errShellEnded) && said == "" && d.Password == "":
		return &target.UnreachableError{Cause: errStillborn}
	case errors.Is(err, errShellEnded):
		return &target.UnreachableError{Cause: fmt.Errorf("the login does not start /bin/sh: %s", lastWords(said))}
	}
	return err
}
