package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/source"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

func onlyAtRunTime(what string) vars.Settled {
	return vars.Settled{Value: value.Undefined{Message: what}, Marks: value.Trusted}
}

// standInForPrompts answers vars_prompt with its defaults.
func (q *inquiry) standInForPrompts() {
	answers := &value.Dict{}
	for _, written := range playbook.Listed(q.play.play.Root.Own("vars_prompt")) {
		spec, _ := written.(*value.Dict)
		answer := spec.At("default")
		if answer == nil || value.Truthy(spec.At("encrypt")) {
			answer = onlyAtRunTime("the answer to a prompt")
		} else if _, isText := value.AsString(answer); !isText {
			answer = vars.Trusted(value.Str(answer))
		}
		answers.SetAt(value.Str(spec.At("name")), answer, spec.KeyPos("name"))
	}
	q.play.prompted = answers
	noteSetter(q.locals, answers, "the prompt", q.play.play.Root.Keywords().KeyPos("vars_prompt"))
}

// noteFacts says what gathering facts may add.
func (q *inquiry) noteFacts(ctx context.Context) {
	root := q.play.play.Root
	gathers, _ := q.play.settings(root).flagOr("gather_facts", q.config.String("DEFAULT_GATHERING") != "explicit")
	gathers = gathers && root.Pos.File != ""
	if q.gathers = q.gathers || gathers; gathers && q.mayBeFact(q.name) {
		q.note(root.Pos, "the play gathers facts, and one of this name would stand at level 11")
	}
	s, _ := q.play.newStep(root).stackFor(&caller{Engine: q.Engine, ctx: ctx, task: root, host: q.host})
	if written := root.Own("vars_files"); vars.HasTemplate(written) && s.ends[tierVarsFiles]-s.ends[tierVars] < len(playbook.Listed(written)) {
		q.note(root.Keywords().KeyPos("vars_files"), "not read: a file of vars_files whose name is known only at run time")
	}
}

// walk takes tasks in the order of a run: what each sees, then what it would define.
// It follows dynamic includes as far as their names are known.
func (q *inquiry) walk(ctx context.Context, tasks []*playbook.Task, atRunTime string) error {
	for _, task := range tasks {
		if err := q.observe(ctx, task, atRunTime); err != nil {
			return err
		}
		q.noteAddedHost(ctx, task)
		q.noteLoopVariable(task)
		switch {
		case task.Builtin == "set_fact":
			q.noteSetFact(ctx, task)
		case task.Builtin == "setup" || strings.HasSuffix(task.Builtin, "_facts"):
			q.gathers = true
		case task.Builtin == "group_by":
			q.noteGroupBy(ctx, task)
		case task.Builtin == "include_vars" || task.IsInclude():
			if err := q.follow(ctx, task); err != nil {
				return err
			}
		}
		if name := task.Own("register"); name != nil {
			made := &value.Dict{}
			made.SetAt(value.Str(name), onlyAtRunTime("the task's result"), task.Keywords().KeyPos("register"))
			q.makes(ctx, task, lasting{layer: setFacts, vars: made, atRunTime: "register"})
		}
	}
	return nil
}

func (q *inquiry) noteSetFact(ctx context.Context, task *playbook.Task) {
	made := lasting{layer: setFacts, vars: writtenArguments(task, "cacheable"), atRunTime: "set_fact"}
	if len(task.Gathered("delegate_facts")) > 0 {
		made.atRunTime = "set_fact, if delegated to this host"
	} else if made.vars.Has(q.name) && task.Own("loop") == nil {
		made.final = q.factOf(ctx, task, made.vars.At(q.name))
	}
	q.makes(ctx, task, made)
	if task.ArgsTemplate != nil || strings.Contains(value.Repr(value.NewList(task.Args.Keys()...)), "{{") {
		q.note(task.Pos, "set_fact sets variables whose names are known only at run time")
	}
}

