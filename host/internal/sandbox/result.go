package sandbox

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/sandbox/grant"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Keys with which a result would steer the play.
var steeringKeys = []string{"add_host", "add_group", "parent_groups", "ansible_stats", "unreachable"}

// vet returns a result without what the plugin may not set.
func (g *gate) vet(result *value.Dict) (*value.Dict, error) {
	kept := &value.Dict{}
	for key, v := range result.All() {
		switch name := value.Str(key); {
		case slices.Contains(steeringKeys, name) || strings.HasPrefix(name, "_ansible_"):
			g.drop("return", name, &grant.Refusal{Reason: "only the host sets that key"})
		case name == "ansible_facts":
			kept.Set(key, g.vetFacts(v))
		default:
			kept.Set(key, v)
		}
	}
	if g.trust().IsBelieved() {
		return kept, nil
	}
	_, err := value.Transform(kept, func(leaf value.Value) (value.Value, error) {
		if _, undefined := leaf.(value.Undefined); undefined {
			return nil, fmt.Errorf("%s returned an undefined value", g.definition)
		}
		return leaf, nil
	})
	return kept, err
}

func (g *gate) vetFacts(v value.Value) *value.Dict {
	facts, _ := v.(*value.Dict)
	kept := &value.Dict{}
	for key, fact := range facts.All() {
		refusal := g.policy.SetsFact(value.Str(key))
		if refusal == nil && g.policy.Trust.MayEvadeGrant() && g.task.Controller != nil && g.task.Controller.ShapesConnection(value.Str(key)) {
			refusal = grant.NoSteering
		}
		if refusal != nil {
			g.drop(OpFact, value.Str(key), refusal)
		} else {
			kept.Set(key, fact)
			g.watch(&protocol.Op{Op: OpFact, Name: value.Str(key)}, &protocol.Result{})
		}
	}
	return kept
}

func (g *gate) drop(what, name string, refusal *grant.Refusal) {
	op := &protocol.Op{Op: what, Name: name}
	outcome := g.refuse(op, refusal)
	g.record(op, &outcome)
}

func addWarnings(result *value.Dict, warnings []string) {
	if len(warnings) > 0 {
		result.Set("warnings", append(grant.Texts(result.At("warnings")), warnings...))
	}
}

// indentWarnings keeps a plugin's further lines from passing for wasible's own.
func indentWarnings(result *value.Dict, warnings []string) {
	indent := func(texts []string) []string {
		for i, text := range texts {
			texts[i] = strings.ReplaceAll(text, "\n", "\n    ")
		}
		return texts
	}
	indent(warnings)
	if own := playbook.Texts(result.At("warnings")); slices.ContainsFunc(own, func(text string) bool { return strings.Contains(text, "\n") }) {
		result.Set("warnings", indent(own))
	}
}
