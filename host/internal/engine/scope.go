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
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// tier says where some layers of a scope come from.
type tier int

const (
	tierDebugger tier = iota
	tierMagic
	tierExtra
	tierParams
	tierSetFacts
	tierIncludedVars
	tierVars
	tierVarsFiles
	tierPrompts
	tierPlayVars
	tierFacts
	tierInventory
	tierDefaults
	tierFunctions
)

// stack is the layers of a scope, of which the first wins, and where each tier ends.
type stack struct {
	layers []*value.Dict
	ends   [tierFunctions + 1]int
}

func (s *stack) add(t tier, layers ...*value.Dict) {
	for _, layer := range layers {
		if layer != nil {
			s.layers = append(s.layers, layer)
		}
	}
	s.ends[t] = len(s.layers)
}

// fill gives layers to a tier that was added empty.
func (s *stack) fill(t tier, layers []*value.Dict) {
	s.layers = slices.Insert(s.layers, s.ends[t], layers...)
	for ; t <= tierFunctions; t++ {
		s.ends[t] += len(layers)
	}
}

// stackFor stacks the variables that the step's task sees on a host, or with no
// host if the caller has none. This is the one place that knows their precedence.
func (st *step) stackFor(caller *caller) (s stack, err error) {
	listed, learned := &listing{}, &hostVariables{}
	if h := caller.host; h != nil {
		if listed, err = st.listing(h, st.varsRoots); err != nil {
			return s, err
		}
		learned = st.variables(h)
	}
	task, roles := st.task.Layers(), st.play.Layers()
	const others = 16
	s.layers = make([]*value.Dict, 0, others+len(listed.layers)+len(task.Params)+len(task.Vars)+len(task.Defaults)+len(roles.Vars)+len(roles.Defaults))
	s.add(tierDebugger, st.debugger.variablesOf(caller.host))
	s.add(tierMagic, listed.magic, st.taskMagic, st.playMagic(), st.runMagic)
	s.add(tierExtra, st.options.ExtraVars)
	s.add(tierParams, task.Params...)
	s.add(tierSetFacts, learned.layers[setFacts])
	s.add(tierIncludedVars, learned.layers[includedVars])
	s.add(tierVars, task.Vars...)
	s.add(tierVars, roles.Vars...)
	s.add(tierVarsFiles)
	s.add(tierPrompts, st.prompted)
	s.add(tierPlayVars, st.play.Vars)
	s.add(tierFacts, learned.injected)
	s.add(tierInventory, listed.layers...)
	s.add(tierDefaults, task.Defaults...)
	s.add(tierDefaults, roles.Defaults...)
	s.add(tierFunctions, st.functions)
	files, err := st.varsFiles(caller, s.layers[:s.ends[tierExtra]], s.layers[s.ends[tierVarsFiles]:])
	s.fill(tierVarsFiles, files)
	return s, err
}

// scopeFor is the scope of the step's task on a host, or with no host if h is nil.
func (st *step) scopeFor(ctx context.Context, h *host) (*vars.Scope, error) {
	caller := &caller{Engine: st.Engine, ctx: ctx, task: st.task, host: h}
	s, err := st.stackFor(caller)
	if s.layers == nil {
		return nil, err
	}
	return st.renderer.NewScope(s.layers, caller), err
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
			errors.As(err, new(value.Undefined)) && !p.variables(caller.host).facts.Has(protocol.GatheredFact)) {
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
			v.debugger.variablesOf(h), listed.magic, v.magic, v.runMagic, v.options.ExtraVars,
			learned.layers[setFacts], learned.layers[includedVars], learned.injected,
		},
		listed.layers,
		[]*value.Dict{v.functions},
	), nil
}
