package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/internal/diag"
)

// readerLimit is how long a program that has been told to stop waits for each reader of its output.
const readerLimit = 5 * time.Second

var errStalled = errors.New("its reader has stalled")

// conclude finishes the output, prints what went wrong and returns the exit status.
func (a *app) conclude(cmd *cobra.Command, err error) int {
	var end event.End
	message := ""
	status, isStatus := errors.AsType[exitStatus](err)
	switch {
	case isStatus || err == nil:
		end.Status = int(status)
	case errors.Is(err, a.stdoutError()): // closeOutputs reports it
	// Before the settings are loaded, only cobra's checks of the arguments can fail.
	case errors.As(err, new(usageError)) || a.config == nil && diag.ExitStatus(err) == diag.ExitError:
		end = event.End{Status: diag.ExitFailed, Error: err.Error()}
		message = fmt.Sprintf("usage: %s\n%s: error: %v", cmd.UseLine(), cmd.CommandPath(), err)
	default:
		end = event.End{Status: diag.ExitStatus(err), Error: describeError(err)}
		message = "ERROR! " + end.Error
	}
	if a.output != nil {
		defer a.interrupts.stop()
		a.output.mu.Lock()
		defer a.output.mu.Unlock()
	}
	return a.endOutput(end, message)
}

// endOutput emits the last event, prints message, closes every output and returns the exit status.
// If there is a run, the caller holds the lock of its output.
func (a *app) endOutput(end event.End, message string) int {
	o := a.output
	if o != nil && o.finished {
		return o.status
	}
	if o != nil {
		o.Sink.Emit(end)
	}
	if message != "" {
		a.complain(message)
	}
	status := a.closeOutputs(end.Status)
	if o != nil {
		o.finished, o.status = true, status
	}
	return status
}

// closeOutputs says which outputs are incomplete, and returns the exit status with that taken into account.
func (a *app) closeOutputs(status int) int {
	o := cmp.Or(a.output, &output{})
	complaints := ""
	finish := func(name string, step func() error) (complaint string) {
		err := o.await(step)
		if err == nil {
			return ""
		}
		if errors.Is(err, errStalled) {
			status = cmp.Or(status, diag.ExitInterrupted)
		}
		status, complaint = cmp.Or(status, diag.ExitError), "ERROR! "+name+" is incomplete: "+err.Error()
		complaints += a.printable(complaint) + "\n"
		return complaint
	}
	logged := func(complaint string) {
		if complaint != "" {
			a.writeLog(complaint)
		}
	}
	// Files go first, as it is mostly the reader of standard output that stalls.
	for _, file := range o.files {
		logged(finish("the output of "+file.name, func() error { return closeAll(file.closers) }))
	}
	logged(finish("standard output", func() error { return errors.Join(closeQueue(o.screen), a.stdoutError()) }))
	if a.log != nil {
		finish("the log", func() error { return errors.Join(closeQueue(o.log), a.log.Close()) })
	}
	if o.events != nil { // last, as its final line holds the status
		final := status
		finish("the output of --events", func() error { return o.events.close(final) })
	}
	if complaints != "" {
		_ = o.await(func() error { // there is nowhere left to report a failure
			_, err := io.WriteString(a.stderr, complaints)
			return err
		})
	}
	return status
}

func closeQueue(queue *event.Queue) error {
	if queue == nil {
		return nil
	}
	return queue.Close()
}

func closeAll(closers []io.Closer) (err error) {
	for _, closer := range closers {
		err = errors.Join(err, closer.Close())
	}
	return err
}

// await runs a step that waits for a reader. That may take any time, but after a signal only readerLimit.
func (o *output) await(step func() error) error {
	if o.stopping == nil {
		return step()
	}
	done := make(chan error, 1)
	go func() { done <- step() }()
	select {
	case err := <-done:
		return err
	case <-o.stopping.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(readerLimit):
		return errStalled
	}
}
