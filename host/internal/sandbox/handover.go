package sandbox

import (
	"slices"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/sandbox/grant"
	"github.com/wasible/wasible/sdk/protocol"
)

// A caller is an outside module that has had the task, with its policy as it was before its first operation.
type caller struct {
	definition *catalog.Definition
	policy     grant.Policy
}

// answerTo holds the gate to the rules of the outside modules that have handed the task on. They choose the
// options, so whatever the module then does is their doing. It returns the module's own policy.
func (g *gate) answerTo(callers []caller) (own *grant.Policy) {
	own = &g.policy
	for i, c := range slices.Backward(callers) {
		callee := g.policy
		if i == len(callers)-1 {
			own = &callee
		}
		g.policy, g.caller = c.policy.Lending(withLent(*c.policy.Needs, g.definition), &callee), c.definition
		g.policy.Home = g.home
	}
	return own
}

// withLent adds to a caller's grant what a handover lends it: the target and the play's values, as far as the
// module's own needs go. That is why it is of the top level. The controller is not lent, and neither are queries.
func withLent(n protocol.Needs, module *catalog.Definition) *protocol.Needs {
	all, everywhere := []string{"*"}, []string{"/**"}
	n.Read, n.Write, n.Connect, n.Env = everywhere, everywhere, slices.Concat(all, everywhere), slices.Concat(all, n.Env)
	n.Shell, n.Links, n.Setuid, n.Owners, n.Reconnect = "handover", true, true, true, true
	n.Vars, n.Hostvars, n.Facts = all, all, all
	n.Filters, n.Source = module.Grant.Filters, module.Grant.Source
	if len(n.Save) == 0 { // or it could have a template of its own rendered
		n.Render = module.Grant.Render
	}
	if module.Trust.IsBelieved() { // a built-in reads only Ansible's settings there
		n.Controller.Env = slices.Concat(n.Controller.Env, module.Grant.Controller.Env)
	}
	return &n
}
