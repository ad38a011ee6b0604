package engine

import (
	"context"
	"slices"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// strategy says how the hosts of a batch keep pace with each other.
type strategy int

const (
	linear     strategy = iota // all finish a task before any starts the next
	free                       // each goes as fast as it can
	hostPinned                 // as free, but a host keeps its fork to the end of the play
)

var strategies = map[string]strategy{
	"linear": linear, "mitogen_linear": linear, "debug": linear,
	"free": free, "mitogen_free": free,
	"host_pinned": hostPinned, "mitogen_host_pinned": hostPinned,
}

// play is what the batches of a play share.
type play struct {
	source  *playbook.Play
	vars    *scope.Play
	journal PlayJournal

	strategy      strategy
	forceHandlers bool
	maxFailed     *float64 // percent

	handlers handlerFinder
	includes includeLoader
}

func (p *play) lockstep() bool { return p.strategy == linear }

// runPlay reports whether the playbook may go on.
func (e *Engine) runPlay(ctx context.Context, source *playbook.Play, journal PlayJournal) (goOn bool, err error) {
	p := &play{source: source, vars: e.parts.Scopes.NewPlay(source), journal: journal}
	p.handlers.vars, p.handlers.warn = p.vars, e.warn
	p.includes.vars, p.includes.shared = p.vars, map[sharedInclude]loadedInclude{}
	batches, err := e.prepare(p)
	if err != nil {
		return false, err
	}
	p.vars.WarnOfReservedNames()
	check := p.vars.Keywords(source.Root).FlagOr("check_mode", e.options.Check)
	start := event.PlayStart{Name: p.vars.Name(), Pos: source.Root.Pos, AllHosts: slices.Concat(batches...), Check: check, Lockstep: p.lockstep()}
	start.Written = e.parts.Tasks.WrittenPlay(source)
	if len(batches) == 0 {
		e.emit(start)
		e.emit(event.NoHostsMatched{})
	}
	for i, names := range batches {
		start.Hosts, start.Batch = names, i
		e.emit(start)
		lostBefore := len(e.lost(names))
		ending := e.runBatch(ctx, p, names)
		if err := context.Cause(ctx); err != nil {
			return false, err
		}
		lost := e.lost(names)
		e.emit(event.BatchEnd{Lost: lost})
		if ending == tooManyFailed || len(lost)-lostBefore == len(names) {
			return false, nil
		}
		if ending == playEnded {
			break
		}
	}
	return true, nil
}

// prepare asks the play's prompts, reads its keywords and splits its hosts into batches.
func (e *Engine) prepare(p *play) (batches [][]string, err error) {
	answers, err := p.journal.Answers(func() (*value.Dict, error) { return e.parts.Operator.AskVars(p.vars) })
	if err != nil {
		return nil, err
	}
	p.vars.SetAnswers(answers)
	p.vars.RenderName()
	if err := e.readStrategy(p); err != nil {
		return nil, err
	}
	hosts, err := e.parts.Hosts.OfPlay(p.vars)
	if err != nil {
		return nil, err
	}
	if hosts.Shuffled {
		if err := p.journal.KeepOrder(hosts.Ordered); err != nil {
			return nil, err
		}
	}
	e.parts.Hosts.WarnOfSlicedPlay(p.vars.Name(), hosts, p.maxFailed != nil)
	if batches, err = hosts.Batches(); err != nil {
		return nil, err
	}
	return p.journal.SplitBatches(batches), nil
}

func (e *Engine) readStrategy(p *play) error {
	root := p.source.Root
	keywords := p.vars.Keywords(root)
	p.forceHandlers = keywords.FlagOr("force_handlers", e.options.ForceHandlers)
	if keywords.Own("max_fail_percentage") != nil {
		p.maxFailed = new(keywords.Number("max_fail_percentage", 0))
	}
	name := keywords.TextOr("strategy", e.options.Strategy)
	if err := keywords.Err(); err != nil {
		return diag.Parsef(root.Pos, "%w", err)
	}
	strategy, known := strategies[fqcn.Short(name)]
	if !known {
		return diag.Errorf(root.Pos, "Invalid play strategy specified: %s", name)
	}
	p.strategy = strategy
	return nil
}
