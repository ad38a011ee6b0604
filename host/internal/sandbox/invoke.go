package sandbox

import (
	"errors"
	"fmt"

	"github.com/wasible/wasible/host/internal/clock"
	"github.com/wasible/wasible/host/internal/profile"
	"github.com/wasible/wasible/host/internal/sandbox/guest"
	"github.com/wasible/wasible/sdk/protocol"
)

// invoke runs the guest on a request. It returns the response in both forms.
func (g *gate) invoke(request []byte) (*protocol.Response, []byte, error) {
	d := g.definition
	defer profile.Begin(g.ctx, profile.Guests).End()
	if err := d.Load(g.ctx); err != nil {
		return nil, nil, err
	}
	call := g.callAlone
	// In a shared instance, the work of other tasks would count against a timeout.
	if !clock.IsLimited(g.ctx) && d.Kind == protocol.KindModule && g.program.shared.Load() != nil {
		call = g.callShared
	}
	response, wire, err := call(request)
	g.close()
	switch failure, reported := errors.AsType[guest.Failure](err); {
	case g.fatal != nil:
		return nil, nil, g.fatal
	case reported:
		return nil, nil, fmt.Errorf("%s failed: %w", d, failure)
	case err != nil:
		return nil, nil, fmt.Errorf("%s %w", d, err)
	case panicked(response):
		return nil, nil, fmt.Errorf("%s crashed: %w", d, response.Error)
	}
	return response, wire, nil
}

func panicked(response *protocol.Response) bool {
	return response.Error != nil && response.Error.Code == protocol.Panicked
}

func (g *gate) callShared(request []byte) (response *protocol.Response, wire []byte, err error) {
	shared := g.program.shared.Load()
	if wire, err = shared.Call(g.ctx, request, g); err == nil {
		response, err = g.program.decode(g.definition, wire)
	}
	if err == nil && panicked(response) {
		shared.Discard()
	}
	return response, wire, err
}

// callAlone gives the call an instance to itself.
func (g *gate) callAlone(request []byte) (response *protocol.Response, wire []byte, err error) {
	d := g.definition
	instances, owner := &g.program.functions, ""
	if d.Kind == protocol.KindModule {
		instances = &g.program.modules
	} else if d.Pure && g.trust().IsBelieved() {
		g.program.turns <- struct{}{}
		defer func() { <-g.program.turns }()
	}
	if g.trust().IsIsolated() {
		owner = g.task.Host
	}
	instance := instances.take(owner, g.program.compiled)
	if wire, err = instance.Call(g.ctx, d.Export, request, g); err == nil {
		err = g.admitMessage(wire)
	}
	if err == nil {
		response, err = g.program.decode(d, wire)
	}
	// An outside module starts afresh for every task, which may be delegated anywhere.
	if err != nil || panicked(response) || g.program.command || d.Kind == protocol.KindModule && g.trust().IsIsolated() {
		instance.Close()
	} else {
		instances.put(owner, instance)
	}
	return response, wire, err
}
