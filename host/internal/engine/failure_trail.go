package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/source"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// trailKey is the same for trails that read the same.
func trailKey(trail []vars.Link) string {
	var key strings.Builder
	for _, link := range trail {
		fmt.Fprintln(&key, link.Variable, link.Pos)
		if t := link.Template; t != nil && t.Name != "" {
			fmt.Fprintln(&key, t.Name, t.Line)
		} else if t != nil {
			fmt.Fprintln(&key, t.Source())
		}
	}
	missing, _ := missingIn(trail[len(trail)-1])
	fmt.Fprintln(&key, missing.Owner, missing.Name)
	return key.String()
}

func missingIn(link vars.Link) (jinja.Missing, bool) {
	if link.Template == nil {
		return jinja.Missing{}, false
	}
	return link.Template.Missing()
}

// describeTrail shows the text in the task that failed, the definitions that it led to, and the last one's line.
func (x *explainer) describeTrail(task *playbook.Task, scope *vars.Scope, trail []vars.Link) []string {
	lines := x.describeLinks(task, trail, 0)
	return append(lines, advise(scope, trail)...)
}

func (x *explainer) describeLinks(task *playbook.Task, trail []vars.Link, from int) (lines []string) {
	const longest = 20
	for i := from; i < len(trail); i++ {
		link, last := trail[i], i == len(trail)-1
		if i >= longest && !last {
			if i == longest {
				lines = append(lines, fmt.Sprintf("... %d more", len(trail)-1-longest))
			}
			continue
		}
		word, verb := culpritIn(link)
		if !last {
			word, verb = trail[i+1].Variable, "uses `"+trail[i+1].Variable+"`"
			if word == "" {
				verb = "renders a template"
			}
		}
		if missing, _ := missingIn(link); last && missing.Member && missing.Name != "" {
			word = source.Member + word
		}
		spot := x.locate(task, link, word)
		subject := "the template"
		if link.Variable != "" {
			subject = "`" + link.Variable + "`"
		}
		if spot.File != "" {
			subject += " at " + source.Place(spot.Pos)
		}
		vaulted := x.IsVaulted(spot.File)
		if i == 0 {
			lines = x.Excerpt(spot)
			subject = "the task"
		}
		if last && vaulted {
			return append(lines, subject+" is in a vault, and cannot be rendered")
		}
		if _, isMissing := missingIn(link); i > 0 || (last && isMissing) {
			lines = append(lines, subject+" "+verb)
		}
		if last && i > 0 {
			lines = append(lines, x.Excerpt(spot)[1:]...)
		}
	}
	return lines
}

// culpritIn returns the word on which the last link failed, if there is one, and what to say of it.
func culpritIn(link vars.Link) (word, verb string) {
	missing, found := missingIn(link)
	switch {
	case found && !missing.Member:
		return missing.Name, "uses undefined `" + missing.Name + "`"
	case found && missing.Name != "" && missing.Owner != "":
		return missing.Name, "uses `" + missing.Owner + "`, which has no `" + missing.Name + "`"
	case found && missing.Name != "":
		return missing.Name, "uses a value that has no `" + missing.Name + "`"
	case found:
		return missing.Variable, "asks for an item that is not there"
	case link.Template != nil && link.Template.UnknownPlugin() != "":
		return link.Template.UnknownPlugin(), "uses unknown `" + link.Template.UnknownPlugin() + "`"
	}
	return "", "cannot be rendered"
}

// advise names what may have been meant, and where a variable that lacks a member is defined.
func advise(scope *vars.Scope, trail []vars.Link) (lines []string) {
	missing, found := missingIn(trail[len(trail)-1])
	if !found {
		return nil
	}
	known := missing.Known()
	if !missing.Member {
		// A variable on the way here cannot be what was meant.
		known = slices.DeleteFunc(append(known, scope.Names()...), func(name string) bool {
			return slices.ContainsFunc(trail, func(link vars.Link) bool { return link.Variable == name })
		})
	} else if pos := scope.Pos(missing.Variable); pos.File != "" {
		lines = append(lines, "`"+missing.Variable+"` is defined at "+source.Place(pos))
	}
	if missing.Variable == "ansible_facts" || (!missing.Member && strings.HasPrefix(missing.Name, "ansible_") && !connvars.Steers(missing.Name)) {
		if facts, _, _ := scope.Get("ansible_facts"); !value.Truthy(facts) {
			lines = append(lines, "no facts have been gathered from this host")
		}
	}
	if nearest := source.Nearest(missing.Name, known); nearest != "" {
		lines = append(lines, "did you mean `"+source.Printable(nearest)+"`?")
	}
	return lines
}

// locate finds a word in the text of a link.
func (x *explainer) locate(task *playbook.Task, link vars.Link, word string) source.Spot {
	t := link.Template
	switch {
	case task == nil && link.Variable == "" && t.Name == "":
		return source.Spot{}
	case t == nil && link.Variable == "":
		return x.InValue(task.ActionPos(), word)
	case t == nil:
		return x.InValue(link.Pos, word)
	case t.Name != "":
		return x.InTemplate(value.Pos{File: t.Name, Line: t.Line}, word)
	}
	pos, found := placeOf(t.Source(), link.Definition, link.Pos)
	if link.Variable == "" {
		if pos, found = placeInTask(t.Source(), task); !found {
			pos = task.ActionPos()
		}
	} else if !found {
		pos = link.Pos
	}
	// YAML may have folded or escaped the text, so its start is looked for too.
	rows := strings.Split(t.Source(), "\n")
	row := strings.TrimSpace(rows[min(max(t.Line, 1), len(rows))-1])
	start := row[:strings.IndexAny(row+" ", ` '"\`)]
	return x.InValue(pos, start, row, word)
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
		keywords := without(without(node.Keywords(), "name"), "vars")
		for _, section := range []string{"block", "rescue", "always", "tasks", "pre_tasks", "post_tasks", "handlers", "roles"} {
			keywords = without(keywords, section)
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

// TemplateError is a template that ends a run, with the lines that say where it failed.
type TemplateError struct {
	error
	Explanation []string
}

func (e *TemplateError) Unwrap() error { return e.error }

// explainError is for a template that is rendered outside any task's run.
func (e *Engine) explainError(err error, at *playbook.Task, scope *vars.Scope) error {
	trail := scope.Trail(err)
	if trail[0].Template == nil {
		return err
	}
	if _, found := placeInTask(trail[0].Template.Source(), at); !found {
		return err
	}
	return &TemplateError{err, e.explainer().describeTrail(at, scope, trail)}
}
