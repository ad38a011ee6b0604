package failure

import (
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/source"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// locate finds a word in the text of a link.
func (x *Explainer) locate(task *playbook.Task, link vars.Link, word string) source.Spot {
	t := link.Template
	switch {
	case task == nil && link.Variable == "" && t.Name == "":
		return source.Spot{}
	case t == nil && link.Variable == "":
		return x.files.InValue(task.ActionPos(), word)
	case t == nil:
		return x.files.InValue(link.Pos, word)
	case t.Name != "":
		return x.files.InTemplate(value.Pos{File: t.Name, Line: t.Line}, word)
	}
	pos, found := placeOf(t.Source(), link.Definition, link.Pos)
	if link.Variable == "" {
		pos, found = placeInTask(t.Source(), task)
		if !found {
			pos = task.ActionPos()
		}
	} else if !found {
		pos = link.Pos
	}
	// YAML may have folded or escaped the text, so its start is looked for too.
	rows := strings.Split(t.Source(), "\n")
	row := strings.TrimSpace(rows[min(max(t.Line, 1), len(rows))-1])
	start := row[:strings.IndexAny(row+" ", ` '"\`)]
	return x.files.InValue(pos, start, row, word)
}

// placeInTask finds the argument or keyword that holds a text, on the task or around it.
func placeInTask(text string, task *playbook.Task) (value.Pos, bool) {
	// Conditions come first, as they are checked first, and from the outside in.
	nodes := slices.Collect(task.Enclosing())
	for _, node := range slices.Backward(nodes) {
		if pos, found := placeOf(text, node.Own("when"), node.Keywords().KeyPos("when")); found && pos.Line > 0 {
			return pos, true
		}
	}
	if pos, found := placeOf(text, task.Args, task.ActionPos()); found {
		return pos, true
	}
	for _, node := range nodes {
		keywords := node.Keywords().Clone()
		for _, elsewhere := range []string{"name", "vars", "block", "rescue", "always", "tasks", "pre_tasks", "post_tasks", "handlers", "roles"} {
			keywords.Delete(elsewhere)
		}
		if pos, found := placeOf(text, keywords, node.Pos); found {
			return pos, true
		}
	}
	return value.Pos{}, false
}

// placeOf returns the place of the nearest key above a text in v, which itself stands at pos.
func placeOf(text string, v value.Value, pos value.Pos) (value.Pos, bool) {
	if d, ok := v.(*value.Dict); ok {
		for key, item := range d.All() {
			inner := d.KeyPos(key)
			if inner.File == "" {
				inner = pos
			}
			if at, found := placeOf(text, item, inner); found {
				return at, true
			}
		}
	}
	items, _ := value.AsSlice(v)
	for _, item := range items {
		if at, found := placeOf(text, item, pos); found {
			return at, true
		}
	}
	written, isText := value.AsString(v)
	return pos, isText && written == text
}
