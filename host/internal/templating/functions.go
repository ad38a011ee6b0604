package templating

import (
	"fmt"
	"slices"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// function returns a plugin's filter, test or lookup, or nil.
func (t *Templates) function(kind, name string) (jinja.Func, error) {
	found, err := t.options.Catalog.Function(kind, name)
	if found == nil {
		return nil, err
	}
	if t.options.Access != Everything && found.Trust != catalog.Builtin {
		return nil, fmt.Errorf("the %s '%s' is the project's own code", kind, name)
	}
	noneIsEmpty := kind == protocol.KindFilter && found.Trust == catalog.Builtin && slices.Contains(t.options.Rules.NoneIsEmptyTo, found.Name)
	return func(scope jinja.Scope, args []value.Value, kwargs *value.Dict) (value.Value, error) {
		if noneIsEmpty && len(args) > 0 && args[0] == nil {
			args[0] = ""
		}
		template, _ := scope.(*jinja.Context)
		if template != nil {
			scope = template.Scope
		}
		evaluation := scope.(*vars.Evaluation)
		controller := t.Controller(evaluation)
		controller.template = template
		if found.Trust != catalog.Builtin {
			evaluation.Read(0)
		}
		if !found.Pure {
			evaluation.Volatile()
		}
		from := evaluation.Scope.Caller
		caller := catalog.Caller{Host: from.Host, Check: t.options.Check, NoLog: evaluation.IsSecret(), Controller: controller}
		if found.Trust != catalog.Builtin && !caller.NoLog {
			caller.NoLog = (&lookupContext{templates: t, evaluation: evaluation}).isNoLog()
		}
		made, err := found.Call(from.Context, caller, args, kwargs)
		if found.GivesSecrets {
			evaluation.Read(value.Secret)
			t.options.Secrets.AddValue(made)
		}
		if kind == protocol.KindFilter && len(args) > 0 {
			t.deriveSecrets(args, made)
		}
		return made, err
	}, nil
}

// seesContext holds for Python's filters and tests, which may ask for Jinja's context.
func (t *Templates) seesContext(kind, name string) bool {
	found, _ := t.options.Catalog.Function(kind, name) // function has reported any error
	return found != nil && found.Interpreted
}

// deriveSecrets learns what a filter has made of its subject, unless it only picked another argument.
func (t *Templates) deriveSecrets(args []value.Value, made value.Value) {
	if !slices.ContainsFunc(args[1:], func(arg value.Value) bool { return value.Equal(arg, made) }) {
		t.options.Secrets.Derive(args[0], made)
	}
}
