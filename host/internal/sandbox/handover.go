package sandbox

import (
	"slices"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/sandbox/grant"
)

// A caller is an outside module that has had the task, with its policy as it was before its first operation.
type caller struct {
	definition *catalog.Definition
	policy     grant.Policy
}

// answerTo holds the gate to the grants of the outside modules that have handed the task on. They choose the
// options, so whatever the module then does is their doing. It returns the module's own policy.
func (g *gate) answerTo(callers []caller) (own *grant.Policy) {
	own = &g.policy
	for i, c := range slices.Backward(callers) {
		callee := g.policy
		if i == len(callers)-1 {
			own = &callee
		}
		g.policy, g.caller = c.policy, c.definition
		g.policy.Callee, g.policy.Home = &callee, g.home
	}
	return own
}
