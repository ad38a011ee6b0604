package playbook

import (
	"slices"

	"github.com/wasible/wasible/sdk/value"
)

// Owner says what wrote one of the dicts in Layers.
type Owner struct {
	Kind OwnerKind
	Role *Role // whose variables they are, if any
	// Parts are the files that were joined into the dict, first to last, if there were several.
	Parts []*value.Dict
}

// OwnerKind is a way in which a playbook defines variables.
type OwnerKind int

// The kinds of Owner.
const (
	RoleDefaults OwnerKind = iota
	RoleVars
	RoleEntryVars // the vars keyword where a role is used
	RoleParams
	BlockVars
	TaskVars
	IncludeVars // the vars keyword of an include or import
	IncludeRoleVars
)

// Owner describes a dict of t's Layers, or of its play's.
func (t *Task) Owner(layer *value.Dict) Owner {
	for node := range t.Enclosing() {
		switch {
		case node.vars != layer:
		case node.namesRole:
			return Owner{Kind: IncludeRoleVars}
		case node.sealed || node.IsInclude() || (node.Action == "" && node.Args != nil):
			return Owner{Kind: IncludeVars}
		case node.Action == "":
			return Owner{Kind: BlockVars}
		default:
			return Owner{Kind: TaskVars}
		}
	}
	var roles []*Role
	if t.Role != nil {
		roles = append(slices.Clone(t.Role.chain), t.Role)
	}
	for roles = append(roles, t.Play.Roles()...); len(roles) > 0; roles = append(roles[1:], roles[0].Dependencies...) {
		switch role := roles[0]; layer {
		case role.defaults:
			return Owner{RoleDefaults, role, role.parts["defaults"]}
		case role.fileVars:
			return Owner{RoleVars, role, role.parts["vars"]}
		case role.vars:
			return Owner{Kind: RoleEntryVars, Role: role}
		case role.params:
			return Owner{Kind: RoleParams, Role: role}
		}
	}
	return Owner{Kind: TaskVars}
}

// VarsParts are the vars keywords that were joined into the play's Vars, lowest first:
// its own, and then those of the imports that led to it.
func (p *Play) VarsParts() (parts []*value.Dict) {
	for _, node := range slices.AppendSeq([]*Task{p.Root}, p.imported.Enclosing()) {
		for _, item := range Listed(node.Own("vars")) {
			if part, ok := item.(*value.Dict); ok {
				parts = append(parts, part)
			}
		}
	}
	return parts
}
