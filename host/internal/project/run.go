package project

import (
	"context"

	"github.com/wasible/wasible/host/internal/debugger"
	"github.com/wasible/wasible/host/internal/engine"
	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/host/internal/resume"
	"github.com/wasible/wasible/playbook"
)

// Playbook is one that has been loaded. That of an ad-hoc command has no Path.
type Playbook struct {
	Path  string
	Plays []*playbook.Play
}

// RunOptions are what a command says about a run, besides Options.
type RunOptions struct {
	Debug debugger.Options
	// Journal is the path of one to write. With Resuming, the run goes on from it.
	Journal  string
	Resuming bool
	Resume   resume.Options
}

// Run runs playbooks until hosts fail in one, and returns the exit status that the hosts have earned. It is called once.
func (p *Project) Run(ctx context.Context, playbooks []Playbook, how RunOptions) (status int, err error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	o := p.options
	stops := debugger.New(debugger.Parts{
		Config: o.Config, Files: o.Files, Scopes: p.Scopes, Templates: p.Plugins.Templates, Explainer: p.explainer,
		Secrets: o.Secrets, Operator: p.operator, Sink: o.Sink, Abort: abort,
	}, how.Debug)
	var plays []*playbook.Play
	for _, book := range playbooks {
		plays = append(plays, book.Plays...)
		p.Plugins.sandbox.Reserve(book.Path)
	}
	for _, play := range plays {
		p.Plugins.sandbox.Reserve(play.Root.Pos.File) // it may have been imported
	}
	p.Plugins.sandbox.Reserve(how.Journal)
	if err := stops.CheckBreakpoints(plays); err != nil {
		return 0, err
	}
	parts := engine.Parts{Scopes: p.Scopes, Tasks: p.Tasks, Hosts: p.Hosts, Operator: p.operator, Sink: o.Sink, Abort: abort, Debugger: stops}
	var recorder *resume.Recorder
	if how.Journal != "" {
		if recorder, err = p.openJournal(playbooks, how, abort); recorder == nil || err != nil {
			return 0, err
		}
		parts.Journal = recorder
	}
	e := engine.New(parts, engine.Options{
		Forks: o.Forks, Tags: o.Tags, StartAt: o.StartAt, Check: o.Check, ForceHandlers: o.ForceHandlers, Verbosity: o.Verbosity,
		Settings: engine.ReadSettings(o.Config),
	})
	for i := 0; i < len(playbooks) && status == 0; i++ {
		if status, err = e.Run(ctx, playbooks[i].Path, playbooks[i].Plays); err != nil {
			return 0, err
		}
	}
	stops.ReportBreakpoints()
	if recorder != nil && status == 0 {
		err = recorder.Finish(e.HasResults)
	}
	return status, err
}

// openJournal returns nil if there is nothing to resume.
func (p *Project) openJournal(playbooks []Playbook, how RunOptions, abort func(error)) (recorder *resume.Recorder, err error) {
	o := p.options
	parts := resume.Parts{
		Files: o.Files, Loader: p.Scopes.Loader(), Jobs: &p.Tasks.Jobs, Secrets: o.Secrets, Operator: p.operator, Sink: o.Sink, Abort: abort,
	}
	run := resume.Invocation{
		Inventory: p.Hosts.Inventory.Sources(), Check: o.Check, Tags: o.Tags, StartAt: o.StartAt, Limit: o.Limit, Slice: o.Slice, ExtraVars: o.ExtraVars,
		AnsibleVersion: o.Generation.Version,
	}
	for _, book := range playbooks {
		run.Playbooks = append(run.Playbooks, book.Path)
	}
	if !how.Resuming {
		if p.journal, err = journal.Create(how.Journal); err != nil {
			return nil, err
		}
		return resume.Record(parts, p.journal, run)
	}
	var past *journal.Past
	if p.journal, past, err = journal.Open(how.Journal); err != nil {
		return nil, err
	}
	return resume.Resume(parts, p.journal, past, run, how.Resume)
}
