package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/internal/diag"
)

var errHangUp = errors.New("The run was cut off by SIGHUP, as when its terminal closes. Commands that were running go on")

// promptGrace lets a password prompt turn the terminal's echo back on.
const promptGrace = 500 * time.Millisecond

// interrupts handles signals from the moment that a run's files are opened, so that none leaves them unfinished.
type interrupts struct {
	ctx     context.Context // ends with the first SIGINT or SIGTERM
	playing atomic.Bool     // the engine is watching ctx
	stop    func()
}

// watchSignals calls signalled at each signal, before it acts on it.
func (a *app) watchSignals(signalled func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	stops, hangUps, done := make(chan os.Signal, 2), make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(stops, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(hangUps, syscall.SIGHUP)
	}
	watch := &interrupts{ctx: ctx, stop: func() {
		signal.Stop(stops)
		signal.Stop(hangUps)
		close(done)
		cancel(nil)
	}}
	a.interrupts = watch
	go func() {
		var graceOver <-chan time.Time
		for {
			select {
			case <-stops:
				signalled()
				if ctx.Err() != nil {
					a.abandon(diag.ErrInterrupted, stops)
				}
				if !watch.playing.Load() {
					graceOver = time.After(promptGrace)
				}
				cancel(diag.ErrInterrupted)
			case <-graceOver:
				a.abandon(diag.ErrInterrupted, stops)
			case <-hangUps:
				signalled()
				// Nobody chose to stop, so a command such as dpkg is left to finish.
				a.abandon(errHangUp, stops)
			case <-done:
				return
			}
		}
	}()
}

// interruptible returns the context for a command's work, and a function to call when that has ended.
func (a *app) interruptible() (context.Context, func()) {
	watch := a.interrupts
	if watch == nil { // the command has no output to finish
		return untilSignal()
	}
	a.runEnded = watch.ctx.Done()
	watch.playing.Store(true)
	return watch.ctx, func() { watch.playing.Store(false) }
}

// untilSignal returns a context that the first SIGINT or SIGTERM ends. A second ends the program.
func untilSignal() (context.Context, func()) {
	signalled, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	ctx, cancel := context.WithCancelCause(context.Background())
	context.AfterFunc(signalled, func() {
		stop()
		cancel(diag.ErrInterrupted)
	})
	return ctx, stop
}

// abandon finishes the output and ends the program, without waiting for any host. One more Ctrl-C cuts that short.
func (a *app) abandon(cause error, stops <-chan os.Signal) {
	go func() {
		for stop := range stops {
			if stop == os.Interrupt {
				os.Exit(diag.ExitInterrupted)
			}
		}
	}()
	a.output.mu.Lock() // never unlocked, so the run halts at its next event
	os.Exit(a.endOutput(event.End{Status: diag.ExitInterrupted, Error: cause.Error()}, "ERROR! "+cause.Error()))
}
