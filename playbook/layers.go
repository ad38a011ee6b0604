package playbook

import (
	"slices"

	"github.com/wasible/wasible/sdk/value"
)

// Layers are the variables that a playbook defines, in the groups between
// which a host's own variables rank. In each group the first dict wins.
type Layers struct {
	Params   []*value.Dict // of includes and roles: above set_fact
	Vars     []*value.Dict // of tasks, blocks and roles: above the play's
	Defaults []*value.Dict // of roles: below the inventory's
}

// Layers returns the variables of the task and of the blocks and roles around it.
func (t *Task) Layers() *Layers {
	t.layersOnce.Do(func() {
		var params, vars, defaults []*value.Dict
		for node := t; node != nil; node = node.parent {
			// A role's parameters outrank the variables that it gives to a role that it brings in.
			if node.namesRole && node.Role != nil {
				params = append(params, node.Role.params)
			}
			if node.sealed || node.IsInclude() {
				params = append(params, node.vars)
			}
			vars = append(vars, node.vars)
		}
		if role := t.Role; role != nil {
			params = append(params, role.params)
			vars = append(append(vars, role.vars), role.exportedVars()...)
			defaults = append(defaults, role.defaults)
			for _, outer := range slices.Backward(role.chain) {
				params = append(params, outer.params)
				vars = append(vars, outer.fileVars, outer.vars)
				defaults = append(defaults, outer.defaults)
			}
			defaults = append(defaults, role.exportedDefaults()...)
		}
		t.layers = Layers{distinct(params), distinct(vars), distinct(defaults)}
	})
	return &t.layers
}

// Layers returns the variables that the play's public roles give every task.
// They rank just below the same group of a task's own.
func (p *Play) Layers() *Layers {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.exported == nil {
		var vars, defaults []*value.Dict
		for _, role := range slices.Backward(p.roles) {
			if role.public {
				vars = append(vars, role.exportedVars()...)
				defaults = append(defaults, role.exportedDefaults()...)
			}
		}
		p.exported = &Layers{Vars: distinct(vars), Defaults: distinct(defaults)}
	}
	return p.exported
}

func (r *Role) exportedVars() []*value.Dict {
	return r.withDependencies(func(r *Role) *value.Dict { return r.fileVars })
}

func (r *Role) exportedDefaults() []*value.Dict {
	return r.withDependencies(func(r *Role) *value.Dict { return r.defaults })
}

// withDependencies lists a part of the role, then of its dependencies from last to first.
func (r *Role) withDependencies(part func(*Role) *value.Dict) []*value.Dict {
	dicts := []*value.Dict{part(r)}
	for _, dependency := range slices.Backward(r.Dependencies) {
		dicts = append(dicts, dependency.withDependencies(part)...)
	}
	return dicts
}

// distinct drops dicts that could never answer: empty ones and repeats.
func distinct(dicts []*value.Dict) []*value.Dict {
	seen := map[*value.Dict]bool{}
	return slices.DeleteFunc(dicts, func(d *value.Dict) bool {
		repeat := seen[d]
		seen[d] = true
		return repeat || d.Len() == 0
	})
}
