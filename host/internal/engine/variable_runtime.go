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

// lasting is a definition that a task makes, and that stays for later tasks and plays.
type lasting struct {
	layer     int // of hostVariables, or addedHost
	vars      *value.Dict
	atRunTime string
}

const addedHost = -1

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
}

// noteFacts says what gathering facts may add.
func (q *inquiry) noteFacts(ctx context.Context) {
	root := q.play.play.Root
	gathers, _ := q.play.settings(root).flagOr("gather_facts", q.config.String("DEFAULT_GATHERING") != "explicit")
	if gathers && root.Pos.File != "" && strings.HasPrefix(q.name, "ansible_") && !steersConnection(q.name) {
		q.note(root.Pos, "the play gathers facts, and one of this name would stand at level 11")
	}
	s, _ := q.play.newStep(root).stackFor(&caller{Engine: q.Engine, ctx: ctx, task: root, host: q.host})
	if written := root.Own("vars_files"); vars.HasTemplate(written) && s.ends[tierVarsFiles]-s.ends[tierVars] < len(playbook.Listed(written)) {
		q.note(root.Keywords().KeyPos("vars_files"), "not read: a file of vars_files whose name is known only at run time")
	}
}

// readRunTime finds what tasks would define, and follows dynamic includes as far as their names are known.
func (q *inquiry) readRunTime(ctx context.Context, tasks []*playbook.Task) error {
	for _, task := range tasks {
		q.noteAddedHost(task)
		q.noteLoopVariable(task)
		if name := task.Own("register"); name != nil {
			made := &value.Dict{}
			made.SetAt(value.Str(name), onlyAtRunTime("the task's result"), task.Keywords().KeyPos("register"))
			q.makes(ctx, task, lasting{setFacts, made, "register"})
		}
		switch {
		case task.Builtin == "set_fact":
			q.makes(ctx, task, lasting{setFacts, writtenArguments(task, "cacheable"), "set_fact"})
			if task.ArgsTemplate != nil || strings.Contains(value.Repr(value.NewList(task.Args.Keys()...)), "{{") {
				q.note(task.Pos, "set_fact sets variables whose names are known only at run time")
			}
		case task.Builtin == "group_by":
			q.note(task.Pos, "group_by may add groups, whose variables are not listed")
		case task.Builtin == "include_vars" || task.IsInclude():
			if err := q.follow(ctx, task); err != nil {
				return err
			}
		}
	}
	return nil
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

func (q *inquiry) noteAddedHost(task *playbook.Task) {
	if task.Builtin != "add_host" {
		return
	}
	for _, key := range []string{"name", "hostname", "host"} {
		if name := task.Args.At(key); vars.HasTemplate(name) || (name != nil && value.Str(name) == q.host.name) {
			made := writtenArguments(task, "name", "hostname", "groupname", "groups")
			q.makes(context.Background(), task, lasting{addedHost, made, "add_host, if it names this host"})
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
	for _, found := range q.definitionsIn([]namedLayer{{vars: made, level: Level{Name: "loop variable"}}}, "while that task loops") {
		found.Outranks = true
	}
}

func (q *inquiry) makes(ctx context.Context, task *playbook.Task, made lasting) {
	for name := range made.vars.All() {
		q.names[value.Str(name)] = true
	}
	if made.vars.Has(q.name) {
		if q.lasting = append(q.lasting, made); q.report.Targeted {
			q.addLasting(ctx, task, made)
		}
	}
}

// addLasting gives the host a definition for a moment, to see where the engine ranks it.
func (q *inquiry) addLasting(ctx context.Context, task *playbook.Task, made lasting) {
	before := q.variables(q.host)
	defer q.host.learned.Store(before)
	if made.layer != addedHost {
		q.define(q.host, made.layer, made.vars)
	}
	layers, _, err := q.layersAt(ctx, task)
	if err != nil {
		return // observe has reported it
	}
	if made.layer == addedHost { // it joins the host's variables in the inventory
		level := Level{Number: inventoryLevels["inventory host vars"], Name: "inventory host vars"}
		at := slices.IndexFunc(layers, func(l namedLayer) bool { return l.tier >= tierInventory && l.level.Number <= level.Number })
		if at < 0 {
			at = len(layers)
		}
		layers = slices.Insert(layers, at, namedLayer{vars: made.vars, tier: tierInventory, level: level})
	}
	known := len(q.report.Definitions)
	if found := q.definitionsIn(layers, made.atRunTime); len(q.report.Definitions) > known && found[0].AtRunTime == made.atRunTime {
		found[0].Outranks = true
	}
}

// follow reads what an include or include_vars would, for each item of its loop.
func (q *inquiry) follow(ctx context.Context, task *playbook.Task) error {
	calls, err := q.callsOf(ctx, task)
	if err != nil {
		q.noteUnread(task)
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
			q.makes(ctx, task, lasting{includedVars, result.loaded, "include_vars at " + source.Place(task.Pos)})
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
func (q *inquiry) callsOf(ctx context.Context, task *playbook.Task) (calls []*call, err error) {
	st := q.play.newStep(task)
	st.banner = &event.Task{Name: taskTitle(task, rawName(task))}
	c, err := st.newCall(ctx, q.host, edits{})
	if err != nil {
		return nil, err
	}
	if err = c.renderArguments(); err == nil {
		return []*call{c}, nil
	}
	if task.Own("loop") == nil || (task.LoopWith != "" && !q.isHarmlessLookup(task.LoopWith)) {
		return nil, err
	}
	items, err := c.loopItems(ctx)
	if err != nil {
		return nil, err
	}
	control, err := c.readLoopControl()
	for i := 0; i < len(items.values) && err == nil; i++ {
		item := &call{step: st, host: q.host, settings: settings{of: task, scope: c.scope.With(control.variables(items, i))}}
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
	tasks := slices.Collect(block.Actions())
	for _, task := range slices.Insert(slices.Clone(tasks), 0, block) {
		if err := q.observe(ctx, task, c.task.Builtin+" at "+source.Place(c.task.Pos)); err != nil {
			return err
		}
	}
	return q.readRunTime(ctx, tasks)
}
