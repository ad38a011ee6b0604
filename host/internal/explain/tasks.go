package explain

import (
	"context"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/action"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/source"
	"github.com/wasible/wasible/host/internal/task"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

func onlyAtRunTime(what string) vars.Rendered {
	return vars.Rendered{Value: value.Undefined{Message: what}, Marks: value.Trusted}
}

// standInForPrompts answers vars_prompt with its defaults.
func (q *inquiry) standInForPrompts() {
	answers := &value.Dict{}
	for _, written := range playbook.Listed(q.play.Source().Root.Own("vars_prompt")) {
		spec, _ := written.(*value.Dict)
		answer := spec.At("default")
		if answer == nil || value.Truthy(spec.At("encrypt")) {
			answer = onlyAtRunTime("the answer to a prompt")
		} else if _, isText := value.AsString(answer); !isText {
			answer = vars.Trusted(value.Str(answer))
		}
		answers.SetAt(value.Str(spec.At("name")), answer, spec.KeyPos("name"))
	}
	q.play.SetAnswers(answers)
	noteSetter(q.locals, answers, "the prompt", q.play.Source().Root.Keywords().KeyPos("vars_prompt"))
}

// noteFacts says what gathering facts may add.
func (q *inquiry) noteFacts(ctx context.Context) {
	root := q.play.Source().Root
	gathers := root.Pos.File != "" && q.play.GatherTask() != nil
	q.gathers = q.gathers || gathers
	if gathers && q.mayBeFact(q.name) {
		q.note(root.Pos, "the play gathers facts, and one of this name would stand at level 11")
	}
	stack, _, _ := q.play.Task(root).Stack(ctx, q.host) // observe has reported any error
	if written := root.Own("vars_files"); vars.HasTemplate(written) && len(stack.In(scope.TierVarsFiles)) < len(playbook.Listed(written)) {
		q.note(root.Keywords().KeyPos("vars_files"), "not read: a file of vars_files whose name is known only at run time")
	}
}

// walk takes tasks in the order of a run: what each sees, then what it would define.
// It follows dynamic includes as far as their names are known.
func (q *inquiry) walk(ctx context.Context, tasks []*playbook.Task, atRunTime string) error {
	for _, t := range tasks {
		if err := q.observe(ctx, t, atRunTime); err != nil {
			return err
		}
		q.noteAddedHost(ctx, t)
		q.noteLoopVariable(t)
		switch {
		case t.ShortAction == "set_fact":
			q.noteSetFact(ctx, t)
		case t.ShortAction == "setup" || strings.HasSuffix(t.ShortAction, "_facts"):
			q.gathers = true
		case t.ShortAction == "group_by":
			q.noteGroupBy(ctx, t)
		case t.ShortAction == "include_vars" || t.IsInclude():
			if err := q.follow(ctx, t); err != nil {
				return err
			}
		}
		if name := t.Own("register"); name != nil {
			made := &value.Dict{}
			made.SetAt(value.Str(name), onlyAtRunTime("the task's result"), t.Keywords().KeyPos("register"))
			q.noteTaskSet(ctx, t, taskSetVars{layer: scope.SetFacts, vars: made, atRunTime: "register"})
		}
	}
	return nil
}

func (q *inquiry) noteSetFact(ctx context.Context, t *playbook.Task) {
	made := taskSetVars{layer: scope.SetFacts, vars: writtenArguments(t, "cacheable"), atRunTime: "set_fact"}
	if len(t.Gathered("delegate_facts")) > 0 {
		made.atRunTime = "set_fact, if delegated to this host"
	} else if made.vars.Has(q.name) && t.Own("loop") == nil {
		made.final = q.factOf(ctx, t, made.vars.At(q.name))
	}
	q.noteTaskSet(ctx, t, made)
	if t.ArgsTemplate != nil || strings.Contains(value.Repr(value.NewList(t.Args.Keys()...)), "{{") {
		q.note(t.Pos, "set_fact sets variables whose names are known only at run time")
	}
}

// factOf returns what a set_fact makes of the variable, or nil if only a run can tell.
func (q *inquiry) factOf(ctx context.Context, t *playbook.Task, written value.Value) *value.Dict {
	_, variables, err := q.layersAt(ctx, t, q.host)
	if err != nil {
		return nil
	}
	c := q.step(t).NewCallIn(variables, q.host, task.Edits{Args: value.NewDict(q.name, written)})
	uses := usedBy(variables, func() { err = c.RenderArguments() })
	if err != nil || len(q.caveats(uses)) > 0 {
		return nil
	}
	result, err := c.RunAction(ctx)
	if err != nil {
		return nil
	}
	return result.Visible
}

func (q *inquiry) step(t *playbook.Task) *task.Step {
	return q.parts.Tasks.NewStep(q.play, t, task.Placement{})
}

// noteGroupBy puts the host into the group, if every run would.
func (q *inquiry) noteGroupBy(ctx context.Context, t *playbook.Task) {
	calls, caveats, err := q.callsOf(ctx, t)
	var result *task.Result
	if err == nil && len(caveats) == 0 && alwaysRunsOnce(t) {
		result, _ = calls[0].RunAction(ctx) // without a result, the note below is given
	}
	if result == nil || result.Effect.ApplyTo(&action.Env{Scopes: q.parts.Scopes}, q.host, q.host) != nil {
		q.mayJoin = true
		q.note(t.Pos, "group_by may add a group, whose variables are not listed")
		return
	}
	q.joined++
	if layers, _, err := q.layersAt(ctx, t, q.host); err == nil { // or else the next task reports it
		q.definitionsIn(layers, "group_by at "+source.Place(t.Pos))
	}
}

func alwaysRunsOnce(t *playbook.Task) bool {
	return !t.Handler && !slices.ContainsFunc(slices.Collect(t.Enclosing()), func(node *playbook.Task) bool {
		return len(playbook.Listed(node.Own("when"))) > 0 || node.Own("loop") != nil || len(node.Rescue) > 0
	})
}

// writtenArguments are those of a task that become variables, each with a place.
func writtenArguments(t *playbook.Task, others ...string) *value.Dict {
	made := &value.Dict{}
	for key, written := range t.Args.All() {
		for noLog := range t.Inherited("no_log") {
			if shown, isFlag := value.AsBool(noLog); shown || !isFlag {
				written = vars.MarkedSecret(written)
			}
			break
		}
		if !slices.Contains(others, value.Str(key)) {
			made.SetAt(key, written, t.ArgPos(value.Str(key)))
		}
	}
	return made
}

func (q *inquiry) noteAddedHost(ctx context.Context, t *playbook.Task) {
	if t.ShortAction != "add_host" {
		return
	}
	for _, key := range []string{"name", "hostname", "host"} {
		if name := t.Args.At(key); vars.HasTemplate(name) || (name != nil && value.Str(name) == q.host.Name) {
			made := writtenArguments(t, "name", "hostname", "groupname", "groups")
			q.noteTaskSet(ctx, t, taskSetVars{layer: addedHost, vars: made, atRunTime: "add_host, if it names this host"})
			q.mayJoin = q.mayJoin || slices.ContainsFunc([]string{"groups", "group", "groupname"}, func(key string) bool { return t.Args.Has(key) })
			return
		}
	}
}

func (q *inquiry) noteLoopVariable(t *playbook.Task) {
	if t.Own("loop") == nil {
		return
	}
	control, _ := t.Own("loop_control").(*value.Dict)
	made := &value.Dict{}
	if !control.Has("loop_var") {
		made.SetAt("item", onlyAtRunTime("each item"), t.Keywords().KeyPos("loop"))
	}
	for key, what := range map[string]string{"loop_var": "each item", "index_var": "each index"} {
		if control.Has(key) {
			made.SetAt(value.Str(control.At(key)), onlyAtRunTime(what), control.KeyPos(key))
		}
	}
	noteSetter(q.locals, made, "the loop", t.Pos)
	for _, found := range q.definitionsIn([]namedLayer{{vars: made, level: Level{Name: "loop variable"}}}, "while that task loops") {
		found.Outranks = true
	}
}
