package engine

import (
	"fmt"
	"slices"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/protocol"
)

// Inspector answers questions about a project without running any of its code.
type Inspector struct{ engine *Engine }

// Inspect takes lookups and outside plugins away from the engine's templates, for good.
func (e *Engine) Inspect() *Inspector {
	builtinOnly := func(kind string) func(string) (jinja.Func, error) {
		return func(name string) (jinja.Func, error) {
			if found := e.catalog.Find(kind, name); found != nil && found.Trust != catalog.Builtin {
				return nil, fmt.Errorf("the %s '%s' is the project's own code", kind, name)
			}
			return e.findFunction(kind, name)
		}
	}
	e.functions = nil
	e.renderer.Jinja.Filter, e.renderer.Jinja.Test = builtinOnly(protocol.KindFilter), builtinOnly(protocol.KindTest)
	return &Inspector{e}
}

// Loader returns a playbook loader with the run's settings.
func (i *Inspector) Loader() playbook.Loader { return *i.engine.loader }

// Jinja returns the template engine with the run's settings.
func (i *Inspector) Jinja() *jinja.Environment { return i.engine.renderer.Jinja }

// Find fails if a name would fail in a run. The definition is nil for what no plugin carries out.
func (i *Inspector) Find(kind, name string, at *playbook.Task) (*catalog.Definition, error) {
	e := i.engine
	found, err := e.catalog.Function(kind, name)
	if kind == protocol.KindModule {
		found, err = e.catalog.Module(name, siteOf(at))
	}
	short := fqcn.Short(name)
	if found != nil || err != nil || slices.ContainsFunc([]string{name, short}, func(name string) bool { return IsNative(kind, name) }) {
		return found, err
	}
	return nil, fmt.Errorf("wasible has no %s '%s'", kind, name)
}
