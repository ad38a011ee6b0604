package sandbox

import (
	"maps"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/internal/argspec"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// expandOptions returns the options as the module gets them.
func (r *run) expandOptions(g *gate, checked *argspec.Result) (*value.Dict, error) {
	options := checked.Options.Clone()
	for key, v := range checked.Options.All() {
		if r.isChosen(g, key, checked) {
			expanded, err := g.expandOption(key, v, checked)
			if err != nil {
				return nil, err
			}
			options.Set(key, expanded)
		}
	}
	return options, nil
}

// isChosen reports whether an option's value is the task's or a built-in's: not an outside plugin's default or handover.
func (r *run) isChosen(g *gate, key value.Value, checked *argspec.Result) bool {
	if slices.Contains(checked.Given, value.Str(key)) {
		return r.isUnchanged(key, checked.Options.At(key))
	}
	return g.trust().IsBelieved()
}

func (r *run) isUnchanged(key, v value.Value) bool {
	return r.original == nil || value.Equal(v, r.original.At(key))
}

func (g *gate) expandOption(key, v value.Value, checked *argspec.Result) (value.Value, error) {
	option := g.definition.Options[value.Str(key)]
	return g.expand(option, g.withLoginHome(option, v, checked.Options))
}

// secretsGiven leaves out what defaults put in no_log suboptions. A manifest could so blank any text in the audit log and the output.
func secretsGiven(m *catalog.Definition, raw *value.Dict) []string {
	return argspec.Validate(m.Name, withoutDefaults(m.Spec), raw).Secrets
}

func withoutDefaults(spec protocol.Spec) protocol.Spec {
	spec.Options = maps.Clone(spec.Options)
	for name, option := range spec.Options {
		bare := *option
		bare.Default, bare.Spec = nil, withoutDefaults(option.Spec)
		spec.Options[name] = &bare
	}
	return spec
}

// fillFromVariables carries out default_from. The task did not give these values, so they bind no grant.
func (g *gate) fillFromVariables(options *value.Dict, given []string) error {
	if g.task.TargetVar == nil {
		return nil
	}
	for name, option := range g.definition.Options {
		if option.DefaultFrom == "" || slices.Contains(given, name) && options.At(name) != nil || !g.seesTargetVar(option.DefaultFrom) {
			continue
		}
		text, err := g.task.TargetVar(option.DefaultFrom)
		if err != nil {
			return err
		}
		if text != "" && !g.holdsPassword(text, g.task.Delegate) {
			options.Set(name, text)
		}
	}
	return nil
}

// seesTargetVar asks for the hostvars need where an outside plugin would learn a delegate's variable.
func (g *gate) seesTargetVar(name string) bool {
	op := &protocol.Op{Op: protocol.OpVar, Name: name}
	if g.policy.Trust.NeedsApproval() {
		op.Host = g.task.Delegate
	}
	return g.policy.Review(op).Refusal == nil
}

// expand expands ~ and $NAME, on the target, in every path within an option.
func (g *gate) expand(option *protocol.Option, v value.Value) (value.Value, error) {
	if option == nil {
		return v, nil
	}
	var err error
	switch v := v.(type) {
	case string:
		if (option.Type == "path" || option.Elements == "path") && (strings.HasPrefix(v, "~") || strings.Contains(v, "$")) && g.reachesTarget() {
			return g.task.Target.ExpandPath(g.ctx, v)
		}
	case *value.List:
		items := slices.Clone(v.Items)
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = g.expand(option, items[i])
		}
		return value.NewList(items...), err
	case *value.Dict:
		// An outside manifest's default, such as $TOKEN, could otherwise read the environment.
		expanded := v.Clone()
		for key, item := range v.All() {
			if sub := option.Options[value.Str(key)]; err == nil && sub != nil && (!g.trust().MayEvadeGrant() || sub.Default == nil && len(sub.Options) == 0) {
				item, err = g.expand(sub, item)
				expanded.Set(key, item)
			}
		}
		return expanded, err
	}
	return v, nil
}

func (g *gate) reachesTarget() bool {
	return g.task.Target != nil && !g.policy.OffLimits && (!g.trust().NeedsApproval() || !g.definition.Grant.Empty())
}
