// Package plugintest calls a plugin's registered entry points from a Go test,
// without Wasm. Everything passes through its wire form, as in a real run.
package plugintest

import (
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Host stands in for wasible and answers one operation. A nil Host refuses all.
type Host func(op protocol.Op) protocol.Result

// Serve answers a request as it is: no manifest checks it or fills in defaults.
// The error is the response's own, or why a message could not be passed.
func (h Host) Serve(request protocol.Request) (protocol.Response, error) {
	var response protocol.Response
	wire, err := protocol.Append(nil, &request)
	if err == nil {
		err = protocol.ParseStrict(plugin.Handle(wire, h.exchange), &response)
	}
	if err == nil && response.Error != nil {
		err = response.Error
	}
	return response, err
}

// Module runs a module with these options and returns its result.
func (h Host) Module(name string, options *value.Dict) (*value.Dict, error) {
	request := protocol.Request{Kind: protocol.KindModule, Name: name, Options: options}
	for key := range options.All() {
		request.Given = append(request.Given, value.Str(key))
	}
	response, err := h.Serve(request)
	result, _ := response.Value.(*value.Dict)
	return result, err
}

// Call calls a filter, test or lookup. The keyword arguments may be nil.
func (h Host) Call(kind, name string, args []value.Value, keywords *value.Dict) (value.Value, error) {
	response, err := h.Serve(protocol.Request{Kind: kind, Name: name, Args: args, Options: keywords})
	return response.Value, err
}

// Filter calls a filter that needs no host. The first argument is its input.
func Filter(name string, args ...value.Value) (value.Value, error) {
	return Host(nil).Call(protocol.KindFilter, name, args, nil)
}

// Test calls a test that needs no host. The first argument is its input.
func Test(name string, args ...value.Value) (value.Value, error) {
	return Host(nil).Call(protocol.KindTest, name, args, nil)
}

func (h Host) exchange(wire []byte) []byte {
	var batch protocol.Batch
	if err := protocol.ParseStrict(wire, &batch); err != nil {
		panic(err)
	}
	var reply protocol.Reply
	for _, op := range batch.Ops {
		result := protocol.Result{Error: &protocol.Error{Code: protocol.Refused, Message: "the test has no host for " + op.Op}}
		if h != nil {
			result = h(op)
		}
		reply.Results = append(reply.Results, result)
	}
	wire, err := protocol.Append(nil, &reply)
	if err != nil {
		panic(err)
	}
	return wire
}
