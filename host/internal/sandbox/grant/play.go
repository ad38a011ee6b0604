package grant

import (
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/sdk/protocol"
)

// play reviews what a plugin asks of the run itself.
func (r *Review) play(op *protocol.Op) {
	n := r.policy.Needs
	r.controller = op.Op != protocol.OpVar && op.Op != protocol.OpVars
	switch op.Op {
	case protocol.OpVar:
		r.variable(op.Host, op.Name)
	case protocol.OpVars:
		r.require(len(n.Hostvars) > 0 || len(n.Vars) > 0 && r.policy.isOwn(op.Host), "vars", "*")
	case protocol.OpLoad:
		r.touch(fence.Touch{Path: op.Path})
		r.controller = false
		r.require(r.policy.OpensVaults(), "vars", "*")
	case protocol.OpSetting:
		name := op.Name
		if !strings.Contains(name, ".") {
			name = protocol.CoreSettings
		}
		r.require(r.policy.matchName(n.Controller.Settings, name), "settings", name)
	case protocol.OpShow:
		r.requireFlag(n.Controller.Show, "show")
	}
}

func (r *Review) requireFlag(isGranted bool, need string) {
	if !isGranted {
		r.refuse(&Refusal{"that is outside its grant", r.qualified(need + ": true")})
	}
}

// OpensVaults reports whether the grant has every variable, and so whatever a vault may hold.
func (p *Policy) OpensVaults() bool {
	return slices.Contains(p.Needs.Vars, "*") || slices.Contains(p.Needs.Hostvars, "*")
}

func (p *Policy) isOwn(host string) bool { return host == "" || host == p.Host }

func (r *Review) variable(host, name string) {
	switch p := r.policy; {
	case name == "vars" || name == "hostvars" || name == "ansible_delegated_vars":
		r.refuse(&Refusal{Reason: "it would reveal every variable"})
	case connvars.IsSecret(name):
		r.refuse(NoPasswords)
	case p.isOwn(host):
		r.require(p.matchName(p.Needs.Vars, name) || p.matchName(p.Needs.Hostvars, name), "vars", name)
	default:
		r.require(p.matchName(p.Needs.Hostvars, name), "hostvars", name)
	}
}

// call reviews the call of another plugin.
func (r *Review) call(op *protocol.Op) {
	p := r.policy
	r.controller = false
	switch {
	case op.Op == protocol.OpModule && (op.Options != nil || !slices.Contains(p.Needs.Filters, "*")):
		r.refuse(p.HandsOver(op.Name))
	case op.Op == protocol.OpLookup:
		r.require(slices.Contains(p.Needs.Lookups, op.Name), "lookups", op.Name)
	default:
		r.require(slices.Contains(p.Needs.Filters, "*") || op.Op == protocol.OpFilter && slices.Contains(p.Needs.Filters, op.Name), "filters", op.Name)
	}
}
