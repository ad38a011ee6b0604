// Package explain says where a variable gets its value on a host, play by play, without running any task.
//
//   - report.go: the question and the answer.
//   - explain.go: the walk over the plays, and the value that each task sees.
//   - levels.go: the layers of a scope, under the names that Ansible's documentation gives them.
//   - definitions.go: the definitions in those layers, and their order.
//   - tasks.go: what tasks would define, and task_set.go: how that bears on later ones.
//   - includes.go: following includes and include_vars.
package explain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/failure"
	"github.com/wasible/wasible/host/internal/reshape"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/selection"
	"github.com/wasible/wasible/host/internal/source"
	"github.com/wasible/wasible/host/internal/task"
	"github.com/wasible/wasible/host/internal/templating"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Parts are what an inquiry works with. Their templates should not reach the project's own code.
type Parts struct {
	Files     *datafile.Loader
	Templates *templating.Templates
	Scopes    *scope.Run
	Tasks     *task.Runner
	Hosts     selection.Hosts
	Explainer *failure.Explainer
}

// inquiry follows a variable through the plays.
type inquiry struct {
	parts Parts
	query Query
	name  string
	path  vars.Path // below name
	host  *scope.Host

	names      map[string]bool // of all variables, for when this one is unknown
	magicNames map[string]bool
	marked     map[*value.Dict]*value.Dict
	taskSet    []taskSetVars
	setters    map[string]string // by variable, the first task that sets it
	// gathers says that facts may have been gathered by now, and mayJoin is for InPlay.
	gathers, mayJoin bool
	joined           int // groups, which change what every later task sees

	// These are of the play in hand.
	play   *scope.Play
	report *InPlay
	known  map[definitionKey]*Definition
	seen   map[string]*Outcome // by the layers of a task
	loaded map[string]bool     // dynamic includes
	locals map[string]string   // like setters, for prompts and loops
}

// Variable lists the definitions of a variable, play by play. It runs no task.
func Variable(ctx context.Context, parts Parts, query Query) ([]*InPlay, error) {
	path, err := vars.ParsePath(query.Expression)
	if err != nil {
		return nil, err
	}
	if _, ok := parts.Scopes.Inventory().Host(query.Host); !ok {
		return nil, unknown("The inventory has no host", query.Host, parts.Scopes.HostNames())
	}
	q := &inquiry{
		parts: parts, query: query, name: value.Str(path[0]), path: path[1:], host: parts.Scopes.Host(query.Host),
		names: map[string]bool{}, magicNames: map[string]bool{}, marked: map[*value.Dict]*value.Dict{}, setters: map[string]string{},
	}
	var reports []*InPlay
	found, targeted := false, false
	for _, play := range query.Plays {
		if err := q.readPlay(ctx, play); err != nil {
			return nil, err
		}
		reports, found, targeted = append(reports, q.report), found || len(q.report.Definitions) > 0, targeted || q.report.Targeted
	}
	switch {
	case !targeted && q.mayJoin:
		return nil, fmt.Errorf("No play of the playbook runs on %s, unless add_host puts it into one.", query.Host)
	case !targeted:
		return nil, fmt.Errorf("No play of the playbook runs on %s. Leave the playbook out to see what the inventory says.", query.Host)
	case !found:
		return nil, q.notFound(reports)
	}
	return reports, nil
}

func unknown(start, name string, known []string) error {
	if nearest := source.Nearest(name, known); nearest != "" {
		return fmt.Errorf("%s '%s'. Did you mean '%s'?", start, name, nearest)
	}
	return fmt.Errorf("%s '%s'.", start, name)
}

func (q *inquiry) notFound(reports []*InPlay) error {
	var names, notes []string
	for name := range q.names {
		names = append(names, name)
	}
	for _, report := range reports {
		notes = append(notes, report.Notes...)
	}
	err := unknown(q.host.Name+" has no variable", q.name, names)
	return errors.New(strings.Join(append([]string{err.Error()}, reshape.Unique(notes)...), "\n"))
}

func (q *inquiry) readPlay(ctx context.Context, play *playbook.Play) error {
	q.play, q.report = q.parts.Scopes.NewPlay(play), &InPlay{Pos: play.Root.Pos, MayJoin: q.mayJoin}
	q.known, q.seen, q.loaded = map[definitionKey]*Definition{}, map[string]*Outcome{}, map[string]bool{}
	q.locals = map[string]string{}
	q.standInForPrompts()
	q.play.RenderName()
	hosts := q.hostsOfPlay()
	q.report.Name, q.report.Targeted = q.play.Name(), play.Root.Pos.File == "" || slices.Contains(hosts, q.host.Name)
	tasks := slices.Concat(slices.Collect(play.Root.Actions()), play.Handlers())
	if !q.report.Targeted {
		for _, task := range tasks {
			q.noteAddedHost(ctx, task)
		}
		return nil
	}
	q.play.BeginBatch(hosts, func(string) scope.Standing { return scope.Standing{} })
	if err := q.observe(ctx, play.Root, ""); err != nil {
		return err
	}
	for _, earlier := range q.taskSet {
		q.rankTaskSet(ctx, earlier)
	}
	q.noteFacts(ctx)
	if err := q.walk(ctx, tasks, ""); err != nil {
		return err
	}
	for _, outcome := range q.report.Outcomes {
		outcome.Caveats = q.caveats(slices.DeleteFunc(outcome.uses, func(name string) bool { return name == q.name }))
	}
	return nil
}

