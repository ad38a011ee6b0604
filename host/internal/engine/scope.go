package engine

import (
	"context"
	"errors"
	"net/netip"
	"slices"

	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// scopeFor stacks the variables that the step's task sees on a host, or with no
// host if h is nil. This is the one place that knows their precedence.
func (st *step) scopeFor(ctx context.Context, h *host) (*vars.Scope, error) {
	listed, learned := &listing{}, &hostVariables{}
	if h != nil {
		var err error
		if listed, err = st.listing(h, st.varsRoots); err != nil {
			return nil, err
		}
		learned = st.variables(h)
	}
	task, roles := st.task.Layers(), st.play.Layers()
	top := []*value.Dict{listed.magic, st.taskMagic, st.playMagic(), st.runMagic, st.options.ExtraVars}
	above := slices.Concat(
		top,
		task.Params,
		[]*value.Dict{learned.layers[setFacts], learned.layers[includedVars]},
		task.Vars,
		roles.Vars,
	)
	below := slices.Concat(
		[]*value.Dict{st.prompted, st.play.Vars, learned.injected},
		listed.layers,
		task.Defaults,
		roles.Defaults,
		[]*value.Dict{st.functions},
	)
	caller := &caller{Engine: st.Engine, ctx: ctx, task: st.task, host: h}
	files, err := st.varsFiles(caller, top, below)
	return st.renderer.NewScope(slices.Concat(above, files, below), caller), err
}

// settingsFor is for decisions outside any one call. What goes wrong with the
// scope is reported when the task itself runs.
func (st *step) settingsFor(h *host) *settings {
	scope, err := st.scopeFor(context.Background(), h)
	if scope == nil {
		scope = st.renderer.NewScope(nil, &caller{Engine: st.Engine, ctx: context.Background(), task: st.task})
	}
	return &settings{of: st.task, scope: scope, err: err}
}

func (p *playRun) settings(task *playbook.Task) *settings { return p.newStep(task).settingsFor(nil) }

// varsFiles loads the play's vars_files, last first. Each name may use the
// files before it, but nothing that a task has set.
func (p *playRun) varsFiles(caller *caller, top, below []*value.Dict) ([]*value.Dict, error) {
	written := p.play.Root.Own("vars_files")
	if known := p.sharedFiles.Load(); known != nil {
		return *known, nil
	}
	var files []*value.Dict
	complete := true
	for _, entry := range playbook.Listed(written) {
		scope := p.renderer.NewScope(slices.Concat(top, files, below), caller)
		file, err := p.firstVarsFile(scope, playbook.Listed(entry))
		if err != nil && (caller.host == nil ||
			errors.As(err, new(value.Undefined)) && !p.variables(caller.host).facts.Has(gatheredMark)) {
			complete = false // it may be named after the host, or one of its facts
			continue
		}
		if err != nil {
			return nil, diag.Errorf(p.play.Root.Keywords().KeyPos("vars_files"), "vars_files: %w", p.explainError(err, p.play.Root, scope))
		}
		files = slices.Insert(files, 0, file)
	}
	if complete && !vars.HasTemplate(written) {
		p.sharedFiles.Store(&files)
	}
	return files, nil
}

func (p *playRun) firstVarsFile(scope *vars.Scope, choices []value.Value) (*value.Dict, error) {
	for _, choice := range choices {
		rendered, err := scope.Render(choice)
		if err != nil {
			return nil, err
		}
		for _, name := range playbook.Listed(rendered.Value) {
			if path, err := (searchpath.Path{Base: p.play.Dir}).Find("vars", value.Str(name)); err == nil {
				return p.files.LoadVars(path)
			}
		}
	}
	plain, _ := value.Strip(value.NewList(choices...))
	p.warn("vars_files: none of " + value.Repr(plain) + " was found")
	return nil, nil
}

func highestFirst(layers []inventory.Layer) []*value.Dict {
	dicts := make([]*value.Dict, 0, len(layers))
	for _, layer := range slices.Backward(layers) {
		dicts = append(dicts, layer.Vars)
	}
	return dicts
}

func isAddress(name string) bool {
	_, err := netip.ParseAddr(name)
	return err == nil
}

// hostvars shows each host's own variables, without those of the play.
type hostvars struct {
	*Engine
	play  *playbook.Play
	magic *value.Dict
}

func (v hostvars) Names() []string { return v.hostNames() }

func (v hostvars) Layers(name string) ([]*value.Dict, error) {
	if _, ok := v.inventory.Host(name); !ok {
		return nil, nil
	}
	v.warnOfSlicedHostVars(name)
	h := v.host(name)
	listed, err := v.listing(h, []string{v.play.Dir})
	if err != nil {
		return nil, err
	}
	learned := v.variables(h)
	return slices.Concat(
		[]*value.Dict{
			listed.magic, v.magic, v.runMagic, v.options.ExtraVars,
			learned.layers[setFacts], learned.layers[includedVars], learned.injected,
		},
		listed.layers,
		[]*value.Dict{v.functions},
	), nil
}
