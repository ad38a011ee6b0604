package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/sandbox/grant"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// server returns what answers an operation within this process, or nil if a target does.
func (g *gate) server(op *protocol.Op) func(*protocol.Op) protocol.Result {
	switch {
	case op.Op == protocol.OpSource || op.Op == protocol.OpRender:
		return g.source
	case op.Op == protocol.OpSave:
		return g.save
	case op.Op == protocol.OpVar:
		return g.variable
	case op.Op == protocol.OpFilter:
		return g.filter
	case op.Op == protocol.OpSleep:
		return g.sleep
	case op.Op == protocol.OpLog:
		return g.log
	case op.Op == protocol.OpRead && op.Handle != 0:
		return g.readHandle
	case op.Op == protocol.OpEnv && op.Controller && g.sandbox.options.Machine == nil:
		return ownEnv
	}
	return nil
}

func failure(err error) protocol.Result {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return failed(protocol.NotFound, "%s", err)
	case errors.Is(err, fs.ErrPermission):
		return failed(protocol.Permission, "%s", err)
	}
	return failed(protocol.Failed, "%s", err)
}

func (g *gate) variable(op *protocol.Op) protocol.Result {
	var v value.Value
	var found bool
	var err error
	if g.task.Controller != nil {
		if g.policy.Trust.MayEvadeGrant() && g.task.Controller.FeedsPassword(op.Name) {
			return g.refuse(op, grant.NoPasswords)
		}
		v, found, err = g.task.Controller.Var(op.Host, op.Name)
	}
	if g.holdsPassword(v, op.Host) || err != nil && g.holdsPassword(err.Error(), op.Host) {
		return g.refuse(op, grant.NoPasswords)
	}
	if _, undefined := errors.AsType[value.Undefined](err); undefined {
		return failed(protocol.Undefined, "%s", err)
	} else if err != nil {
		return failure(err)
	} else if !found {
		return failed(protocol.NotFound, "'%s' is undefined", op.Name)
	}
	return protocol.Result{Value: v}
}

// filter lends a plugin a built-in filter. Only a pure one: any other has needs of its own.
func (g *gate) filter(op *protocol.Op) protocol.Result {
	f := g.catalog.Find(protocol.KindFilter, fqcn.Join(fqcn.Builtin, op.Name))
	if f == nil || !f.Pure || len(op.Args) == 0 {
		return failed(protocol.Invalid, "'%s' must be the short name of a pure built-in filter, and be given an input", op.Name)
	}
	if g.policy.Trust.IsLimited() {
		f = limited(f)
	}
	v, err := f.Call(g.ctx, catalog.Caller{Host: g.task.Host, NoLog: g.task.NoLog}, op.Args, op.Options)
	if err != nil {
		return failed(protocol.Failed, "%s", err)
	}
	return protocol.Result{Value: v}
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

func (g *gate) log(op *protocol.Op) protocol.Result {
	limit := g.sandbox.options.Limits.Output
	g.logged += len(op.Name)
	if g.logged > limit && g.trust().IsLimited() {
		g.abort(fmt.Errorf("%s passed its output limit of %d MiB", g.definition, limit>>20))
	} else {
		g.Log(op.Name)
	}
	return protocol.Result{}
}

func (g *gate) sleep(op *protocol.Op) protocol.Result {
	const longest = 1e9 // seconds that a Duration can hold with room to spare
	if !(op.Timeout >= 0 && op.Timeout < longest) {
		return failed(protocol.Invalid, "cannot sleep for %v seconds", op.Timeout)
	}
	span := time.Duration(op.Timeout * float64(time.Second))
	limit := g.sandbox.options.Limits.Sleep
	g.slept += span
	if g.slept > limit && g.trust().IsLimited() {
		g.abort(fmt.Errorf("%s passed its sleep limit of %s", g.definition, limit))
		return failure(g.fatal)
	}
	select {
	case <-time.After(span):
	case <-g.ctx.Done():
		g.abort(g.ctx.Err())
	}
	return protocol.Result{}
}

func ownEnv(op *protocol.Op) protocol.Result {
	env := &value.Dict{}
	for _, pair := range os.Environ() {
		name, text, _ := strings.Cut(pair, "=")
		if matched, _ := path.Match(op.Name, name); matched { // a malformed pattern matches nothing
			env.Set(name, text)
		}
	}
	return protocol.Result{Value: env}
}