func (q *inquiry) hostsOfPlay() []string {
	hosts, err := q.parts.Hosts.OfPlay(q.play)
	if err == nil {
		return hosts.Ordered
	}
	q.note(q.report.Pos, "the play's hosts are known only at run time, so it is taken to run on "+q.host.Name)
	q.play.SetHosts([]string{q.host.Name})
	return []string{q.host.Name}
}

func (q *inquiry) note(pos value.Pos, text string) {
	text = source.Place(pos) + ": " + text
	if !slices.Contains(q.report.Notes, text) {
		q.report.Notes = append(q.report.Notes, text)
	}
}

// observe notes the definitions that a task sees, and the value that it gets.
func (q *inquiry) observe(ctx context.Context, task *playbook.Task, atRunTime string) error {
	layers := task.Layers()
	signature := fmt.Sprintf("%d %p %p %q", q.joined, task.Role, task.Play.Layers(), task.SearchPath())
	for _, layer := range slices.Concat(layers.Params, layers.Vars, layers.Defaults) {
		signature += fmt.Sprintf(" %p", layer)
	}
	for _, keyword := range []string{"port", "remote_user", "connection"} { // they define variables too
		signature += value.Repr(value.NewList(task.Gathered(keyword)...))
	}
	outcome := q.seen[signature]
	if outcome == nil {
		var err error
		if outcome, err = q.outcomeAt(ctx, task, atRunTime); err != nil {
			return err
		}
		i := slices.IndexFunc(q.report.Outcomes, func(other *Outcome) bool {
			a, b := outcome.Rendered, other.Rendered
			return other.Winner == outcome.Winner && slices.Equal(other.Merged, outcome.Merged) && a.Problem == b.Problem && value.Equal(a.Value, b.Value)
		})
		if i < 0 {
			q.report.Outcomes = append(q.report.Outcomes, outcome)
		} else {
			q.report.Outcomes[i].uses = reshape.Unique(append(q.report.Outcomes[i].uses, outcome.uses...))
			outcome = q.report.Outcomes[i]
		}
		q.seen[signature] = outcome
	}
	if outcome != q.report.Outcomes[0] {
		outcome.Tasks = append(outcome.Tasks, task)
	}
	return nil
}

func (q *inquiry) outcomeAt(ctx context.Context, task *playbook.Task, atRunTime string) (*Outcome, error) {
	layers, scope, err := q.layersAt(ctx, task, q.host)
	if err != nil {
		return nil, err
	}
	outcome := &Outcome{}
	outcome.uses = usedBy(scope, func() { outcome.Rendered = q.render(scope) })
	contributing, merges := scope.Contributing(q.name), false
	for _, found := range q.definitionsIn(layers, atRunTime) {
		_, isDict := found.Written.Value.(*value.Dict)
		switch {
		case found.layer >= contributing || (found.replaced && !q.parts.Templates.Renderer.Merge):
		case outcome.Winner == nil, outcome.Winner.Written.Problem == LacksPath && found.Written.Problem == "" && q.parts.Templates.Renderer.Merge:
			outcome.Winner, merges = found.Definition, isDict
		case merges && isDict && found.Definition != outcome.Winner && !slices.Contains(outcome.Merged, found.Definition):
			outcome.Merged = append(outcome.Merged, found.Definition)
		}
	}
	return outcome, nil
}

// render gives the variable's value, or says what stands in the way.
func (q *inquiry) render(scope *vars.Scope) Value {
	expression := "variables[" + value.Repr(q.name) + "]" // not every name can be written in a template
	if playbook.IsVariableName(q.name) {
		expression = q.name
	} else {
		scope = scope.With(value.NewDict("variables", scope.AsView()))
	}
	for _, key := range q.path {
		expression += "[" + value.Repr(key) + "]"
	}
	rendered, err := scope.Evaluate(func(e *vars.Evaluation) (value.Value, error) {
		return q.parts.Templates.Renderer.Jinja.Eval(expression, e)
	})
	out := Value{Value: rendered.Value, Secret: rendered.Marks&value.Secret != 0}
	if err == nil {
		return out
	}
	if refused, ok := errors.AsType[templating.NotLookedUp](err); ok {
		return Value{Problem: "not rendered: " + refused.Error()}
	}
	if _, defined := scope.Definition(q.name); !defined {
		return Value{Problem: "undefined"}
	}
	lines := append([]string{"not rendered: " + err.Error()}, q.parts.Explainer.Causes(scope, err, false)...)
	return Value{Problem: strings.Join(lines, "\n"), Secret: out.Secret}
}
