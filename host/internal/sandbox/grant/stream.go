package grant

import (
	"fmt"
	"slices"

	"github.com/wasible/wasible/sdk/protocol"
)

// maxStreams keeps an outside plugin from using up the sockets of a process that other tasks share.
const maxStreams = 64

// The target and the controller each have their own numbers.
type streamID struct {
	number     int
	controller bool
}

func streamOf(op *protocol.Op) streamID { return streamID{op.Stream, op.Controller} }

// streams are those that the gate has let a task open.
type streams struct {
	addresses map[streamID]string // of the closed ones too
	open      []streamID
}

// IsStream reports whether an operation opens a stream or acts on one.
func IsStream(op *protocol.Op) bool {
	switch op.Op {
	case protocol.OpStreamOpen, protocol.OpStreamSend, protocol.OpStreamReceive, protocol.OpStreamTLS, protocol.OpStreamClose:
		return true
	}
	return false
}

// stream holds only the opening to the grant. The rest rests on that decision.
func (r *Review) stream(op *protocol.Op) {
	s, id := &r.policy.streams, streamOf(op)
	_, known := s.addresses[id]
	switch isOpen := slices.Contains(s.open, id); {
	case op.Op == protocol.OpStreamOpen:
		// What a stream carries cannot be judged. A plugin that has all that its user has is taken at its word.
		r.connect(op.Address, r.policy.Check && r.policy.isTop())
		r.newStream(op.Stream, isOpen)
	case !known:
		r.refuse(&Refusal{Reason: fmt.Sprintf("it has not opened stream %d", op.Stream)})
	case !isOpen && op.Op != protocol.OpStreamClose:
		r.refuse(&Refusal{Reason: fmt.Sprintf("stream %d is not open", op.Stream)})
	}
}

func (r *Review) newStream(number int, isOpen bool) {
	switch p := r.policy; {
	case number < 1:
		r.refuse(&Refusal{Reason: "a stream needs a number, from 1"})
	case isOpen:
		r.refuse(&Refusal{Reason: fmt.Sprintf("stream %d is open already", number)})
	case len(p.streams.open) >= maxStreams && p.Trust.IsLimited():
		r.refuse(&Refusal{Reason: fmt.Sprintf("it has %d streams open, which is its limit", maxStreams)})
	}
}

// Expect learns that an operation is on its way. A stream counts as open from then on, so that its batch can use it.
func (p *Policy) Expect(op *protocol.Op) {
	if op.Op != protocol.OpStreamOpen {
		return
	}
	if p.Callee != nil {
		p.Callee.Expect(op)
	}
	s := &p.streams
	if s.addresses == nil {
		s.addresses = map[streamID]string{}
	}
	s.addresses[streamOf(op)], s.open = op.Address, append(s.open, streamOf(op))
}

func (s *streams) observe(op *protocol.Op, result *protocol.Result) {
	// An opening that was refused may have named a stream that is open.
	failedToOpen := op.Op == protocol.OpStreamOpen && result.Error != nil && result.Error.Code != protocol.Refused
	if failedToOpen || op.Op == protocol.OpStreamClose && result.Error == nil {
		s.open = slices.DeleteFunc(s.open, func(id streamID) bool { return id == streamOf(op) })
	}
}

// StreamAddress returns where the stream of an operation leads, or "" if it was never opened.
func (p *Policy) StreamAddress(op *protocol.Op) string {
	if op.Op == protocol.OpStreamOpen {
		return op.Address
	}
	return p.streams.addresses[streamOf(op)]
}

// Closings returns the operations that close the streams which are open on the target, or on the controller.
func (p *Policy) Closings(controller bool) []protocol.Op {
	var ops []protocol.Op
	for _, id := range p.streams.open {
		if id.controller == controller {
			ops = append(ops, protocol.Op{Op: protocol.OpStreamClose, Stream: id.number, Controller: controller})
		}
	}
	return ops
}
