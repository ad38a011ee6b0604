package sandbox

import (
	"cmp"
	"slices"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/protocol"
)

// maxNesting bounds a chain of plugins that call each other.
const maxNesting = 8

var tooDeep = failed(protocol.Invalid, "plugins call each other more than %d deep", maxNesting)

func (g *gate) depth() int {
	if g.lender == nil {
		return 0
	}
	return g.lender.depth() + 1
}

// callFunction lends a plugin a filter, test or lookup.
func (g *gate) callFunction(op *protocol.Op) protocol.Result {
	if op.Op == protocol.OpLookup {
		return g.callLookup(op)
	}
	name := op.Name
	if !slices.Contains(g.policy.Needs.Filters, "*") {
		name = fqcn.Join(fqcn.Builtin, name)
	}
	f, err := g.catalog.Function(op.Op, name)
	switch {
	case err != nil:
		return failure(err)
	case f == nil:
		return failed(protocol.NotFound, "no plugin has the %s '%s'", op.Op, op.Name)
	case len(op.Args) == 0:
		return protocol.Result{}
	case g.depth() >= maxNesting:
		return tooDeep
	}
	if g.policy.Trust.IsLimited() && !f.Trust.IsLimited() {
		f = limited(f)
	}
	callee, inSandbox := f.Runner.Function.(*runner)
	if !inSandbox {
		return failed(protocol.Invalid, "%s is not in the sandbox", f)
	}
	caller := catalog.Caller{Host: g.task.Host, Check: g.task.Check, NoLog: g.task.NoLog, Controller: g.task.Controller}
	return outcome(callee.call(g.ctx, f, caller, op.Args, op.Options, g))
}

// callLookup rests on the need alone, which is of the top level: most lookups are the host's own, and pass no gate.
func (g *gate) callLookup(op *protocol.Op) protocol.Result {
	if g.task.Controller == nil {
		return noPlay
	}
	v, err := g.task.Controller.Lookup(op.Name, op.Args, op.Options)
	return g.give(op, v, err)
}

// limited returns a built-in function that is held to an outside plugin's limits, since a small input can ask for any amount of work.
func limited(f *catalog.Definition) *catalog.Definition {
	builtin, inSandbox := f.Runner.Function.(*runner)
	if !inSandbox {
		return f
	}
	twin := *f
	twin.Trust, twin.Runner = catalog.Confined, builtin.sandbox.Open(builtin.program.confined, builtin.catalog)
	return &twin
}

// borrow holds a function to the grant of the plugin that calls it, besides its own.
func (g *gate) borrow(lender *gate) {
	own := g.policy
	g.lender, g.caller = lender, lender.definition
	g.policy = lender.policy.Lending(lender.policy.Needs, &own)
	for outer := lender.policy.Callee; outer != nil; outer = outer.Callee { // the lender has borrowed too
		g.policy.Callee = new(outer.Lending(outer.Needs, g.policy.Callee))
	}
}

// callModule is a handover that comes back with the result.
func (g *gate) callModule(op *protocol.Op) protocol.Result {
	site := g.task.Site
	site.NoActions, site.PlayDir = op.Raw, cmp.Or(site.PlayDir, ".")
	m, err := g.catalog.Module(op.Name, site)
	switch {
	case err != nil:
		return failure(err)
	case op.Options == nil && (m != nil || g.catalog.IsNative(protocol.KindModule, fqcn.Short(op.Name))):
		return protocol.Result{}
	case m == nil || runnerOf(m) == nil:
		return failed(protocol.NotFound, "'%s' is no sandboxed module that wasible has", op.Name)
	case g.run == nil:
		return failed(protocol.Invalid, "only a module can run another")
	case g.depth() >= maxNesting:
		return tooDeep
	}
	task := *g.task
	task.Action, task.Options, task.FreeForm, task.Async = op.Name, op.Options, false, 0
	task.Check = task.Check || op.Query
	inner := &run{task: &task, lender: g, original: g.run.operatorsOptions(), readOnly: g.run.readOnly, secrets: slices.Clip(g.secrets)}
	for _, c := range g.run.callers {
		c.policy.Check = c.policy.Check || task.Check
		inner.callers = append(inner.callers, c)
	}
	result, err := inner.result(g.ctx, m)
	if err != nil {
		g.abort(err)
		return failure(err)
	}
	return protocol.Result{Value: result}
}
