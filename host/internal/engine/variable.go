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
	Targeted bool
	// MayJoin says that an earlier task can put the host into groups that are not known yet.
	MayJoin     bool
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
	// Outranks says that, once it exists, it beats what the play's own tasks have seen.
	Outranks bool
	// OnceSet is the variable's value from then on, if that is known before a run.
	OnceSet *VariableValue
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
	// Caveats name what went into the value and can be different in a run.
	Caveats []string

	uses []string
}

// inquiry follows a variable through the plays.
type inquiry struct {
	*Engine
	query VariableQuery
	name  string
	path  vars.Path // below name
	host  *host

	names      map[string]bool // of all variables, for when this one is unknown
	magicNames map[string]bool
	sealed     map[*value.Dict]*value.Dict
	lasting    []lasting
	setters    map[string]string // by variable, the first task that sets it
	// gathers says that facts may have been gathered by now, and mayJoin is for VariableInPlay.
	gathers, mayJoin bool
	joined           int // groups, which change what every later task sees

	// These are of the play in hand.
	play   *playRun
	report *VariableInPlay
	known  map[definitionKey]*VariableDefinition
	seen   map[string]*VariableOutcome // by the layers of a task
	loaded map[string]bool             // dynamic includes
	locals map[string]string           // like setters, for prompts and loops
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
		names: map[string]bool{}, magicNames: map[string]bool{}, sealed: map[*value.Dict]*value.Dict{}, setters: map[string]string{},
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
	q.play, q.report = p, &VariableInPlay{Pos: play.Root.Pos, MayJoin: q.mayJoin}
	q.known, q.seen, q.loaded = map[definitionKey]*VariableDefinition{}, map[string]*VariableOutcome{}, map[string]bool{}
	q.locals = map[string]string{}
	q.standInForPrompts()
	_, err := p.prepare()
	if q.report.Name = p.name; err != nil {
		q.note(play.Root.Pos, "the play's hosts are known only at run time, so it is taken to run on "+q.host.name)
		p.all = []string{q.host.name}
	}
	tasks := slices.Concat(slices.Collect(play.Root.Actions()), play.Handlers())
	if q.report.Targeted = play.Root.Pos.File == "" || slices.Contains(p.all, q.host.name); !q.report.Targeted {
		for _, task := range tasks {
			q.noteAddedHost(ctx, task)
		}
		return nil
	}
	for _, name := range p.all {
		p.members = append(p.members, &member{host: q.Engine.host(name)})
	}
	p.magic.Store(nil)
	p.forgetHostLists()
	if err := q.observe(ctx, play.Root, ""); err != nil {
		return err
	}
	for _, earlier := range q.lasting {
		q.addLasting(ctx, earlier)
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

func (q *inquiry) note(pos value.Pos, text string) {
	if text = source.Place(pos) + ": " + text; !slices.Contains(q.report.Notes, text) {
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
		i := slices.IndexFunc(q.report.Outcomes, func(other *VariableOutcome) bool {
			a, b := outcome.Rendered, other.Rendered
			return other.Winner == outcome.Winner && slices.Equal(other.Merged, outcome.Merged) && a.Problem == b.Problem && value.Equal(a.Value, b.Value)
		})
		if i < 0 {
			q.report.Outcomes = append(q.report.Outcomes, outcome)
		} else {
			q.report.Outcomes[i].uses = unique(append(q.report.Outcomes[i].uses, outcome.uses...))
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
	outcome := &VariableOutcome{}
	outcome.uses = q.usedBy(func() { outcome.Rendered = q.render(scope) })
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
