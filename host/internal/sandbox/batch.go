package sandbox

import (
	"slices"

	"github.com/wasible/wasible/host/internal/sandbox/grant"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// A batch takes a plugin's operations through the gate, in order and in as few round trips as is safe.
type batch struct {
	gate    *gate
	ops     []protocol.Op
	results []protocol.Result
	// subjects are noted as each operation comes up, since a later one may give a stream's number to another address.
	subjects [][]string
	denied   [][]string // to each operation's command

	queue      []target.Op
	waiting    []int // their places in ops
	controller bool  // where the queue is bound
	broken     bool  // a change has failed
}

func (b *batch) run() {
	for i := range b.ops {
		b.admit(i)
	}
	b.flush()
}

func (b *batch) admit(i int) {
	op := &b.ops[i]
	if op.Op == protocol.OpStreamOpen && slices.ContainsFunc(b.queue, closesStream) {
		b.flush() // which may free the number
	}
	b.subjects[i] = b.gate.subject(op)
	review := &grant.Review{}
	if (op.Op != protocol.OpRead || op.Handle == 0) && !b.gate.asksForUnset(op) {
		review = b.gate.policy.Review(op)
	}
	if review.Refusal == nil {
		review.Refusal = b.gate.whyWithheld(op)
	}
	// What follows a failed change was recorded as skipped, whatever the grant says of it.
	if b.gate.task.Replay != nil && (review.Refusal == nil || b.broken) && op.Op != protocol.OpLog {
		b.replay(i)
		return
	}
	serve := b.gate.server(op)
	if review.Refusal != nil || serve != nil || op.Controller != b.controller || b.gate.changesController(op) {
		b.flush()
	}
	if b.broken || b.gate.fatal != nil {
		b.results[i] = failed(protocol.Skipped, "an earlier change in the batch failed")
		return
	}
	switch {
	case review.Refusal != nil:
		b.finish(i, b.gate.refuse(op, review.Refusal))
	case serve != nil:
		b.finish(i, serve(op))
	default:
		b.enqueue(i, review)
	}
}

func (b *batch) replay(i int) {
	op := &b.ops[i]
	result, err := b.gate.task.Replay(*op)
	if err != nil {
		b.gate.abort(err)
	}
	if b.results[i] = result; b.broken {
		return
	}
	b.gate.policy.Expect(op)
	b.observe(op, &result)
}

func (b *batch) observe(op *protocol.Op, result *protocol.Result) {
	b.broken = b.broken || result.Error != nil && target.IsChange(op)
	b.gate.policy.Observe(op, result)
	if result.Error == nil && b.gate.changesController(op) {
		b.gate.noteLocalChange(op)
		if result.Backup != "" {
			b.gate.distrust(result.Backup)
		}
	}
}

func plain(ops []protocol.Op) []target.Op {
	out := make([]target.Op, len(ops))
	for i, op := range ops {
		op.Controller = false
		out[i].Op = op
	}
	return out
}

func (b *batch) enqueue(i int, review *grant.Review) {
	op := plain(b.ops[i : i+1])[0]
	if op.Handle != 0 {
		held := b.gate.handle(op.Handle)
		if held == nil {
			b.flush()
			b.finish(i, failed(protocol.Invalid, "there is no handle %d", op.Handle))
			return
		}
		op.Handle, op.Body, op.Size = 0, held.open, held.size
	}
	if op.Op.Op == protocol.OpRead || op.Op.Op == protocol.OpStreamReceive && op.Limit > 0 {
		op.Limit = b.gate.readLimit(op.Limit)
	}
	if op.Op.Op == protocol.OpEnv && op.Name == "" {
		op.Name = "*" // finish keeps those that are granted
	}
	if op.Op.Op == protocol.OpExec && !op.Query {
		op.Live = b.gate.task.Output
	}
	if op.Query && b.gate.trust().IsBelieved() {
		op.Subject = op.Path
	}
	op.Terminal, op.Secret = b.gate.task.Terminal, b.gate.task.NoLog
	// Such a change goes alone, since another could move a link in its path.
	goesAlone := b.gate.changesController(&b.ops[i])
	if goesAlone {
		b.gate.noteLocalChange(&b.ops[i])
	}
	b.gate.noteLocalCommand(&b.ops[i])
	b.gate.policy.Expect(&b.ops[i])
	b.controller = b.ops[i].Controller
	op.Confinement = review.Confinement
	b.queue, b.waiting = append(b.queue, op), append(b.waiting, i)
	if goesAlone || b.gate.endsTrip(&b.ops[i]) {
		b.flush()
	}
}

func (b *batch) flush() {
	if len(b.waiting) == 0 {
		return
	}
	for at, result := range b.gate.send(b.controller, b.queue) {
		b.finish(b.waiting[at], result)
	}
	b.queue, b.waiting = nil, nil
}

func (b *batch) finish(i int, result protocol.Result) {
	op := &b.ops[i]
	b.denied[i] = b.gate.takeBreaches(op, &result)
	switch {
	case result.Error != nil:
	case (op.Op == protocol.OpRead && op.Controller && op.Handle == 0 || op.Op == protocol.OpLoad) && b.gate.task.Controller != nil:
		b.gate.task.Controller.Opened(op.Path)
	case op.Op == protocol.OpEnv:
		result.Value = b.gate.visibleEnv(op, result.Value)
	case op.Op == protocol.OpList:
		b.gate.withoutPrivateChecksums(op, result.Entries)
	case op.Op == protocol.OpGlob:
		result.Paths = slices.DeleteFunc(result.Paths, func(path string) bool { return !b.gate.policy.Shows(op, path) })
	}
	b.observe(op, &result)
	b.results[i] = result
	b.gate.spend(&result)
}

func (g *gate) visibleEnv(op *protocol.Op, v value.Value) *value.Dict {
	all, _ := v.(*value.Dict)
	visible := &value.Dict{}
	for name, text := range all.All() {
		if g.policy.SeesEnv(value.Str(name), op.Controller) && !g.holdsPassword(value.NewDict(name, text), "") {
			visible.Set(name, text)
		} else if _, isTasks := g.task.Environment[value.Str(name)]; isTasks && !op.Controller && !g.policy.SeesEnv(value.Str(name), false) && op.Name == "" {
			// The operator has set it for this task, and is to hear that the plugin does not see it.
			asked := &protocol.Op{Op: protocol.OpEnv, Name: value.Str(name)}
			g.refuse(asked, g.policy.Review(asked).Refusal)
		}
	}
	return visible
}
