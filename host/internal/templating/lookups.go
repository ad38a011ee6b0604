package templating

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/lookup"
	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func (t *Templates) query(e *vars.Evaluation, args []value.Value, kwargs *value.Dict) (value.Value, error) {
	kwargs = kwargs.Clone()
	kwargs.Set("wantlist", true)
	return t.lookup(e, args, kwargs)
}

func (t *Templates) lookup(e *vars.Evaluation, args []value.Value, kwargs *value.Dict) (value.Value, error) {
	if len(args) == 0 {
		return nil, errors.New("lookup() needs the name of a lookup plugin")
	}
	options := kwargs.Clone()
	wantList, _ := options.Delete("wantlist")
	onError, _ := options.Delete("errors")
	options.Delete("allow_unsafe")
	context, name := &lookupContext{templates: t, evaluation: e}, value.Str(args[0])
	run, err := t.findLookup(e, name)
	if err != nil {
		return nil, err
	}
	items, err := run(context, args[1:], options)
	t.learnLookedUp(args[1:], items)
	switch {
	case errors.As(err, new(value.Undefined)):
		return nil, err
	case err != nil && onError != "warn" && onError != "ignore":
		return nil, fmt.Errorf("the lookup plugin '%s' failed: %w", name, err)
	case err != nil:
		if onError == "warn" {
			t.options.Warn(fmt.Sprintf("Lookup '%s' failed but the error is being ignored: %s", name, context.unlessNoLog(err.Error())))
		}
		if !value.Truthy(wantList) {
			return nil, nil
		}
		items = nil
	}
	if value.Truthy(wantList) || len(items) == 0 {
		return value.NewList(items...), nil
	}
	return joinItems(items), nil
}

// joinItems joins strings with commas. Anything else stays as it is.
func joinItems(items []value.Value) value.Value {
	if len(items) == 1 {
		return items[0]
	}
	texts := make([]string, len(items))
	for i, item := range items {
		var ok bool
		if texts[i], ok = value.AsString(item); !ok {
			return value.NewList(items...)
		}
	}
	return strings.Join(texts, ",")
}

// findLookup also marks the evaluation: what a lookup gives is never trusted, and never remembered.
func (t *Templates) findLookup(e *vars.Evaluation, name string) (lookup.Func, error) {
	if t.options.Access != Everything && !t.isHarmless(name) {
		return nil, NotLookedUp(name)
	}
	if e.Scope.Caller.OnlyEnvLookup && (fqcn.Short(name) != "env" || !t.isHarmless(name)) {
		return nil, NotLookedUp(name)
	}
	e.Read(0)
	e.Volatile()
	plugin, err := t.function(protocol.KindLookup, name)
	if plugin != nil {
		return func(_ lookup.Context, terms []value.Value, options *value.Dict) ([]value.Value, error) {
			v, err := plugin(e, terms, options)
			return playbook.Listed(v), err
		}, nil
	}
	if builtin, ok := lookup.Find(name); ok || err != nil {
		return builtin, err
	}
	return nil, fmt.Errorf("lookup plugin (%s) not found", name)
}

// harmlessLookups start no program, write nothing and connect nowhere.
var harmlessLookups = strings.Fields(`cartesian config csvfile dict env file fileglob first_found flattened indexed_items ini
	inventory_hostnames items list nested random_choice random_string sequence subelements template together unvault varnames vars`)

func (t *Templates) isHarmless(name string) bool {
	found := t.options.Catalog.Find(protocol.KindLookup, name)
	return (found == nil || found.Trust == catalog.Builtin) &&
		slices.Contains(harmlessLookups, strings.TrimPrefix(fqcn.Short(name), "community.general."))
}

// NotLookedUp is the error for a lookup, by name, that the Access does not allow.
type NotLookedUp string

func (n NotLookedUp) Error() string {
	return "it needs the lookup '" + string(n) + "', which only a run calls"
}

// Items are what a task loops over.
type Items struct {
	Values []value.Value
	Marks  value.Marks
	// Defined are the same values, with the marks that keep the text of to_json and its like as text.
	Defined []value.Value
}

// LookupItems runs the lookup of a task's with_NAME keyword.
func (t *Templates) LookupItems(task *playbook.Task, scope *vars.Scope) (Items, error) {
	name, written, render := task.LoopWith, task.Own("loop"), scope.Render
	_, isList := written.(*value.List)
	keepsItems := isList && (fqcn.Short(name) == "items" || fqcn.Short(name) == "list")
	if keepsItems {
		render = scope.RenderDefinition
	} else if fqcn.Short(name) == "first_found" {
		render = scope.RenderEach
	}
	rendered, err := render(written)
	if err != nil {
		return Items{}, err
	}
	terms, err := lookup.LoopTerms(name, rendered.Value, scope.Rules())
	if err != nil {
		return Items{}, err
	}
	var items []value.Value
	ran, err := scope.Evaluate(func(e *vars.Evaluation) (value.Value, error) {
		run, err := t.findLookup(e, name)
		if err == nil {
			items, err = run(&lookupContext{templates: t, evaluation: e, loopAction: task.Action}, terms, &value.Dict{})
		}
		return nil, err
	})
	var plain value.Value = value.NewList(items...)
	if keepsItems {
		plain, _ = value.Strip(plain)
	}
	return Items{playbook.Listed(plain), vars.Join(rendered.Marks, ran.Marks), items}, err
}

// learnLookedUp takes a term for the name of its result, as in lookup('env', 'DB_PASSWORD').
func (t *Templates) learnLookedUp(terms, items []value.Value) {
	if len(terms) != len(items) {
		return
	}
	for i, term := range terms {
		text, _ := value.AsString(term)
		if name, _, _ := strings.Cut(text, " "); redact.IsSecretName(name) {
			t.options.Secrets.AddNamed(name, items[i])
		}
	}
}
