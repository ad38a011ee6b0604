package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/profile"
	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/sandbox/grant"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// A gate answers the host calls of one task or function call, through either ABI.
type gate struct {
	sandbox *Sandbox
	catalog *catalog.Catalog
	program *program

	ctx        context.Context
	definition *catalog.Definition
	task       *catalog.Task
	policy     grant.Policy
	written    *value.Dict // the options as the task wrote them, before the target expanded any
	words      *value.Dict // those that fill its own grant
	options    *value.Dict // as the module has them, whoever chose them
	secrets    []string
	unbound    string              // the aliases that the task used and the lock lacks, as the end of a refusal
	caller     *catalog.Definition // the outside module that handed the task over, if any
	lender     *gate               // of the plugin that waits for this one's answer, if any
	run        *run                // nil for a function
	passwords  map[string][]string // by host

	knowsLoginFiles bool

	handles    []*content
	sources    map[sourceKey]protocol.Result
	machine    target.Session
	operations int
	replied    int64 // bytes in the reply that is being put together
	logged     int
	slept      time.Duration
	refusals   []string

	unreachable error // passed on to a plugin that can reconnect
	fatal       error // ends the plugin
}

func (r *runner) newGate(ctx context.Context, d *catalog.Definition, task *catalog.Task) *gate {
	g := &gate{sandbox: r.sandbox, catalog: r.catalog, program: r.program, ctx: ctx, definition: d, task: task}
	g.policy = grant.Policy{
		Needs: &d.Grant, Host: task.Host, Check: task.Check, Trust: d.Trust,
		OffLimits: task.Local && !d.Local, Unconfined: d.Unconfined, Home: g.home, Shut: g.shut,
	}
	return g
}

func (g *gate) trust() catalog.Trust { return g.definition.Trust }

func (g *gate) close() {
	g.closeStreams()
	if g.machine != nil {
		g.machine.Close()
		g.machine = nil
	}
}

// Exchange answers a batch.
func (g *gate) Exchange(wire []byte) ([]byte, error) {
	defer profile.Begin(g.ctx, profile.Other).End()
	if err := g.admitBatch(wire); err != nil {
		return nil, err
	}
	var request protocol.Batch
	if err := protocol.ParseStrict(wire, &request); err != nil {
		return nil, fmt.Errorf("sent a malformed batch: %w", err)
	}
	g.operations += max(len(request.Ops), 1)
	g.replied = 0
	n := len(request.Ops)
	b := batch{gate: g, ops: request.Ops, results: make([]protocol.Result, n), subjects: make([][]string, n), denied: make([][]string, n)}
	b.run()
	for i := range b.ops {
		g.recordAs(&b.ops[i], b.subjects[i], b.denied[i], &b.results[i])
	}
	if g.fatal != nil {
		return nil, g.fatal
	}
	if len(b.results) == 0 {
		return []byte(`{"results":[]}`), nil
	}
	return protocol.Append(nil, &protocol.Reply{Results: b.results})
}

// Log passes on what the plugin logs or prints.
func (g *gate) Log(text string) {
	if log := g.sandbox.options.Log; log != nil && !g.task.NoLog {
		log(g.task.Host, g.definition.Name, redact.TextWithout(strings.TrimSuffix(text, "\n"), g.secrets))
	}
}

func (g *gate) abort(err error) {
	if g.fatal == nil {
		g.fatal = err
	}
}

func (g *gate) target(controller bool) target.Target {
	s := g.sandbox
	switch {
	case !controller:
		return g.task.Target
	case s.options.Machine != nil:
		return s.options.Machine
	case s.options.Pool == nil:
		return nil
	case g.machine == nil:
		g.machine = s.options.Pool.Open(target.Localhost(), target.Become{}, nil)
	}
	return g.machine
}

// home leaves a path as it is if it cannot be expanded; it then matches nothing.
func (g *gate) home(path string, controller bool) string {
	if host := g.target(controller); host != nil {
		if expanded, err := host.ExpandPath(g.ctx, path); err == nil {
			return expanded
		}
	}
	return path
}

// send is trip for a plugin's operations, which go with its fence.
func (g *gate) send(controller bool, ops []target.Op) []protocol.Result {
	for i := range ops {
		ops[i].Fence = g.policy.Fence(controller)
	}
	return g.trip(controller, ops)
}

// trip makes one round trip, and has a result for every operation whatever happens.
func (g *gate) trip(controller bool, ops []target.Op) []protocol.Result {
	outcome := failed(protocol.Invalid, "a %s has no target", g.definition.Kind)
	if host := g.target(controller); host != nil {
		ops[0].Budget = g.budget()
		results, err := host.Do(g.ctx, ops)
		if err == nil {
			return results
		}
		outcome = failed(protocol.Failed, "%s", err)
		if target.IsUnreachable(err) && g.policy.Needs.Reconnect {
			g.unreachable, outcome.Error.Code = err, protocol.Unreachable
		} else {
			g.abort(err)
		}
	}
	return slices.Repeat([]protocol.Result{outcome}, len(ops))
}

func failed(code, format string, args ...any) protocol.Result {
	return protocol.Result{Error: &protocol.Error{Code: code, Message: fmt.Sprintf(format, args...)}}
}

const maxRefusalsShown = 10

func (g *gate) refuse(op *protocol.Op, refusal *grant.Refusal) protocol.Result {
	shown, remedy := g.redactAll(g.subject(op)), refusal.Grant
	if before, _, quotes := strings.Cut(remedy, `"`); quotes && !slices.Equal(shown, g.subject(op)) {
		remedy = before + "...]" // once quoted, a secret might not be recognised
	}
	message := fmt.Sprintf("%s was refused %s: %s", g.definition, describe(op, shown), refusal.Reason)
	if remedy != "" && !g.policy.Trust.NeedsApproval() {
		message += "; its manifest lacks " + remedy
	} else if remedy != "" {
		message += "; to allow it, " + cmp.Or(g.definition.Unapproved, "grant "+remedy+" in "+lock.Name)
	}
	if refusal == grant.OnController && g.definition.Interpreted {
		message += ", as this does: wasible init --local"
	}
	if g.caller != nil {
		message += fmt.Sprintf("; %s %s, so its grant must allow this too", g.caller, map[bool]string{true: "handed the task over", false: "called it"}[g.lender == nil])
	}
	message += g.unbound
	if len(g.refusals) < maxRefusalsShown && !slices.Contains(g.refusals, message) && !g.missesNothing(op) {
		g.refusals = append(g.refusals, message)
	}
	return failed(protocol.Refused, "%s", message)
}

// takeBreaches turns what the host has refused into the gate's own refusals. It returns those that have not ended the operation.
func (g *gate) takeBreaches(op *protocol.Op, result *protocol.Result) (denied []string) {
	if op.Op != protocol.OpGlob {
		for _, text := range result.Paths {
			refusal := g.policy.Explain(fence.ParseBreach(text), op.Controller)
			refusal.Reason = "it ran, but was denied something: " + refusal.Reason
			g.refuse(op, refusal)
			denied = append(denied, fence.ParseBreach(text).Reason)
		}
		result.Paths = nil
	}
	if result.Error != nil && result.Error.Code == fence.Code {
		*result = g.refuse(op, g.policy.Explain(fence.ParseBreach(result.Error.Message), op.Controller))
	}
	return denied
}

// unreportedRefusals returns those that the plugin has kept from the operator.
func (g *gate) unreportedRefusals(response *protocol.Response) []string {
	return slices.DeleteFunc(slices.Clone(g.refusals), func(refusal string) bool {
		return response.Error != nil && strings.Contains(response.Error.Message, refusal)
	})
}
