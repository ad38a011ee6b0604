package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// CallLookup implements catalog.LookupRunner.
func (r *runner) CallLookup(
	ctx context.Context, d *catalog.Definition, caller catalog.Caller, terms []value.Value, options *value.Dict,
) ([]value.Value, error) {
	v, err := r.CallFunction(ctx, d, caller, terms, options)
	if err != nil {
		return nil, err
	}
	list, isList := v.(*value.List)
	if !isList {
		return nil, fmt.Errorf("%s returned %s, not a list", d, value.TypeName(v))
	}
	return list.Items, nil
}

// CallFunction implements catalog.FunctionRunner.
func (r *runner) CallFunction(
	ctx context.Context, d *catalog.Definition, caller catalog.Caller, args []value.Value, keywords *value.Dict,
) (value.Value, error) {
	return r.call(ctx, d, caller, args, keywords, nil)
}

// call has a lender if another plugin is calling.
func (r *runner) call(
	ctx context.Context, d *catalog.Definition, caller catalog.Caller, args []value.Value, keywords *value.Dict, lender *gate,
) (value.Value, error) {
	if !d.TakesUndefined {
		if err := firstUndefined(args, keywords); err != nil {
			return nil, err
		}
	}
	if keywords.Len() == 0 {
		keywords = nil
	}
	var repeats []int
	if d.SeesRepeats && len(args) > 0 {
		repeats = protocol.FindRepeats(args[0])
	}
	request, err := r.program.encode(d, &protocol.Request{Kind: d.Kind, Name: d.Name, Args: args, Options: keywords, Repeats: repeats})
	if err != nil {
		return nil, err
	}
	response, err := r.respond(ctx, d, caller, request, args, keywords, lender)
	if err != nil {
		return nil, err
	}
	if caller.Warn == nil {
		caller.Warn = r.sandbox.options.Warn
	}
	for _, warning := range response.Warnings {
		if !caller.NoLog {
			caller.Warn(warning)
		}
	}
	switch failure := response.Error; {
	case failure != nil && failure.Code == protocol.Undefined:
		return nil, value.Undefined{Message: failure.Message}
	case failure != nil:
		return nil, errors.New(failure.Message)
	}
	return response.Value, nil
}

func (r *runner) respond(
	ctx context.Context, d *catalog.Definition, caller catalog.Caller, request []byte, args []value.Value, keywords *value.Dict, lender *gate,
) (*protocol.Response, error) {
	memoised := d.Pure && !d.Trust.IsIsolated()
	if memoised {
		if wire, ok := r.sandbox.memo.get(request); ok {
			return r.program.decode(d, wire)
		}
	}
	g := r.newGate(ctx, d, &catalog.Task{
		Host: caller.Host, Check: caller.Check, NoLog: caller.NoLog, Controller: caller.Controller,
		Observe: caller.Observe, Replay: caller.Replay,
	})
	if d.Trust.NeedsApproval() {
		g.policy.Given = g.withHostsWords(callersWords(d.Kind, args, keywords), caller.Settings)
		g.words = g.policy.Given
	}
	if lender != nil {
		g.borrow(lender)
	}
	response, wire, err := g.invoke(request)
	if err != nil {
		return nil, err
	}
	if memoised && g.operations == 0 {
		r.sandbox.memo.put(request, wire)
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
