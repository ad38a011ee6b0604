package engine

import (
	"github.com/wasible/wasible/sdk/value"
)

// effect is what an action does to the run. It is data, so that the journal can keep it.
type effect struct {
	action string
	values *value.Dict
}

// withEffect gives an action's result its effect.
func (c *call) withEffect(result *outcome, values *value.Dict) (*outcome, error) {
	result.effect = effect{c.action, values}
	return result, c.takeEffect(c.host, result)
}

// takeEffect carries out the effect of a result from runner, or leaves that to its defines.
func (st *step) takeEffect(runner *host, result *outcome) error {
	values := result.effect.values
	switch result.effect.action {
	case "set_fact":
		definitions, _ := values.At("definitions").(*value.Dict)
		cached, _ := values.At("cached").(*value.Dict)
		result.defines = func(h *host) {
			if st.define(h, setFacts, definitions); cached != nil {
				st.addFacts(h, cached)
			}
		}
	case "include_vars":
		result.defines = func(h *host) { st.define(h, includedVars, values) }
	case "set_stats":
		result.defines = func(h *host) { st.addStats(h, values) }
	case "group_by":
		// Hosts join in inventory order, not in the order in which they finish.
		result.defines = func(h *host) {
			if h == runner {
				st.joinGroup(h, values)
			}
		}
	case "add_host":
		changed, err := st.addToInventory(values)
		if !result.restored {
			result.data.Set("changed", changed)
		}
		return err
	}
	return nil
}
