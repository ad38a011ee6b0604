package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/wasible/wasible/internal/diag"
)

var errInterrupted = errors.New("User interrupted execution")

// interruptible returns a context that the first interrupt ends. A second one ends the program.
func (a *app) interruptible() (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	a.runEnded = ctx.Done()
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		select {
		case <-signals:
			cancel(&diag.Error{Exit: diag.ExitInterrupted, Err: errInterrupted})
			// Restoring the signal's default would not do: a background job starts with it ignored.
			<-signals
			os.Exit(diag.ExitInterrupted)
		case <-ctx.Done():
			signal.Stop(signals)
		}
	}()
	return ctx, func() { cancel(nil) }
}
