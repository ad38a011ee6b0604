package engine

import (
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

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
	found := e.catalog.Find(protocol.KindLookup, name)
	return (found == nil || found.Trust == catalog.Builtin) && slices.Contains(harmlessLookups, strings.TrimPrefix(fqcn.Short(name), "community.general."))
}

type notLookedUp string

func (n notLookedUp) Error() string {
	return "it needs the lookup '" + string(n) + "', which only a run calls"
}
