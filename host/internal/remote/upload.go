package remote

import (
	"io"
	"sync"
)

// upload sends bulk content while the trip goes on reading.
type upload struct {
	started bool
	mu      sync.Mutex
	err     error // in reading the content
}

func (u *upload) start(tr *trip, c *call) {
	if u.started {
		return
	}
	u.started = true
	target, conn, s := tr.target, tr.conn, tr.s
	go func() {
		stdin := &watchedWriter{Writer: s.stdin}
		if err := c.copyContent(stdin); err != nil && !stdin.failed {
			u.mu.Lock()
			u.err = err
			u.mu.Unlock()
			// A command must not take half of its input for the whole.
			target.interrupt(conn, s, true)
			s.close()
		}
	}()
}

// explain prefers the reason for which an upload was broken off.
func (u *upload) explain(err error) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.err != nil {
		return u.err
	}
	return err
}

type watchedWriter struct {
	io.Writer
	failed bool
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.failed = w.failed || err != nil
	return n, err
}
