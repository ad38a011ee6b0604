// Package project builds the parts of a run and joins them. It has no rules of its own, and only commands and tests import it.
//
//   - plugins.go: Plugins, which is all that can be had without an inventory. An inventory may need its templates to load.
//   - unnamed.go: the inventory, vars and callback plugins, which no task names.
//   - project.go: a Project adds the inventory, the variables and the runner of tasks.
//   - run.go: running playbooks adds the engine, the journal and the debugger.
package project

import (
	"context"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/wasible/wasible/host/internal/check"
	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/explain"
	"github.com/wasible/wasible/host/internal/failure"
	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/host/internal/profile"
	"github.com/wasible/wasible/host/internal/prompt"
	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/sandbox"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/selection"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/task"
	"github.com/wasible/wasible/host/internal/templating"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/internal/generation"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Options are what a command has read and opened. All but Config, Files, Secrets and Sink may be left out.
type Options struct {
	Config  *config.Config
	Files   *datafile.Loader
	Secrets *redact.Set
	// Sink must be safe for concurrent use.
	Sink  event.Sink
	Wants event.Wants
	// Stderr takes what a lookup's command prints there.
	Stderr io.Writer
	// Ask puts a question to the operator. It is nil without a terminal.
	Ask      func(question string, secret bool) (string, error)
	AuditLog io.Writer
	Profile  *profile.Profile
	// Watch sees what plugins do.
	Watch func(sandbox.Seen)
	// Given are the files and folders that the command reads or writes, and SecretFiles those of its passwords.
	Given, SecretFiles []string

	// Sources are the inventory's, and PlaybookDirs the folders of the playbooks. Their plugins are needed before either is loaded.
	Sources, PlaybookDirs []string

	// Packs holds the built-in plugins. Pool reaches the hosts, by SSH and locally if it is nil.
	Packs fs.FS
	Pool  target.Pool
	// Access is how much of the project's code its templates may set off.
	Access templating.Access
	// Surveying is for finding the Python that a project uses, whatever the lock pins. None of it runs.
	Surveying bool

	ExtraVars     *value.Dict
	Limit         string
	Slice         selection.Slice
	Tags          selection.Tags
	StartAt       string
	Check, Diff   bool
	Trace         bool
	ForceHandlers bool
	FlushCache    bool
	Verbosity     int
	Forks         int // 0 if not set
	ModulePath    []string
	Generation    generation.Generation
	Login         connvars.Login
}

func (o *Options) warn(message string) { o.Sink.Emit(event.Warning{Message: message}) }

// Project is ready to load and run playbooks.
type Project struct {
	Plugins *Plugins
	Hosts   selection.Hosts
	Scopes  *scope.Run
	Tasks   *task.Runner

	options   *Options
	explainer *failure.Explainer
	operator  *prompt.Operator
	journal   *journal.Journal // once a run has opened one
}

// New joins plugins and an inventory. Closing the project closes the plugins.
func New(plugins *Plugins, hosts *inventory.Inventory) *Project {
	o := &plugins.options
	p := &Project{
		Plugins: plugins, Hosts: selection.Hosts{Inventory: hosts, Slice: o.Slice, Warn: o.warn},
		options: o, explainer: failure.NewExplainer(o.Secrets.Text), operator: &prompt.Operator{Terminal: o.Ask, Sink: o.Sink},
	}
	p.Scopes = scope.NewRun(scope.Options{
		Config: o.Config, Files: o.Files, Inventory: hosts, Templates: plugins.Templates, Catalog: plugins.Catalog,
		Connections: plugins.connections, Facts: plugins.Facts, Secrets: o.Secrets, Explainer: p.explainer,
		Warn: o.warn, OnHostVars: p.Hosts.WarnOfSlicedHostVars, OnPlugins: p.notePlugins,
		CommandLine: scope.CommandLine{
			ExtraVars: o.ExtraVars, Limit: o.Limit, Tags: o.Tags.Wanted(), SkipTags: o.Tags.Skip, Check: o.Check, Diff: o.Diff,
			Verbosity: o.Verbosity, Forks: o.Forks, AnsibleVersion: o.Generation.Version,
		},
	})
	p.Tasks = task.NewRunner(task.Options{
		Config: o.Config, Files: o.Files, Scopes: p.Scopes, Templates: plugins.Templates, Catalog: plugins.Catalog,
		Connections: plugins.connections, Pool: o.Pool, Secrets: o.Secrets, Explainer: p.explainer, Operator: p.operator,
		Sink: o.Sink, Wants: o.Wants, Profile: o.Profile, Check: o.Check, Diff: o.Diff, Trace: o.Trace, Verbosity: o.Verbosity,
	})
	for _, source := range hosts.Sources() {
		beside := filepath.Dir(source)
		plugins.sandbox.Reserve(source, filepath.Join(beside, "group_vars"), filepath.Join(beside, "host_vars"))
	}
	if o.FlushCache {
		for _, name := range append(p.Scopes.HostNames(), "localhost") {
			plugins.Facts.Remove(name)
		}
	}
	return p
}

// Close waits for the jobs that run in this process, and ends all connections.
func (p *Project) Close() {
	p.Tasks.Jobs.Wait()
	p.Plugins.Close()
	if p.journal == nil {
		return
	}
	if err := p.journal.Close(); err != nil {
		p.options.warn("The end of the journal may not have reached the disk: " + err.Error())
	}
}

// Load reads a playbook.
func (p *Project) Load(path string) (Playbook, error) {
	plays, err := p.Scopes.Loader().Load(path)
	return Playbook{Path: path, Plays: plays}, err
}

// LoadAdHoc makes a playbook of one play that is in no file. It looks for roles, variables and plugins in dir.
func (p *Project) LoadAdHoc(source *value.Dict, dir string) (Playbook, error) {
	play, err := p.Scopes.Loader().AdHoc(source, dir)
	return Playbook{Plays: []*playbook.Play{play}}, err
}

// Outline describes a play without running it.
func (p *Project) Outline(play *playbook.Play) (selection.Outline, error) {
	return selection.OutlineOf(p.Scopes.NewPlay(play), p.Hosts, p.options.Tags)
}

// Explain lists the definitions of a variable, play by play.
func (p *Project) Explain(ctx context.Context, query explain.Query) ([]*explain.InPlay, error) {
	return explain.Variable(ctx, explain.Parts{
		Files: p.options.Files, Templates: p.Plugins.Templates, Scopes: p.Scopes, Tasks: p.Tasks, Hosts: p.Hosts, Explainer: p.explainer,
	}, query)
}

// CheckParts are for walking playbooks without running them.
func (p *Project) CheckParts() check.Parts {
	return check.Parts{Loader: *p.Scopes.Loader(), Jinja: p.Plugins.Templates.Renderer.Jinja, Catalog: p.Plugins.Catalog, Python: p.Plugins.Python}
}
