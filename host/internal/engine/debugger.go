package engine

import (
	"context"

	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/task"
)

// Debugger lets the operator stop a run, look at a task and change it.
type Debugger interface {
	// Confirm is asked before hosts start a task. They leave it out if it returns false.
	Confirm(ctx context.Context, step *task.Step, hosts []*scope.Host) bool
	// Execute runs the task on a host, as often as the operator wants. An error is as that of Step.Run.
	Execute(ctx context.Context, step *task.Step, host *scope.Host, journal task.Journal) (*task.Result, error)
	// Release says that the result of Execute has been reported.
	Release(host *scope.Host)
}

// noDebugger never stops.
type noDebugger struct{}

func (noDebugger) Confirm(context.Context, *task.Step, []*scope.Host) bool { return true }
func (noDebugger) Release(*scope.Host)                                     {}

func (noDebugger) Execute(ctx context.Context, step *task.Step, host *scope.Host, journal task.Journal) (*task.Result, error) {
	return step.Run(ctx, host, task.Edits{}, journal)
}
