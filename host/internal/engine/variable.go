package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/source"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// VariableQuery asks where a variable gets its value on a host.
type VariableQuery struct {
	Expression, Host string
	Plays            []*playbook.Play
	// ExtraVars are the parts of Options.ExtraVars, first to last.
	ExtraVars []*value.Dict
}

// VariableInPlay is what one play makes of a variable.
type VariableInPlay struct {
	Name string
	Pos  value.Pos
	// Targeted says that the play's hosts include the host. If not, nothing else is filled in.
	Targeted    bool
	Definitions []*VariableDefinition // the highest first
	// Outcomes start with that of a task in the play itself, which has no Tasks listed.
	Outcomes []*VariableOutcome
	Notes    []string
}

// VariableDefinition is one place that gives a variable a value.
type VariableDefinition struct {
	Level   Level
	Pos     value.Pos
	Written VariableValue
	// AtRunTime says what has to run before the definition exists, if anything.
	AtRunTime string
	// Outranks says that, once it exists, it beats what the task that makes it has seen.
	Outranks bool
}

// VariableValue is a value, or else the reason why there is none.
type VariableValue struct {
	Value   value.Value
	Problem string
	Secret  bool
}

// VariableOutcome is the value that some tasks see.
type VariableOutcome struct {
	Winner   *VariableDefinition // nil if it is undefined there
	Merged   []*VariableDefinition
	Rendered VariableValue
	Tasks    []*playbook.Task
}

// harmlessLookups start no program, write nothing and connect nowhere.
var harmlessLookups = strings.Fields(`cartesian config csvfile dict env file fileglob first_found flattened indexed_items ini
	inventory_hostnames items list nested random_choice random_string sequence subelements template together unvault varnames vars`)

// AllowHarmlessLookups gives templates back the built-in lookups that only read.
func (i *Inspector) AllowHarmlessLookups() {
	e := i.engine
	e.functions = &value.Dict{}
	for key, definition := range templateFunctions().All() {
		run, _ := definition.(vars.Function)
		e.functions.Set(key, vars.Function(func(ev *vars.Evaluation, args []value.Value, kwargs *value.Dict) (value.Value, error) {
			if len(args) > 0 && !e.isHarmlessLookup(value.Str(args[0])) {
				return nil, notLookedUp(value.Str(args[0]))
			}
			return run(ev, args, kwargs)
		}))
	}
}

func (e *Engine) isHarmlessLookup(name string) bool {
	found := e.sandbox.Find(protocol.KindLookup, name)
	return (found == nil || found.Builtin) && slices.Contains(harmlessLookups, strings.TrimPrefix(builtinName(name), "community.general."))
}

type notLookedUp string

func (n notLookedUp) Error() string {
	return "it needs the lookup '" + string(n) + "', which only a run calls"
}

// inquiry follows a variable through the plays.
type inquiry struct {
	*Engine
	query VariableQuery
	name  string
	path  vars.Path // below name
	host  *host

	names   map[string]bool // of all variables, for when this one is unknown
	sealed  map[*value.Dict]*value.Dict
	lasting []lasting

	// These are of the play in hand.
	play   *playRun
	report *VariableInPlay
	known  map[definitionKey]*VariableDefinition
	seen   map[string]*VariableOutcome // by the layers of a task
	loaded map[string]bool             // dynamic includes
}

