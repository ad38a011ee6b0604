package cli

import (
	"errors"
	"io"
	"sync/atomic"
	"syscall"
)

// checkedWriter remembers a write that failed, so that no caller can lose output without an error status.
type checkedWriter struct {
	io.Writer
	failed atomic.Pointer[error]
}

// checked watches standard output. A terminal stays as it is, since an editor must be handed the device itself.
func checked(stdout io.Writer) io.Writer {
	if isTerminal(stdout) {
		return stdout
	}
	return &checkedWriter{Writer: stdout}
}

func (w *checkedWriter) Write(data []byte) (int, error) {
	n, err := w.Writer.Write(data)
	// A reader that has left, as head does, wanted no more.
	if err != nil && !errors.Is(err, syscall.EPIPE) && !errors.Is(err, syscall.ECONNRESET) {
		w.failed.CompareAndSwap(nil, &err)
	}
	return n, err
}

// stdoutError returns the first write to standard output that failed.
func (a *app) stdoutError() error {
	if w, ok := a.stdout.(*checkedWriter); ok && w.failed.Load() != nil {
		return *w.failed.Load()
	}
	return nil
}
