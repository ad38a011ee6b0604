package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// server returns what answers an operation within this process, or nil if a target does.
func (g *gate) server(op *protocol.Op) func(*protocol.Op) protocol.Result {
	switch op.Op {
	case protocol.OpSource, protocol.OpRender:
		return g.source
	case protocol.OpSave:
		return g.save
	case protocol.OpVar:
		return g.variable
	case protocol.OpVars:
		return g.variableNames
	case protocol.OpLoad:
		return g.loadData
	case protocol.OpSetting:
		return g.setting
	case protocol.OpShow:
		return g.show
	case protocol.OpSecret:
		return g.secret
	case protocol.OpFilter, protocol.OpTest, protocol.OpLookup:
		return g.callFunction
	case protocol.OpModule:
		return g.callModule
	case protocol.OpSleep:
		return g.sleep
	case protocol.OpLog:
		return g.log
	}
	switch {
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

func (g *gate) log(op *protocol.Op) protocol.Result {
	if g.mayPrint(op.Name) {
		g.Log(op.Name)
	}
	return protocol.Result{}
}

func (g *gate) mayPrint(text string) bool {
	limit := g.program.limits.Output
	g.logged += len(text)
	if g.logged > limit && g.trust().IsLimited() {
		g.abort(fmt.Errorf("%s passed its output limit of %d MiB", g.definition, limit>>20))
	}
	return g.fatal == nil
}

func (g *gate) sleep(op *protocol.Op) protocol.Result {
	const longest = 1e9 // seconds that a Duration can hold with room to spare
	if !(op.Timeout >= 0 && op.Timeout < longest) {
		return failed(protocol.Invalid, "cannot sleep for %v seconds", op.Timeout)
	}
	span := time.Duration(op.Timeout * float64(time.Second))
	limit := g.program.limits.Sleep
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
		if matched, _ := path.Match(cmp.Or(op.Name, "*"), name); matched { // a malformed pattern matches nothing
			env.Set(name, text)
		}
	}
	return protocol.Result{Value: env}
}
