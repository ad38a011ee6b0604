package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Level is a place in Ansible's documented order of precedence. It only names
// a layer: which layer wins is for stackFor to say.
type Level struct {
	Number int // from 1 to 22, or 0 for what that list leaves out
	Name   string
	Of     string // the group or role
}

var (
	tierLevels = map[tier]Level{
		tierMagic: {Name: "magic variable"}, tierExtra: {Number: 22, Name: "extra vars"},
		tierSetFacts: {Number: 19, Name: "set_fact / registered vars"}, tierIncludedVars: {Number: 18, Name: "include_vars"},
		tierVarsFiles: {Number: 14, Name: "play vars_files"}, tierPrompts: {Number: 13, Name: "play vars_prompt"},
		tierPlayVars: {Number: 12, Name: "play vars"}, tierFacts: {Number: 11, Name: "host facts / cached set_facts"},
	}
	ownerLevels = map[playbook.OwnerKind]Level{
		playbook.RoleDefaults: {Number: 2, Name: "role defaults"}, playbook.RoleVars: {Number: 15, Name: "role vars"},
		playbook.RoleEntryVars: {Number: 15, Name: "role vars"}, playbook.BlockVars: {Number: 16, Name: "block vars"},
		playbook.TaskVars: {Number: 17, Name: "task vars"}, playbook.RoleParams: {Number: 20, Name: "role params"},
		playbook.IncludeRoleVars: {Number: 20, Name: "include_role params"}, playbook.IncludeVars: {Number: 21, Name: "include params"},
	}
	inventoryLevels = map[string]int{
		"inventory group vars": 3, "inventory group_vars/all": 4, "playbook group_vars/all": 5, "inventory group_vars": 6,
		"playbook group_vars": 7, "inventory source": 8, "inventory host vars": 8, "inventory host_vars": 9, "playbook host_vars": 10,
	}
	loginLevel = Level{Number: 1, Name: "command line, keyword or setting"}
)

// namedLayer is a layer of a scope, with the dicts that were joined to make it, lowest first.
type namedLayer struct {
	vars  *value.Dict
	tier  tier
	level Level
	parts []*value.Dict
}

// layersAt names the layers that a task has in a run, and returns their scope.
func (q *inquiry) layersAt(ctx context.Context, task *playbook.Task) ([]namedLayer, *vars.Scope, error) {
	st := q.play.newStep(task)
	caller := &caller{Engine: q.Engine, ctx: ctx, task: task, host: q.host}
	s, err := st.stackFor(caller)
	if err != nil {
		return nil, nil, err
	}
	listed, err := q.inventory.Layers(q.host.name, st.varsRoots)
	if err != nil {
		return nil, nil, err
	}
	var layers []namedLayer
	t := tierDebugger
	for i, dict := range s.layers {
		for i >= s.ends[t] {
			t++
		}
		layer := namedLayer{vars: dict, tier: t, level: tierLevels[t]}
		if t == tierMagic {
			for name := range dict.All() {
				q.magicNames[value.Str(name)] = true
			}
		}
		if t == tierInventory {
			layer.describeListed(listed[s.ends[t]-1-i])
		} else if t != tierFunctions {
			q.describeLayer(&layer, task)
		} else {
			continue
		}
		layers = append(layers, layer)
	}
	login := st.loginVariables(q.host, q.renderer.NewScope(s.layers, caller))
	if !slices.ContainsFunc(layers, func(layer namedLayer) bool { return layer.vars.Has(q.name) }) {
		layers = append(layers, namedLayer{vars: login, tier: tierFunctions, level: loginLevel})
	}
	var dicts []*value.Dict
	for _, layer := range layers {
		dicts = append(dicts, q.withSecretsMarked(layer.vars))
	}
	return layers, q.renderer.NewScope(append(dicts, login, q.functions), caller), nil
}

func (l *namedLayer) describeListed(listed inventory.Layer) {
	l.level = Level{Number: inventoryLevels[listed.Level], Name: listed.Level}
	if listed.Group != "" && !strings.HasSuffix(listed.Level, "/all") {
		l.level.Of = listed.Group
	}
	l.parts = append(slices.Clone(listed.Replaced), listed.Vars)
}

func (q *inquiry) describeLayer(l *namedLayer, task *playbook.Task) {
	switch l.tier {
	case tierExtra:
		l.parts = q.query.ExtraVars
	case tierPlayVars:
		l.parts = task.Play.VarsParts()
	case tierParams, tierVars, tierDefaults:
		owner := task.Owner(l.vars)
		l.level, l.parts = ownerLevels[owner.Kind], owner.Parts
		if owner.Role != nil {
			l.level.Of = owner.Role.FullName()
		}
		if l.tier == tierVars && l.level.Number > tierLevels[tierSetFacts].Number { // an import is a block
			l.level = Level{Number: ownerLevels[playbook.BlockVars].Number, Name: "import vars"}
		}
	}
}

