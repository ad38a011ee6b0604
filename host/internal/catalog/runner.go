package catalog

import (
	"context"
	"fmt"

	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Runner is how a definition's code is run. Only the field for its kind must be set.
type Runner struct {
	Module   ModuleRunner
	Function FunctionRunner // for filters and tests
	Lookup   LookupRunner
	Loader   Loader // nil if the code needs no loading
}

// ModuleRunner carries out tasks.
type ModuleRunner interface {
	// RunModule gives whatever goes wrong as a result with failed and msg.
	// An error means that the host is unreachable, that the context has ended, or that the run cannot go on.
	RunModule(ctx context.Context, d *Definition, task Task) (*value.Dict, error)
}

// FunctionRunner calls filters and tests.
type FunctionRunner interface {
	// CallFunction takes the input as args[0]. The caller owns the result.
	// An error that comes of an undefined argument is that value.Undefined.
	CallFunction(ctx context.Context, d *Definition, caller Caller, args []value.Value, keywords *value.Dict) (value.Value, error)
}

// LookupRunner calls lookups.
type LookupRunner interface {
	// CallLookup is as CallFunction, but gives a list.
	CallLookup(ctx context.Context, d *Definition, caller Caller, terms []value.Value, options *value.Dict) ([]value.Value, error)
}

// Loader makes code ready to run, once.
type Loader interface {
	// Preload starts loading in the background.
	Preload()
	// Load waits until the code is ready, and says why it cannot be.
	Load(ctx context.Context) error
}

// Runtime runs WebAssembly.
type Runtime interface {
	// Open returns the runner for all that a file offers, and loads nothing yet.
	// The file's code finds the modules and filters that it names in c.
	Open(code Code, c *Catalog) Runner
}

// Code is one .wasm file.
type Code struct {
	Manifest *protocol.Manifest
	Trust    Trust
	Digest   string // empty for a pack
	Read     func() ([]byte, error)
}

// Task is one run of a module on one host.
type Task struct {
	Host     string      // the inventory name
	Delegate string      // the host that Target is, if the task is delegated
	Action   string      // the module's name as the task wrote it, for messages; optional
	Options  *value.Dict // rendered, without marks or omitted ones, and not yet checked
	FreeForm bool        // the module's free_form option holds the task's bare text
	// Dir is the playbook's folder, against which save resolves a relative path.
	Dir string
	// Site is where the modules that it calls are looked for.
	Site Site

	Check, Diff bool
	Verbosity   int
	Async       int // seconds; passed on only to a module that detaches
	NoLog       bool

	Target target.Target
	Local  bool // the target is the controller
	// Environment is what the task's keyword of that name adds to Target's.
	Environment map[string]string
	Terminal    bool // Ansible would give a raw command a terminal
	Become      bool // Target's user is one whom the task has become
	Controller  Controller

	// TargetVar, if set, gives a variable of the host that Target is, or else the setting that stands for it, or "".
	TargetVar func(name string) (string, error)
	// Defaults, if set, gives the play's module_defaults for a module that a built-in hands over to.
	Defaults func(module string) (*value.Dict, error)
	// Secrets, if set, learns the values of no_log options before the module runs.
	Secrets func(values []string)
	// Output, if set, is given what the task's commands print, as they print it. Queries are left out.
	Output func(stderr bool, text string)
	// Observe, if set, sees each operation that the module asks for, with its result.
	Observe func(op protocol.Op, result protocol.Result)
	// Replay, if set, answers each operation that the grant allows, and none is
	// carried out. An error from it ends the module.
	Replay func(op protocol.Op) (protocol.Result, error)
}

// Caller is on whose behalf a filter, test or lookup runs. All fields are optional.
type Caller struct {
	Host       string
	Check      bool
	NoLog      bool
	Controller Controller
	// Settings are the paths that the operator's settings give it, for a grant that has {_settings}.
	Settings []string
	// Warn, if set, takes its warnings in place of the sandbox's own.
	Warn func(message string)
	// Observe and Replay are as in Task.
	Observe func(op protocol.Op, result protocol.Result)
	Replay  func(op protocol.Op) (protocol.Result, error)
}

// Controller is what a plugin may ask of the play, once its grant allows it.
type Controller interface {
	// FindFile returns the path of the project's file or folder that a task calls name. Folder is "files" or "templates".
	FindFile(folder, name string) (string, error)
	// ReadFile returns a file decrypted. It is asked only for vaults.
	ReadFile(path string) ([]byte, error)
	// LoadFile returns the data in a YAML or JSON file, with its vaults opened and its templates as they are.
	LoadFile(path string) (value.Value, error)
	// Opened learns of each file on the controller that the plugin reads.
	Opened(path string)
	// SearchPath returns the folders of the task's roles, file and playbook.
	SearchPath() []string
	// Render renders a template file.
	Render(ctx context.Context, template Template) ([]byte, error)
	// Var returns a variable, rendered. An empty host is the task's own.
	Var(host, name string) (v value.Value, found bool, err error)
	// VarNames lists the variables that Var has for a host.
	VarNames(host string) (names []string, found bool)
	// Lookup is query() in a template.
	Lookup(name string, terms []value.Value, options *value.Dict) (value.Value, error)
	// Passwords returns those that log in to a host, become another user there, or open a vault.
	Passwords(host string) []string
	// FeedsPassword reports whether one of the task's passwords is a template that is made from this variable.
	FeedsPassword(name string) bool
	// PasswordFiles returns the files that lookups read for those passwords.
	PasswordFiles() []string
	// ShapesConnection reports whether one of the host's connection variables is a template that reads this variable.
	ShapesConnection(name string) bool
}

// Template is a file to render, and how.
type Template struct {
	Name     string // as the task wrote it
	Path     string
	Syntax   jinja.FileOptions
	Dest     value.Value // for the variable template_destpath
	Encoding string      // of the output; UTF-8 if empty
}

// Run carries out a task with a module. See ModuleRunner.
func (d *Definition) Run(ctx context.Context, task Task) (*value.Dict, error) {
	return d.Runner.Module.RunModule(ctx, d, task)
}

// Call calls a filter, test or lookup. See FunctionRunner and LookupRunner.
func (d *Definition) Call(ctx context.Context, caller Caller, args []value.Value, keywords *value.Dict) (value.Value, error) {
	if d.Kind != protocol.KindLookup {
		return d.Runner.Function.CallFunction(ctx, d, caller, args, keywords)
	}
	items, err := d.Runner.Lookup.CallLookup(ctx, d, caller, args, keywords)
	if err != nil {
		return nil, err
	}
	return value.NewList(items...), nil
}

// Preload starts loading the definition's code in the background.
func (d *Definition) Preload() {
	if d.Runner.Loader != nil {
		d.Runner.Loader.Preload()
	}
}

// Load waits until the definition's code is ready, and says why it cannot be.
func (d *Definition) Load(ctx context.Context) error {
	if d.Runner.Loader == nil {
		return nil
	}
	switch err := d.Runner.Loader.Load(ctx); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	default:
		return fmt.Errorf("%s cannot be loaded from %s: %w", d, d.Origin(), err)
	}
}

// ModuleFunc makes a ModuleRunner of a function.
type ModuleFunc func(ctx context.Context, task Task) (*value.Dict, error)

// RunModule calls f.
func (f ModuleFunc) RunModule(ctx context.Context, _ *Definition, task Task) (*value.Dict, error) {
	return f(ctx, task)
}

// NewModule defines a module of ansible.builtin that a Go function carries out. Its options are not checked.
func NewModule(name string, entry protocol.Entry, run ModuleFunc) *Definition {
	return &Definition{
		Entry: &entry, Kind: protocol.KindModule, Name: name, FullName: fqcn.Join(fqcn.Builtin, name), Plugin: name,
		Trust: Builtin, Runner: Runner{Module: run},
	}
}
