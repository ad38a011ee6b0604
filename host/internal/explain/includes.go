package explain

import (
	"context"
	"fmt"
	"slices"

	"github.com/wasible/wasible/host/internal/failure"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/source"
	"github.com/wasible/wasible/host/internal/task"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// follow reads what an include or include_vars would, for each item of its loop.
func (q *inquiry) follow(ctx context.Context, t *playbook.Task) error {
	calls, caveats, err := q.callsOf(ctx, t)
	if err != nil {
		q.noteUnread(t)
	} else if len(caveats) > 0 {
		q.note(t.Pos, t.ShortAction+" may bring in something else: "+caveats[0])
	}
	for _, c := range calls {
		if !t.IsInclude() {
			q.followVars(ctx, c)
		} else if err := q.followInclude(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

func (q *inquiry) followVars(ctx context.Context, c *task.Call) {
	t := c.Source()
	result, err := c.RunAction(ctx)
	if err != nil || result.Loaded == nil {
		q.noteUnread(t)
		return
	}
	args, _ := c.Arguments()
	if name := args.At("name"); value.Truthy(name) {
		result.Loaded.SetAt(name, result.Loaded.At(name), t.ArgPos("name"))
	}
	q.noteTaskSet(ctx, t, taskSetVars{scope.IncludedVars, result.Loaded, result.Loaded, "include_vars at " + source.Place(t.Pos)})
}

func (q *inquiry) noteUnread(t *playbook.Task) {
	q.note(t.Pos, "not read: what "+t.ShortAction+" brings in is known only at run time")
}

// callsOf renders a task's arguments, as far as that can be done before a run.
func (q *inquiry) callsOf(ctx context.Context, t *playbook.Task) (calls []*task.Call, caveats []string, err error) {
	c, err := q.step(t).NewCall(ctx, q.host, task.Edits{})
	if err != nil {
		return nil, nil, err
	}
	uses := usedBy(c.Scope(), func() { err = c.RenderArguments() })
	switch {
	case err == nil:
		return []*task.Call{c}, q.caveats(uses), nil
	case t.Own("loop") == nil:
		return nil, nil, err
	}
	uses = usedBy(c.Scope(), func() { calls, err = c.Items() })
	// A loop's own variable is as certain as its items.
	return calls, q.caveats(slices.DeleteFunc(uses, func(name string) bool { return len(calls) > 0 && calls[0].IsLoopVariable(name) })), err
}

func (q *inquiry) followInclude(ctx context.Context, c *task.Call) error {
	include := c.Source()
	args, _ := c.Arguments()
	// The same statement may give its file other variables in each use of a role, but must not lead back to itself.
	for node := range include.Enclosing() {
		if node != include && node.Pos == include.Pos && node.Own("block") == nil && node.Keywords().Pos() == include.Pos {
			return nil
		}
	}
	const most = 10_000
	key := fmt.Sprintf("%p %s", include, value.Repr(args))
	if q.loaded[key] {
		return nil
	}
	q.loaded[key] = true
	if len(q.loaded) > most {
		q.note(q.report.Pos, fmt.Sprintf("not read: includes past the first %d", most))
		return nil
	}
	block, err := q.parts.Scopes.Loader().Include(include, args, nil)
	if err != nil {
		q.note(include.Pos, "not read: "+failure.FirstLine(err.Error()))
		return nil
	}
	atRunTime := include.ShortAction + " at " + source.Place(include.Pos)
	if err := q.observe(ctx, block, atRunTime); err != nil {
		return err
	}
	return q.walk(ctx, slices.Collect(block.Actions()), atRunTime)
}
