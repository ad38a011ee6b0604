// Package action has the tasks that run in the controller itself, because they steer a play or set its
// variables. Everything that touches a managed host is a module, and so a plugin.
//
// An action is a function from a Call, whose arguments are rendered already, to a Result. It changes
// nothing itself: it returns an Effect (effect.go), which the run applies and a journal can keep.
// The table below names them all; each has a file of its own, or shares one with its kin.
package action

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/failure"
	"github.com/wasible/wasible/host/internal/prompt"
	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/sdk/value"
)

// Action is one kind of task.
type Action struct {
	Run func(ctx context.Context, c *Call) (*Result, error)

	// Once says that the first host runs it for all.
	Once bool
	// Waits says that it takes time, so that a resumed run is not to repeat the finished items of its loop.
	Waits bool
	// AddsHosts says that its effect changes the inventory. Whether the task is changed is known only once that is applied.
	AddsHosts bool
	// DefinesArguments says that its arguments become variables.
	DefinesArguments bool
	// ReadsVariableFiles says that its Result has Sources.
	ReadsVariableFiles bool
}

var actions = map[string]Action{
	"add_host":               {Run: addHost, Once: true, AddsHosts: true},
	"assert":                 {Run: assert},
	"debug":                  {Run: debug},
	"fail":                   {Run: fail},
	"group_by":               {Run: groupBy},
	"include_role":           {Run: include},
	"include_tasks":          {Run: include},
	"include_vars":           {Run: includeVars, ReadsVariableFiles: true},
	"pause":                  {Run: pause, Once: true, Waits: true},
	"set_fact":               {Run: setFact, DefinesArguments: true},
	"set_stats":              {Run: setStats},
	"validate_argument_spec": {Run: validateArguments},
}

// Find returns the action of a short name.
func Find(name string) (Action, bool) {
	action, found := actions[name]
	return action, found
}

// Names lists the actions.
func Names() []string { return slices.Sorted(maps.Keys(actions)) }

// Env is the run, as far as actions know it.
type Env struct {
	Scopes    *scope.Run
	Files     *datafile.Loader
	Secrets   *redact.Set
	Operator  *prompt.Operator
	Sink      event.Sink
	Stats     Stats
	Verbosity int
	// NativeTypes is set where text is never read as a boolean.
	NativeTypes bool
}

// Result is what an action gives.
type Result struct {
	Data   *value.Dict // what register keeps
	Effect Effect
	// Visible defines the variables that the task's conditions and later items see, before Effect is applied.
	Visible *value.Dict
	// Blame says where in the task a failure comes from.
	Blame failure.Blame

	AlwaysShow bool // the data is the point, as with debug
	Secret     bool // the data came from a vault, and is hidden as under no_log

	IncludeArgs *value.Dict // of an include, which the engine is to load
	Loaded      *value.Dict // variables that were read from files, and are still to be rendered
	Sources     *value.Dict // the content of each of those files, by path
}

func returns(pairs ...value.Value) *Result { return &Result{Data: value.NewDict(pairs...)} }

// Refusal is the error of an action that cannot do what its arguments ask. The task fails
// as a module does, so failed_when and until apply. They do not apply to any other error.
type Refusal struct {
	Message string
	Blame   failure.Blame
}

func (r *Refusal) Error() string { return r.Message }

// Refusef returns a Refusal.
func Refusef(format string, args ...any) error { return refuseOption("", format, args...) }

func refuseOption(option, format string, args ...any) error {
	return &Refusal{Message: fmt.Sprintf(format, args...), Blame: failure.Blame{Option: option}}
}