// factOf returns what a set_fact makes of the variable, or nil if only a run can tell.
func (q *inquiry) factOf(ctx context.Context, task *playbook.Task, written value.Value) *value.Dict {
	_, scope, err := q.layersAt(ctx, task)
	if err != nil {
		return nil
	}
	c := &call{
		step: q.play.newStep(task), host: q.host, settings: settings{of: task, scope: scope},
		action: task.Builtin, args: &value.Dict{}, argMarks: map[string]value.Marks{},
	}
	if uses := q.usedBy(func() { err = c.renderArgument(q.name, written) }); err != nil || len(q.caveats(uses)) > 0 {
		return nil
	}
	result, err := c.setFact(ctx)
	if err != nil {
		return nil
	}
	return result.visible
}

// noteGroupBy puts the host into the group, if every run would.
func (q *inquiry) noteGroupBy(ctx context.Context, task *playbook.Task) {
	calls, caveats, err := q.callsOf(ctx, task)
	var result *outcome
	if err == nil && len(caveats) == 0 && alwaysRunsOnce(task) {
		result, err = calls[0].groupBy(ctx)
	}
	if result == nil || err != nil {
		q.mayJoin = true
		q.note(task.Pos, "group_by may add a group, whose variables are not listed")
		return
	}
	result.defines(q.host)
	q.joined++
	if layers, _, err := q.layersAt(ctx, task); err == nil { // or else the next task reports it
		q.definitionsIn(layers, "group_by at "+source.Place(task.Pos))
	}
}

func alwaysRunsOnce(task *playbook.Task) bool {
	return !task.Handler && !slices.ContainsFunc(slices.Collect(task.Enclosing()), func(node *playbook.Task) bool {
		return len(playbook.Listed(node.Own("when"))) > 0 || node.Own("loop") != nil || len(node.Rescue) > 0
	})
}

// writtenArguments are those of a task that become variables, each with a place.
func writtenArguments(task *playbook.Task, others ...string) *value.Dict {
	made := &value.Dict{}
	for key, written := range task.Args.All() {
		pos := task.Args.KeyPos(key)
		if pos.Line == 0 {
			pos = task.ActionPos()
		}
		for noLog := range task.Inherited("no_log") {
			if shown, isFlag := value.AsBool(noLog); shown || !isFlag {
				written, _ = value.Transform(written, markSecret)
			}
			break
		}
		if !slices.Contains(others, value.Str(key)) {
			made.SetAt(key, written, pos)
		}
	}
	return made
}

func (q *inquiry) noteAddedHost(ctx context.Context, task *playbook.Task) {
	if task.Builtin != "add_host" {
		return
	}
	for _, key := range []string{"name", "hostname", "host"} {
		if name := task.Args.At(key); vars.HasTemplate(name) || (name != nil && value.Str(name) == q.host.name) {
			made := writtenArguments(task, "name", "hostname", "groupname", "groups")
			q.makes(ctx, task, lasting{layer: addedHost, vars: made, atRunTime: "add_host, if it names this host"})
			q.mayJoin = q.mayJoin || slices.ContainsFunc([]string{"groups", "group", "groupname"}, func(key string) bool { return task.Args.Has(key) })
			return
		}
	}
}

func (q *inquiry) noteLoopVariable(task *playbook.Task) {
	if task.Own("loop") == nil {
		return
	}
	control, _ := task.Own("loop_control").(*value.Dict)
	made := &value.Dict{}
	if !control.Has("loop_var") {
		made.SetAt("item", onlyAtRunTime("each item"), task.Keywords().KeyPos("loop"))
	}
	for key, what := range map[string]string{"loop_var": "each item", "index_var": "each index"} {
		if control.Has(key) {
			made.SetAt(value.Str(control.At(key)), onlyAtRunTime(what), control.KeyPos(key))
		}
	}
	noteSetter(q.locals, made, "the loop", task.Pos)
	for _, found := range q.definitionsIn([]namedLayer{{vars: made, level: Level{Name: "loop variable"}}}, "while that task loops") {
		found.Outranks = true
	}
}

