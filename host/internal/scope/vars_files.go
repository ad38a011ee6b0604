package scope

import (
	"errors"
	"slices"

	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// varsFiles loads the play's vars_files, last first. Each name may use the layers
// in top and below and the files before it, but nothing that a task has set.
func (p *Play) varsFiles(h *Host, caller *vars.Caller, top, below []*value.Dict) ([]*value.Dict, error) {
	if known := p.sharedFiles.Load(); known != nil {
		return *known, nil
	}
	root, complete := p.source.Root, true
	var files []*value.Dict
	for _, entry := range playbook.Listed(root.Own("vars_files")) {
		scope := p.run.renderer.NewScope(slices.Concat(top, files, below), caller)
		file, err := p.firstVarsFile(scope, playbook.Listed(entry))
		switch {
		case err == nil:
			files = slices.Insert(files, 0, file)
		case h == nil || (errors.As(err, new(value.Undefined)) && !p.run.hasGathered(h)):
			complete = false // it may be named after the host, or one of its facts
		default:
			return nil, diag.Errorf(root.Keywords().KeyPos("vars_files"), "vars_files: %w", p.run.options.Explainer.Wrap(err, root, scope))
		}
	}
	if complete && !vars.HasTemplate(root.Own("vars_files")) {
		p.sharedFiles.Store(&files)
	}
	return files, nil
}

func (p *Play) firstVarsFile(scope *vars.Scope, choices []value.Value) (*value.Dict, error) {
	for _, choice := range choices {
		rendered, err := scope.Render(choice)
		if err != nil {
			return nil, err
		}
		for _, name := range playbook.Texts(rendered.Value) {
			if path, err := (searchpath.Path{Base: p.source.Dir}).Find("vars", name); err == nil {
				return p.run.options.Files.LoadVars(path)
			}
		}
	}
	plain, _ := value.Strip(value.NewList(choices...))
	p.run.options.Warn("vars_files: none of " + value.Repr(plain) + " was found")
	return nil, nil
}
