package explain

import (
	"cmp"
	"context"
	"slices"

	"github.com/wasible/wasible/host/internal/failure"
	"github.com/wasible/wasible/host/internal/reshape"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/source"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// taskSetVars are definitions that a task makes, and that stay for later tasks and plays.
type taskSetVars struct {
	layer     scope.Layer // or addedHost
	vars      *value.Dict // as written
	final     *value.Dict // as a run keeps them, if that is known
	atRunTime string
}

// addedHost stands for the variables that add_host gives a host in the inventory.
const addedHost scope.Layer = -1

func (q *inquiry) noteTaskSet(ctx context.Context, task *playbook.Task, made taskSetVars) {
	if made.vars.Has(q.name) {
		q.taskSet = append(q.taskSet, made)
		if q.report.Targeted {
			q.rankTaskSet(ctx, made)
		}
	}
	for name := range made.vars.All() {
		q.names[value.Str(name)] = true
	}
	noteSetter(q.setters, made.vars, "the task", task.Pos)
}

func noteSetter(setters map[string]string, made *value.Dict, what string, pos value.Pos) {
	for name := range made.All() {
		if setters[value.Str(name)] == "" {
			setters[value.Str(name)] = what + " at " + source.Place(pos)
		}
	}
}

// rankTaskSet ranks a definition as the play's own tasks will find it.
func (q *inquiry) rankTaskSet(ctx context.Context, made taskSetVars) {
	layers, _, err := q.layersWith(ctx, made.layer, made.vars)
	if err != nil {
		return // observe has reported it
	}
	found := q.definitionsIn(layers, made.atRunTime)
	if len(found) == 0 || found[0].AtRunTime != made.atRunTime {
		return
	}
	winner := found[0].Definition
	winner.Outranks = true
	if made.final == nil {
		return
	}
	if _, scope, err := q.layersWith(ctx, made.layer, made.final); err == nil {
		var once Value
		uses := usedBy(scope, func() { once = q.render(scope) })
		if once.Problem == "" && len(q.caveats(slices.DeleteFunc(uses, func(name string) bool { return name == q.name }))) == 0 {
			once.Secret = once.Secret || winner.Written.Secret
			winner.OnceSet = &once
		}
	}
}

// layersWith returns the layers that the play's own tasks would see if the host had some more variables.
func (q *inquiry) layersWith(ctx context.Context, layer scope.Layer, made *value.Dict) ([]namedLayer, *vars.Scope, error) {
	host := q.parts.Scopes.Copy(q.host)
	if layer != addedHost {
		q.parts.Scopes.Define(host, layer, made)
	}
	layers, variables, err := q.layersAt(ctx, q.play.Source().Root, host)
	if layer == addedHost { // they join the host's variables in the inventory
		level := Level{Number: inventoryLevels["inventory host vars"], Name: "inventory host vars"}
		at := slices.IndexFunc(layers, func(l namedLayer) bool { return l.tier >= scope.TierInventory && l.level.Number <= level.Number })
		if at < 0 {
			at = len(layers)
		}
		layers = slices.Insert(layers, at, namedLayer{vars: made, tier: scope.TierInventory, level: level})
	}
	return layers, variables, err
}

// usedBy returns the variables that some work looks for in a scope, whether they exist or not.
func usedBy(variables *vars.Scope, work func()) (names []string) {
	variables.Caller.Asked = func(name string) { names = append(names, name) }
	work()
	variables.Caller.Asked = nil
	return reshape.Unique(names)
}

// caveats names those of some variables that can be different in a run.
func (q *inquiry) caveats(names []string) (caveats []string) {
	for _, name := range names {
		setter := cmp.Or(q.locals[name], q.setters[name])
		switch {
		case q.parts.Scopes.ExtraVars().Has(name):
		case setter != "":
			caveats = append(caveats, "it uses `"+name+"`, which "+setter+" sets")
		case q.gathers && q.mayBeFact(name):
			caveats = append(caveats, "it uses `"+name+"`, which gathering facts can set")
		}
	}
	return caveats
}

func (q *inquiry) mayBeFact(name string) bool {
	return name == "ansible_facts" || (failure.MayBeFact(name) && !q.magicNames[name])
}
