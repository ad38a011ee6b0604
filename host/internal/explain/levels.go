package explain

import (
	"context"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Level is a place in Ansible's documented order of precedence. It only names
// a layer: which layer wins is for package scope to say.
type Level struct {
	Number int // from 1 to 22, or 0 for what that list leaves out
	Name   string
	Of     string // the group or role
}

var (
	tierLevels = map[scope.Tier]Level{
		scope.TierMagic: {Name: "magic variable"}, scope.TierExtra: {Number: 22, Name: "extra vars"},
		scope.TierSetFacts: {Number: 19, Name: "set_fact / registered vars"}, scope.TierIncludedVars: {Number: 18, Name: "include_vars"},
		scope.TierVarsFiles: {Number: 14, Name: "play vars_files"}, scope.TierPrompts: {Number: 13, Name: "play vars_prompt"},
		scope.TierPlayVars: {Number: 12, Name: "play vars"}, scope.TierFacts: {Number: 11, Name: "host facts / cached set_facts"},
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
	tier  scope.Tier
	level Level
	parts []*value.Dict
}

// layersAt names the layers that a task has in a run, and returns their scope.
func (q *inquiry) layersAt(ctx context.Context, source *playbook.Task, host *scope.Host) ([]namedLayer, *vars.Scope, error) {
	task, templates := q.play.Task(source), q.parts.Templates
	stack, caller, err := task.Stack(ctx, host)
	if err != nil {
		return nil, nil, err
	}
	listed, err := q.parts.Scopes.Inventory().Layers(host.Name, task.VarsRoots())
	if err != nil {
		return nil, nil, err
	}
	for _, magic := range stack.In(scope.TierMagic) {
		for name := range magic.All() {
			q.magicNames[value.Str(name)] = true
		}
	}
	var layers []namedLayer
	for tier := range scope.TierFunctions {
		for i, dict := range stack.In(tier) {
			layer := namedLayer{vars: dict, tier: tier, level: tierLevels[tier]}
			if tier == scope.TierInventory {
				layer.describeListed(listed[len(stack.In(tier))-1-i])
			} else {
				q.describeLayer(&layer, source)
			}
			layers = append(layers, layer)
		}
	}
	login := task.LoginVariables(host, templates.Renderer.NewScope(stack.Layers, caller))
	if !slices.ContainsFunc(layers, func(layer namedLayer) bool { return layer.vars.Has(q.name) }) {
		layers = append(layers, namedLayer{vars: login, tier: scope.TierFunctions, level: loginLevel})
	}
	var dicts []*value.Dict
	for _, layer := range layers {
		dicts = append(dicts, q.withSecretsMarked(layer.vars))
	}
	return layers, templates.Renderer.NewScope(append(dicts, login, templates.Functions), caller), nil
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
	case scope.TierExtra:
		l.parts = q.query.ExtraVars
	case scope.TierPlayVars:
		l.parts = task.Play.VarsParts()
	case scope.TierParams, scope.TierVars, scope.TierDefaults:
		owner := task.Owner(l.vars)
		l.level, l.parts = ownerLevels[owner.Kind], owner.Parts
		if owner.Role != nil {
			l.level.Of = owner.Role.FullName()
		}
		if l.tier == scope.TierVars && l.level.Number > tierLevels[scope.TierSetFacts].Number { // an import is a block
			l.level = Level{Number: ownerLevels[playbook.BlockVars].Number, Name: "import vars"}
		}
	}
}

// withSecretsMarked marks what a run need not: numbers from a vaulted file, and passwords for logging in.
func (q *inquiry) withSecretsMarked(layer *value.Dict) *value.Dict {
	if known := q.marked[layer]; known != nil {
		return known
	}
	marked, vaulted := layer.Clone(), map[string]bool{"": false}
	for key, definition := range layer.All() {
		q.names[value.Str(key)] = true
		pos := layer.KeyPos(key)
		if _, known := vaulted[pos.File]; !known {
			vaulted[pos.File] = q.parts.Explainer.IsVaulted(pos.File)
		}
		if vaulted[pos.File] || redact.HoldsSecret(value.Str(key), definition) {
			marked.SetAt(key, vars.MarkedSecret(definition), pos)
		}
	}
	q.marked[layer] = marked
	return marked
}
