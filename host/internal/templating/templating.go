// Package templating gives templates what Jinja alone lacks: the filters, tests and lookups of the
// project's plugins, and its template files. It needs no inventory, since an inventory may need templates to load.
//
//   - templating.go: Templates, and how much of the project's code they may reach.
//   - functions.go: plugins as filters and tests.
//   - lookups.go: lookup() and with_NAME; lookup_context.go: what a built-in lookup sees.
//   - file.go: template files, with ansible_managed and its kin.
//   - controller.go: what a plugin may ask of the play; connection.go: what it must neither learn nor set.
package templating

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/internal/generation"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Access is how much a template may set off.
type Access int

const (
	// Everything is for a run.
	Everything Access = iota
	// HarmlessLookups allows built-in filters and tests, and the built-in lookups that only read.
	HarmlessLookups
	// NoLookups allows built-in filters and tests alone.
	NoLookups
)

// Options are what templates work with.
type Options struct {
	Config      *config.Config
	Rules       generation.Rules
	Files       *datafile.Loader
	Catalog     *catalog.Catalog
	Connections *connvars.Settings
	Secrets     *redact.Set
	Warn        func(string)
	Stderr      io.Writer // for what a lookup's command prints there; nil drops it
	Access      Access
	Check       bool
	Profiled    bool
}

// Templates are the template engine of one run. They are safe for concurrent use.
type Templates struct {
	Renderer *vars.Renderer
	// Functions is the lowest layer of every scope: lookup and its other names.
	Functions *value.Dict

	options     Options
	noLog       bool // for a task that does not say
	managedText string
	passwords   atomic.Pointer[knownPasswords]
}

// New reads the settings for templates, and warns of those that have no effect.
func New(options Options) *Templates {
	c := options.Config
	t := &Templates{options: options, noLog: c.Bool("DEFAULT_NO_LOG"), managedText: c.String("DEFAULT_MANAGED_STR")}
	t.Renderer = &vars.Renderer{
		Files: options.Files, Warn: options.Warn, Profiled: options.Profiled,
		Lenient: !c.Bool("DEFAULT_UNDEFINED_VAR_BEHAVIOR") && !options.Rules.PassesUndefined, Merge: c.String("DEFAULT_HASH_BEHAVIOUR") == "merge",
		AllowBrokenConditions: c.Bool("ALLOW_BROKEN_CONDITIONALS"),
		Jinja: &jinja.Environment{
			Filter:     func(name string) (jinja.Func, error) { return t.function(protocol.KindFilter, name) },
			Test:       func(name string) (jinja.Func, error) { return t.function(protocol.KindTest, name) },
			CouldExist: options.Catalog.FunctionCouldExist, SeesContext: t.seesContext,
			Native: c.Bool("DEFAULT_JINJA2_NATIVE"), Extensions: c.List("DEFAULT_JINJA2_EXTENSIONS"),
			Rules: options.Rules, NoEmbedded: !c.Bool("ALLOW_EMBEDDED_TEMPLATES"),
		},
	}
	if options.Access != NoLookups {
		t.Functions = value.NewDict("lookup", vars.Function(t.lookup), "query", vars.Function(t.query), "q", vars.Function(t.query))
	}
	for _, name := range t.Renderer.Jinja.UnknownExtensions() {
		options.Warn("the Jinja extension '" + name + "' is not supported and has no effect")
	}
	return t
}

// RenderWith renders a template with only the given variables, for the inventory.
func (t *Templates) RenderWith(template string, variables *value.Dict) (value.Value, error) {
	rendered, err := t.scopeOf(variables).Render(value.Text{S: template, Marks: value.Trusted})
	return value.Mark(rendered.Value, rendered.Marks), err
}

// ControllerWith returns a Controller for a plugin that runs outside any task, with only the given variables.
func (t *Templates) ControllerWith(layers ...*value.Dict) *Controller {
	return t.Controller(t.scopeOf(layers...).Evaluation())
}

func (t *Templates) scopeOf(layers ...*value.Dict) *vars.Scope {
	return t.Renderer.NewScope(append(layers, t.Functions), &vars.Caller{Context: context.Background()})
}
