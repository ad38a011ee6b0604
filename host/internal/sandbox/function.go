package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Caller is on whose behalf a function runs. All fields are optional.
type Caller struct {
	Host       string
	Check      bool
	NoLog      bool
	Controller Controller
	// Observe and Replay are as in Task.
	Observe func(op protocol.Op, result protocol.Result)
	Replay  func(op protocol.Op) (protocol.Result, error)
}

// Call calls a filter or test, whose input is args[0], or a lookup, which returns
// a list. The caller owns the result. An error that comes of an undefined
// argument is that value.Undefined.
func (f *Function) Call(ctx context.Context, caller Caller, args []value.Value, keywords *value.Dict) (value.Value, error) {
	if !f.TakesUndefined {
		if err := firstUndefined(args, keywords); err != nil {
			return nil, err
		}
	}
	if keywords.Len() == 0 {
		keywords = nil
	}
	var repeats []int
	if f.SeesRepeats && len(args) > 0 {
		repeats = protocol.FindRepeats(args[0])
	}
	request, err := f.encode(&protocol.Request{Kind: f.Kind, Name: f.Name, Args: args, Options: keywords, Repeats: repeats})
	if err != nil {
		return nil, err
	}
	response, err := f.respond(ctx, caller, request)
	if err != nil {
		return nil, err
	}
	for _, warning := range response.Warnings {
		if !caller.NoLog {
			f.sandbox.options.Warn(warning)
		}
	}
	_, isList := response.Value.(*value.List)
	switch failure := response.Error; {
	case failure != nil && failure.Code == protocol.Undefined:
		return nil, value.Undefined{Message: failure.Message}
	case failure != nil:
		return nil, errors.New(failure.Message)
	case f.Kind == protocol.KindLookup && !isList:
		return nil, fmt.Errorf("%s returned %s, not a list", f, value.TypeName(response.Value))
	}
	return response.Value, nil
}

func (f *Function) respond(ctx context.Context, caller Caller, request []byte) (*protocol.Response, error) {
	memoised := f.Builtin && f.Pure
	if memoised {
		if wire, ok := f.sandbox.memo.get(request); ok {
			return f.decode(wire)
		}
	}
	g := f.newGate(ctx, &Task{
		Host: caller.Host, Check: caller.Check, NoLog: caller.NoLog, Controller: caller.Controller,
		Observe: caller.Observe, Replay: caller.Replay,
	})
	response, wire, err := g.invoke(request)
	if err != nil {
		return nil, err
	}
	if memoised && g.operations == 0 {
		f.sandbox.memo.put(request, wire)
	}
	response.Warnings = append(response.Warnings, g.unreportedRefusals(response)...)
	return response, nil
}

func firstUndefined(args []value.Value, keywords *value.Dict) error {
	for _, v := range keywords.All() {
		args = append(slices.Clip(args), v)
	}
	for _, arg := range args {
		if undefined, ok := arg.(value.Undefined); ok {
			return undefined
		}
	}
	return nil
}