// Variable lists the definitions of a variable, play by play. It runs no task.
func (i *Inspector) Variable(ctx context.Context, query VariableQuery) ([]*VariableInPlay, error) {
	e := i.engine
	path, err := vars.ParsePath(query.Expression)
	if err != nil {
		return nil, err
	}
	if _, ok := e.inventory.Host(query.Host); !ok {
		return nil, unknown("The inventory has no host", query.Host, e.hostNames())
	}
	q := &inquiry{
		Engine: e, query: query, name: value.Str(path[0]), path: path[1:], host: e.host(query.Host),
		names: map[string]bool{}, sealed: map[*value.Dict]*value.Dict{},
	}
	var reports []*VariableInPlay
	found, targeted := false, false
	for _, play := range query.Plays {
		if err := q.readPlay(ctx, play); err != nil {
			return nil, err
		}
		reports, found, targeted = append(reports, q.report), found || len(q.report.Definitions) > 0, targeted || q.report.Targeted
	}
	switch {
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

func (q *inquiry) notFound(reports []*VariableInPlay) error {
	var names, notes []string
	for name := range q.names {
		names = append(names, name)
	}
	for _, report := range reports {
		notes = append(notes, report.Notes...)
	}
	err := unknown(q.host.name+" has no variable", q.name, names)
	return errors.New(strings.Join(append([]string{err.Error()}, unique(notes)...), "\n"))
}

func (q *inquiry) readPlay(ctx context.Context, play *playbook.Play) error {
	p := &playRun{Engine: q.Engine, play: play}
	q.play, q.report = p, &VariableInPlay{Pos: play.Root.Pos}
	q.known, q.seen, q.loaded = map[definitionKey]*VariableDefinition{}, map[string]*VariableOutcome{}, map[string]bool{}
	q.standInForPrompts()
	_, err := p.prepare()
	if q.report.Name = p.name; err != nil {
		q.note(play.Root.Pos, "the play's hosts are known only at run time, so it is taken to run on "+q.host.name)
		p.all = []string{q.host.name}
	}
	tasks := slices.Concat(slices.Collect(play.Root.Actions()), play.Handlers())
	if q.report.Targeted = play.Root.Pos.File == "" || slices.Contains(p.all, q.host.name); !q.report.Targeted {
		for _, task := range tasks {
			q.noteAddedHost(task)
		}
		return nil
	}
	for _, name := range p.all {
		p.members = append(p.members, &member{host: q.Engine.host(name)})
	}
	p.magic.Store(nil)
	p.forgetHostLists()
	for _, task := range slices.Insert(slices.Clone(tasks), 0, play.Root) {
		if err := q.observe(ctx, task, ""); err != nil {
			return err
		}
	}
	for _, earlier := range q.lasting {
		q.addLasting(ctx, play.Root, earlier)
	}
	q.noteFacts(ctx)
	return q.readRunTime(ctx, tasks)
}

func (q *inquiry) note(pos value.Pos, text string) {
	if text = source.Place(pos) + ": " + text; !slices.Contains(q.report.Notes, text) {
		q.report.Notes = append(q.report.Notes, text)
	}
}

// observe notes the definitions that a task sees, and the value that it gets.
func (q *inquiry) observe(ctx context.Context, task *playbook.Task, atRunTime string) error {
	layers := task.Layers()
	signature := fmt.Sprintf("%p %p %q", task.Role, task.Play.Layers(), task.SearchPath())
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
		i := slices.IndexFunc(q.report.Outcomes, func(other *VariableOutcome) bool {
			a, b := outcome.Rendered, other.Rendered
			return other.Winner == outcome.Winner && slices.Equal(other.Merged, outcome.Merged) && a.Problem == b.Problem && value.Equal(a.Value, b.Value)
		})
		if i < 0 {
			q.report.Outcomes = append(q.report.Outcomes, outcome)
		} else {
			outcome = q.report.Outcomes[i]
		}
		q.seen[signature] = outcome
	}
	if outcome != q.report.Outcomes[0] {
		outcome.Tasks = append(outcome.Tasks, task)
	}
	return nil
}

func (q *inquiry) outcomeAt(ctx context.Context, task *playbook.Task, atRunTime string) (*VariableOutcome, error) {
	layers, scope, err := q.layersAt(ctx, task)
	if err != nil {
		return nil, err
	}
	outcome := &VariableOutcome{Rendered: q.render(scope)}
	contributing, merges := scope.Contributing(q.name), false
	for _, found := range q.definitionsIn(layers, atRunTime) {
		_, isDict := found.Written.Value.(*value.Dict)
		switch {
		case found.layer >= contributing || (found.replaced && !q.renderer.Merge):
		case outcome.Winner == nil, outcome.Winner.Written.Problem == LacksPath && found.Written.Problem == "" && q.renderer.Merge:
			outcome.Winner, merges = found.VariableDefinition, isDict
		case merges && isDict && found.VariableDefinition != outcome.Winner && !slices.Contains(outcome.Merged, found.VariableDefinition):
			outcome.Merged = append(outcome.Merged, found.VariableDefinition)
		}
	}
	return outcome, nil
}

// render gives the variable's value, or says what stands in the way.
func (q *inquiry) render(scope *vars.Scope) VariableValue {
	expression := "variables[" + value.Repr(q.name) + "]" // not every name can be written in a template
	if playbook.IsVariableName(q.name) {
		expression = q.name
	} else {
		scope = scope.With(value.NewDict("variables", scope.AsView()))
	}
	for _, key := range q.path {
		expression += "[" + value.Repr(key) + "]"
	}
	rendered, err := scope.Evaluate(func(e *vars.Evaluation) (value.Value, error) { return q.renderer.Jinja.Eval(expression, e) })
	out := VariableValue{Value: rendered.Value, Secret: rendered.Marks&value.Secret != 0}
	if err == nil {
		return out
	}
	trail := scope.Trail(err)
	if refused, ok := errors.AsType[notLookedUp](err); ok {
		return VariableValue{Problem: "not rendered: " + refused.Error()}
	}
	if _, defined := scope.Definition(q.name); !defined {
		return VariableValue{Problem: "undefined"}
	}
	lines := append([]string{"not rendered: " + err.Error()}, q.explainer().describeLinks(nil, trail, 1)...)
	return VariableValue{Problem: strings.Join(append(lines, advise(scope, trail)...), "\n"), Secret: out.Secret}
}