// withSecretsMarked marks what a run need not: numbers from a vaulted file, and passwords for logging in.
func (q *inquiry) withSecretsMarked(layer *value.Dict) *value.Dict {
	if known := q.sealed[layer]; known != nil {
		return known
	}
	marked, vaulted := layer.Clone(), map[string]bool{"": false}
	for key, definition := range layer.All() {
		q.names[value.Str(key)] = true
		pos := layer.KeyPos(key)
		if _, known := vaulted[pos.File]; !known {
			vaulted[pos.File] = q.explainer().IsVaulted(pos.File)
		}
		if vaulted[pos.File] || connvars.IsSecret(value.Str(key)) {
			definition, _ = value.Transform(definition, markSecret)
			marked.SetAt(key, definition, pos)
		}
	}
	q.sealed[layer] = marked
	return marked
}

func markSecret(leaf value.Value) (value.Value, error) {
	switch leaf := leaf.(type) {
	case value.Text:
		return value.Text{S: leaf.S, Marks: leaf.Marks | value.Secret}, nil
	case vars.Settled:
		return vars.Settled{Value: leaf.Value, Marks: leaf.Marks | value.Secret}, nil
	case string:
		return value.Text{S: leaf, Marks: value.Secret}, nil
	case yaml.Vaulted:
		return leaf, nil
	}
	return vars.Settled{Value: leaf, Marks: value.Trusted | value.Secret}, nil
}

// definitionKey tells definitions apart. A line of a file is one definition, however many ways lead to it.
type definitionKey struct {
	pos   value.Pos
	level string // where there is no line
	part  int
}

// sighting is a definition as one task sees it.
type sighting struct {
	*VariableDefinition
	layer    int
	replaced bool // by a later part of its own layer
}

// LacksPath is the Problem of a definition without the key or index that was asked for.
const LacksPath = "has no such part"

// definitionsIn returns the variable's definitions in layers, highest first, and adds new ones to the report.
func (q *inquiry) definitionsIn(layers []namedLayer, atRunTime string) (found []sighting) {
	for i, layer := range layers {
		parts := layer.parts
		if !layer.vars.Has(q.name) {
			continue
		} else if len(parts) == 0 {
			parts = []*value.Dict{layer.vars}
		}
		replaced := false
		for n, part := range slices.Backward(parts) {
			if !part.Has(q.name) {
				continue
			}
			key := definitionKey{pos: part.KeyPos(q.name)}
			if key.pos.Line == 0 || key.pos.File == ExtraVarsSource {
				key.level, key.part = layer.level.Name, n
			}
			if q.known[key] == nil {
				q.known[key] = q.newDefinition(layer, part, atRunTime)
			}
			found, replaced = append(found, sighting{q.known[key], i, replaced}), true
		}
	}
	q.rank(found)
	return found
}

// ExtraVarsSource stands for a file in the places of variables that -e gave as text.
const ExtraVarsSource = "--extra-vars"

func (q *inquiry) newDefinition(layer namedLayer, part *value.Dict, atRunTime string) *VariableDefinition {
	d := &VariableDefinition{Level: layer.level, Pos: part.KeyPos(q.name), AtRunTime: atRunTime}
	if layer.tier == tierPrompts {
		d.AtRunTime = "asked when the play starts"
	}
	written := q.withSecretsMarked(part).At(q.name)
	d.Written.Secret = q.explainer().IsVaulted(d.Pos.File)
	if settled, ok := written.(vars.Settled); ok {
		written = value.Mark(settled.Value, settled.Marks)
		d.Written.Secret = d.Written.Secret || settled.Marks&value.Secret != 0
	}
	if _, isComputed := written.(vars.Lazy); isComputed {
		d.Written.Problem = "worked out by wasible"
		return d
	} else if undefined, ok := written.(value.Undefined); ok {
		d.Written.Problem = undefined.Message
		return d
	}
	for i := 0; i < len(q.path) && !isTemplated(written); i++ {
		dict, _ := written.(*value.Dict)
		var found bool
		if written, found = q.path[i : i+1].In(written); !found {
			d.Written.Problem = LacksPath
			return d
		}
		if pos := dict.KeyPos(q.path[i]); pos.File == d.Pos.File {
			d.Pos = pos
		}
	}
	d.Written.Value, _ = value.Transform(written, func(leaf value.Value) (value.Value, error) {
		marks := value.Marks(0)
		switch typed := leaf.(type) {
		case yaml.Vaulted:
			leaf, marks = "!vault", value.Secret
			if text, err := q.files.Open(typed); err == nil {
				leaf = text
			}
		case vars.Settled:
			leaf, marks = typed.Value, typed.Marks
		case value.Text:
			leaf, marks = typed.S, typed.Marks
		}
		d.Written.Secret = d.Written.Secret || marks&value.Secret != 0
		return leaf, nil
	})
	return d
}

func isTemplated(v value.Value) bool {
	_, isText := v.(value.Text)
	return isText && vars.HasTemplate(v)
}

// rank puts each new definition below the one that this task saw above it.
// Among those that no one task sees together, the number of the level decides.
func (q *inquiry) rank(found []sighting) {
	at := 0
	for _, s := range found {
		all := q.report.Definitions
		if i := slices.Index(all, s.VariableDefinition); i >= 0 {
			at = max(at, i+1)
			continue
		}
		for at < len(all) && all[at].Level.Number >= s.Level.Number &&
			!slices.ContainsFunc(found, func(other sighting) bool { return other.VariableDefinition == all[at] }) {
			at++
		}
		q.report.Definitions = slices.Insert(all, at, s.VariableDefinition)
		at++
	}
}
