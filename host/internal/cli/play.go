package cli

import (
	"context"
	"io"
	"time"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/project"
	"github.com/wasible/wasible/host/internal/python/callbacks"
)

// play runs playbooks that have been loaded, with the Python callbacks that they and the settings bring.
func (a *app) play(p *project.Project, playbooks []project.Playbook, how project.RunOptions) error {
	ctx, stop := a.interruptible()
	defer stop()
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	running, err := p.Callbacks(playbooks, a.output.named, a.reportOptions(), abort)
	if err != nil {
		return err
	}
	if running != nil {
		defer a.output.join(running)() // they need the sandbox, which closes before the output does
	}
	status, err := p.Run(ctx, playbooks, how)
	if err != nil {
		return err
	}
	return exitStatus(status)
}

// join gives callbacks the events, masked as for a file, but in the screen's queue so that all lines come out in order.
func (o *output) join(running *callbacks.Running) (leave func()) {
	o.screen.Then(running.Flush)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.python.Store(running)
	o.Others = append(o.Others, o.screen.Also(running))
	o.files = append(o.files, outputFile{"a callback", []io.Closer{running}})
	return func() {
		_ = o.await(func() error { // Close reports it if they have not finished
			<-o.screen.Then(running.Finish)
			return nil
		})
	}
}

// catchUp waits for the callbacks, so that one which ends the run when a play starts does so before its first task.
func (o *output) catchUp() {
	select {
	case <-o.screen.Then(func() {}):
	case <-o.stopping.Done():
	}
}

// replaceable is the built-in format on the screen. While a Python callback has that, it shows only what no callback is told.
type replaceable struct {
	format event.Format
	output *output
}

// Show implements event.Format.
func (r replaceable) Show(e event.Event, at time.Time) {
	switch e.(type) {
	case event.Warning, event.Notice, event.Output, event.Trace:
	default:
		if running := r.output.python.Load(); running != nil && running.HasScreen() {
			return
		}
	}
	r.format.Show(e, at)
}
