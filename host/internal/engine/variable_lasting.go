package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/source"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// lasting is a definition that a task makes, and that stays for later tasks and plays.
type lasting struct {
	layer     int         // of hostVariables, or addedHost
	vars      *value.Dict // as written
	final     *value.Dict // as a run keeps them, if that is known
	atRunTime string
}

const addedHost = -1

func (q *inquiry) makes(ctx context.Context, task *playbook.Task, made lasting) {
	if made.vars.Has(q.name) {
		if q.lasting = append(q.lasting, made); q.report.Targeted {
			q.addLasting(ctx, made)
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

// addLasting ranks a definition as the play's own tasks will find it.
func (q *inquiry) addLasting(ctx context.Context, made lasting) {
	layers, _, err := q.layersWith(ctx, made.layer, made.vars)
	if err != nil {
		return // observe has reported it
	}
	found := q.definitionsIn(layers, made.atRunTime)
	if len(found) == 0 || found[0].AtRunTime != made.atRunTime {
		return
	}
	winner := found[0].VariableDefinition
	if winner.Outranks = true; made.final == nil {
		return
	}
	if _, scope, err := q.layersWith(ctx, made.layer, made.final); err == nil {
		var once VariableValue
		uses := q.usedBy(func() { once = q.render(scope) })
		if once.Problem == "" && len(q.caveats(slices.DeleteFunc(uses, func(name string) bool { return name == q.name }))) == 0 {
			once.Secret = once.Secret || winner.Written.Secret
			winner.OnceSet = &once
		}
	}
}

// layersWith gives the host some variables for a moment.
func (q *inquiry) layersWith(ctx context.Context, layer int, made *value.Dict) ([]namedLayer, *vars.Scope, error) {
	defer q.host.learned.Store(q.variables(q.host))
	if layer != addedHost {
		q.define(q.host, layer, made)
	}
	layers, scope, err := q.layersAt(ctx, q.play.play.Root)
	if layer == addedHost { // they join the host's variables in the inventory
		level := Level{Number: inventoryLevels["inventory host vars"], Name: "inventory host vars"}
		at := slices.IndexFunc(layers, func(l namedLayer) bool { return l.tier >= tierInventory && l.level.Number <= level.Number })
		if at < 0 {
			at = len(layers)
		}
		layers = slices.Insert(layers, at, namedLayer{vars: made, tier: tierInventory, level: level})
	}
	return layers, scope, err
}

// usedBy returns the variables that some work looks for, whether they exist or not.
func (q *inquiry) usedBy(work func()) (names []string) {
	q.renderer.Asked = func(name string) { names = append(names, name) }
	work()
	q.renderer.Asked = nil
	return unique(names)
}

// caveats names those of some variables that can be different in a run.
func (q *inquiry) caveats(names []string) (caveats []string) {
	for _, name := range names {
		setter := cmp.Or(q.locals[name], q.setters[name])
		switch {
		case q.options.ExtraVars.Has(name):
		case setter != "":
			caveats = append(caveats, "it uses `"+name+"`, which "+setter+" sets")
		case q.gathers && q.mayBeFact(name):
			caveats = append(caveats, "it uses `"+name+"`, which gathering facts can set")
		}
	}
	return caveats
}

func (q *inquiry) mayBeFact(name string) bool {
	return name == "ansible_facts" || (strings.HasPrefix(name, "ansible_") && !connvars.Steers(name) && !q.magicNames[name])
}
