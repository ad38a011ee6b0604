package failure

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
func (x *Explainer) describeTrail(task *playbook.Task, scope *vars.Scope, trail []vars.Link) []string {
	lines := x.describeLinks(task, trail, 0)
	return append(lines, advise(scope, trail)...)
}

func (x *Explainer) describeLinks(task *playbook.Task, trail []vars.Link, from int) (lines []string) {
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
			lines = x.files.Excerpt(spot)
			subject = "the task"
		}
		if last && vaulted {
			return append(lines, subject+" is in a vault, and cannot be rendered")
		}
		if _, isMissing := missingIn(link); i > 0 || (last && isMissing) {
			lines = append(lines, subject+" "+verb)
		}
		if last && i > 0 {
			lines = append(lines, x.files.Excerpt(spot)[1:]...)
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
	if missing.Variable == "ansible_facts" || (!missing.Member && MayBeFact(missing.Name)) {
		if facts, _, _ := scope.Get("ansible_facts"); !value.Truthy(facts) {
			lines = append(lines, "no facts have been gathered from this host")
		}
	}
	if nearest := source.Nearest(missing.Name, known); nearest != "" {
		lines = append(lines, "did you mean `"+source.Printable(nearest)+"`?")
	}
	return lines
}

// MayBeFact reports whether gathering facts could define a variable of this name.
func MayBeFact(name string) bool {
	return strings.HasPrefix(name, "ansible_") && !connvars.Steers(name)
}

// TemplateError is a template that ends a run, with the lines that say where it failed.
type TemplateError struct {
	error
	Explanation []string
}

func (e *TemplateError) Unwrap() error { return e.error }

// Wrap explains the error of a template that is rendered outside any task's run.
func (x *Explainer) Wrap(err error, at *playbook.Task, scope *vars.Scope) error {
	trail := scope.Trail(err)
	if trail[0].Template == nil {
		return err
	}
	if _, found := placeInTask(trail[0].Template.Source(), at); !found {
		return err
	}
	return &TemplateError{err, x.describeTrail(at, scope, trail)}
}
