// Package task runs one task on one host: its condition, arguments, loop, retries and async job.
// It hands the work to an action or a module, and knows nothing of what comes before or after.
//
// A Runner (runner.go) makes a Step (step.go) for each task that some hosts reach. For each host
// the step makes a Call (call.go), and a loop makes one more for each item (loop.go). A call:
//
//  1. finds its delegate (delegate.go), checks when, and renders its arguments (arguments.go);
//  2. makes attempts until one is accepted (attempts.go), each of an action, or of a module (module.go)
//     over a connection (connection.go) and perhaps in the background (async.go, jobs.go);
//  3. gives a Result (result.go), with what may be shown of it (describe.go) and why it failed (blame.go).
//
// The step then reports the result and stores what it defines (store.go). A Journal (journal.go) may stand in for items and attempts.
package task

import (
	"sync"

	"github.com/wasible/wasible/host/internal/action"
	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/failure"
	"github.com/wasible/wasible/host/internal/profile"
	"github.com/wasible/wasible/host/internal/prompt"
	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/templating"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/internal/generation"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Options are what a Runner works with.
type Options struct {
	Config      *config.Config
	Files       *datafile.Loader
	Scopes      *scope.Run
	Templates   *templating.Templates
	Catalog     *catalog.Catalog
	Connections *connvars.Settings
	Pool        target.Pool
	Secrets     *redact.Set
	Explainer   *failure.Explainer
	Operator    *prompt.Operator
	Sink        event.Sink
	Wants       event.Wants
	Profile     *profile.Profile // may be nil

	Check, Diff bool
	Trace       bool
	Verbosity   int
}

// settings are the defaults of keywords, and the like.
type settings struct {
	noLog, showArgs, deprecations bool
	timeout, poll                 float64
}

// Runner runs tasks. It is safe for concurrent use.
type Runner struct {
	reportsWritten bool
	Jobs           Jobs

	options    Options
	settings   settings
	actions    *action.Env
	remoteTmps sync.Map // the endpoints whose remote_tmp has been made
}

// NewRunner reads the settings for tasks.
func NewRunner(options Options) *Runner {
	c := options.Config
	return &Runner{
		options: options,
		settings: settings{
			noLog: c.Bool("DEFAULT_NO_LOG"), showArgs: c.Bool("DISPLAY_ARGS_TO_STDOUT"), deprecations: c.Bool("DEPRECATION_WARNINGS"),
			timeout: float64(c.Int("TASK_TIMEOUT")), poll: float64(c.Int("DEFAULT_POLL_INTERVAL")),
		},
		actions: &action.Env{
			Scopes: options.Scopes, Files: options.Files, Secrets: options.Secrets, Operator: options.Operator, Sink: options.Sink,
			Verbosity: options.Verbosity, NativeTypes: options.Templates.Renderer.Jinja.Native || options.Templates.Renderer.Jinja.Rules.KeepsTypes,
		},
	}
}

// Preload starts compiling the plugins that plays will need, beside the first logins.
func (r *Runner) Preload(plays []*playbook.Play) {
	for _, play := range plays {
		for task := range play.Root.Actions() {
			if found := r.options.Catalog.Find(protocol.KindModule, task.Action); found != nil {
				found.Preload()
			}
		}
	}
}

// Stats returns what tasks have added up for the recap.
func (r *Runner) Stats() *value.Dict { return r.actions.Stats.All() }

// Rules are those of the generation of Ansible that is in force.
func (r *Runner) Rules() *generation.Rules { return &r.options.Templates.Renderer.Jinja.Rules }

func (r *Runner) emit(e event.Event) { r.options.Sink.Emit(e) }

func (r *Runner) warn(message string) { r.emit(event.Warning{Message: message}) }
