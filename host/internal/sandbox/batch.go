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

	queue      []target.Op
	waiting    []queued
	controller bool // where the queue is bound
	broken     bool // a change has failed
}

// A queued operation stands in the queue right after the probes that its result waits on.
type queued struct {
	index, at int
	review    *grant.Review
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
	if op.Op != protocol.OpRead || op.Handle == 0 {
		review = b.gate.policy.Review(op)
	}
	// What follows a failed change was recorded as skipped, whatever the grant says of it.
	if b.gate.task.Replay != nil && (review.Refusal == nil || b.broken) && op.Op != protocol.OpLog {
		b.replay(i)
		return
	}
	serve := b.gate.server(op)
	// A file query can run before its probes are known, as withholding its result undoes it.
	provesFirst := len(review.Probes) > 0 && !target.IsFileQuery(op)
	if review.Refusal != nil || serve != nil || provesFirst || op.Controller != b.controller {
		b.flush()
	}
	if b.broken || b.gate.fatal != nil {
		b.results[i] = failed(protocol.Skipped, "an earlier change in the batch failed")
		return
	}
	refusal := review.Refusal
	if refusal == nil && provesFirst {
		refusal = review.Confirm(b.gate.send(op.Controller && serve == nil, plain(review.Probes)))
		review = &grant.Review{}
	}
	switch {
	case refusal != nil:
		b.finish(i, b.gate.refuse(op, refusal))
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
	b.gate.noteLocalChange(op, result)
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
	if op.Op.Op == protocol.OpExec && !op.Query {
		op.Live = b.gate.task.Output
	}
	if op.Query && b.gate.trust().IsBelieved() {
		op.Subject = op.Path
	}
	op.Terminal, op.Secret = b.gate.task.Terminal, b.gate.task.NoLog
	b.gate.policy.Expect(&b.ops[i])
	b.controller = b.ops[i].Controller
	b.queue = append(append(b.queue, plain(review.Probes)...), op)
	b.waiting = append(b.waiting, queued{i, len(b.queue) - 1, review})
	if b.gate.endsTrip(&b.ops[i]) {
		b.flush()
	}
}

func (b *batch) flush() {
	if len(b.waiting) == 0 {
		return
	}
	results := b.gate.send(b.controller, b.queue)
	for _, q := range b.waiting {
		result := results[q.at]
		if len(q.review.Probes) > 0 && b.gate.fatal == nil && (result.Error == nil || result.Error.Code != protocol.Skipped) {
			if refusal := q.review.Confirm(results[q.at-len(q.review.Probes) : q.at]); refusal != nil {
				result = b.gate.refuse(&b.ops[q.index], refusal)
			}
		}
		b.finish(q.index, result)
	}
	b.queue, b.waiting = nil, nil
}

func (b *batch) finish(i int, result protocol.Result) {
	op := &b.ops[i]
	switch {
	case result.Error != nil:
	case op.Op == protocol.OpEnv:
		result.Value = b.gate.visibleEnv(op, result.Value)
	case op.Op == protocol.OpGlob:
		result.Paths = b.gate.visibleMatches(op, result.Paths)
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
		}
	}
	return visible
}

// visibleMatches leaves out what a glob has found outside the grant, by way of ".." or a link.
func (g *gate) visibleMatches(op *protocol.Op, paths []string) []string {
	var probes []protocol.Op
	reviews := make([]*grant.Review, len(paths))
	for i, path := range paths {
		reviews[i] = g.policy.Shows(op, path)
		probes = append(probes, reviews[i].Probes...)
	}
	var results []protocol.Result
	if len(probes) > 0 {
		results = g.send(op.Controller, plain(probes))
	}
	var visible []string
	for i, review := range reviews {
		if review.Refusal == nil && review.Confirm(results[:len(review.Probes)]) == nil {
			visible = append(visible, paths[i])
		}
		results = results[len(review.Probes):]
	}
	return visible
}