// follow reads what an include or include_vars would, for each item of its loop.
func (q *inquiry) follow(ctx context.Context, task *playbook.Task) error {
	calls, caveats, err := q.callsOf(ctx, task)
	if err != nil {
		q.noteUnread(task)
	} else if len(caveats) > 0 {
		q.note(task.Pos, task.Builtin+" may bring in something else: "+caveats[0])
	}
	for _, c := range calls {
		if task.IsInclude() {
			err = q.followInclude(ctx, c)
		} else if result, problem := c.includeVars(ctx); problem != nil || result.loaded == nil {
			q.noteUnread(task)
		} else {
			if name := c.arg("name"); value.Truthy(name) {
				result.loaded.SetAt(name, result.loaded.At(name), c.argument("name").pos)
			}
			q.makes(ctx, task, lasting{includedVars, result.loaded, result.loaded, "include_vars at " + source.Place(task.Pos)})
		}
		if task.IsInclude() && err != nil {
			return err
		}
	}
	return nil
}

func (q *inquiry) noteUnread(task *playbook.Task) {
	q.note(task.Pos, "not read: what "+task.Builtin+" brings in is known only at run time")
}

// callsOf renders a task's arguments, as far as that can be done before a run.
func (q *inquiry) callsOf(ctx context.Context, task *playbook.Task) (calls []*call, caveats []string, err error) {
	st := q.play.newStep(task)
	st.banner = &event.Task{Name: taskTitle(task, rawName(task))}
	c, err := st.newCall(ctx, q.host, edits{})
	if err != nil {
		return nil, nil, err
	}
	if uses := q.usedBy(func() { err = c.renderArguments() }); err == nil {
		return []*call{c}, q.caveats(uses), nil
	}
	if task.Own("loop") == nil || (task.LoopWith != "" && !q.isHarmlessLookup(task.LoopWith)) {
		return nil, nil, err
	}
	uses := q.usedBy(func() { calls, err = itemCalls(ctx, c) })
	// A loop's own variable is as settled as its items.
	return calls, q.caveats(slices.DeleteFunc(uses, func(name string) bool { return len(calls) > 0 && calls[0].locals.Has(name) })), err
}

func itemCalls(ctx context.Context, c *call) (calls []*call, err error) {
	items, err := c.loopItems(ctx)
	if err != nil {
		return nil, err
	}
	control, err := c.readLoopControl()
	for i := 0; i < len(items.values) && err == nil; i++ {
		locals := control.variables(items, i)
		item := &call{step: c.step, host: c.host, locals: locals, settings: settings{of: c.task, scope: c.scope.With(locals)}}
		if err = item.renderArguments(); err == nil {
			calls = append(calls, item)
		}
	}
	return calls, err
}

func (q *inquiry) followInclude(ctx context.Context, c *call) error {
	// The same statement may give its file other variables in each use of a role, but must not lead back to itself.
	for node := range c.task.Enclosing() {
		if node != c.task && node.Pos == c.task.Pos && node.Own("block") == nil && node.Keywords().Pos() == c.task.Pos {
			return nil
		}
	}
	const most = 10_000
	key := fmt.Sprintf("%p %s", c.task, value.Repr(c.args))
	if q.loaded[key] {
		return nil
	} else if q.loaded[key] = true; len(q.loaded) > most {
		q.note(q.report.Pos, fmt.Sprintf("not read: includes past the first %d", most))
		return nil
	}
	block, err := q.loader.Include(c.task, c.args, nil)
	if err != nil {
		q.note(c.task.Pos, "not read: "+firstLine(err.Error()))
		return nil
	}
	atRunTime := c.task.Builtin + " at " + source.Place(c.task.Pos)
	if err := q.observe(ctx, block, atRunTime); err != nil {
		return err
	}
	return q.walk(ctx, slices.Collect(block.Actions()), atRunTime)
}
