package plugin

import (
	"errors"
	"runtime"

	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Handle answers a request with the registered entry points. Both are in wire
// form, as are the batch and the reply of host. The SDK calls it for the direct
// ABI; call it yourself only to serve another, such as Extism's.
func Handle(request []byte, host func(batch []byte) (reply []byte)) []byte {
	x := &work{}
	x.response = x.respond(request, host)
	wire, err := protocol.Append(make([]byte, 0, 64+len(request)), &x.response)
	if err != nil {
		wire, _ = protocol.Append(nil, &protocol.Response{Error: asError(err)}) // text always encodes
	}
	return wire
}

// work holds what every call needs, because one allocation in Wasm costs as much as a small filter.
type work struct {
	request   protocol.Request
	response  protocol.Response
	call      Call
	args      [4]value.Value
	noOptions value.Dict
}

func (x *work) respond(wire []byte, host func([]byte) []byte) (response protocol.Response) {
	defer func() {
		if cause := recover(); cause != nil {
			response = protocol.Response{Error: describePanic(cause)}
		}
	}()
	request := &x.request
	request.Args = x.args[:0]
	if err := protocol.Parse(wire, request); err != nil {
		return protocol.Response{Error: &protocol.Error{Code: protocol.Invalid, Message: err.Error()}}
	}
	if request.Options == nil {
		request.Options = &x.noOptions
	}
	if len(request.Repeats) > 0 && len(request.Args) > 0 {
		protocol.LinkRepeats(request.Args[0], request.Repeats)
	}
	if run, ok := functions[entryKey{request.Kind, request.Name}]; ok {
		call := &x.call
		*call = Call{Host: Host{transport: host}, Name: request.Name, Args: request.Args, Options: request.Options}
		v, err := run(call)
		if err != nil {
			return protocol.Response{Error: asError(err), Warnings: call.warnings}
		}
		return protocol.Response{Value: v, Warnings: call.warnings}
	}
	if run, ok := modules[request.Name]; ok && request.Kind == protocol.KindModule {
		task := Task{
			Host: Host{transport: host}, Name: request.Name, Hostname: request.Host, Options: request.Options,
			Delegate: request.Delegate, Check: request.Check, Diff: request.Diff, Verbosity: request.Verbosity, Async: request.Async,
			Terminal: request.Terminal,
			Result:   &value.Dict{}, given: request.Given,
		}
		failure := asError(run(&task))
		return protocol.Response{Value: task.Result, Error: failure, Warnings: task.warnings, Handover: task.handover}
	}
	return protocol.Response{Error: &protocol.Error{
		Code: protocol.Invalid, Message: "the plugin registers no " + request.Kind + " named " + request.Name,
	}}
}

func asError(err error) *protocol.Error {
	if err == nil {
		return nil
	}
	code := Code(err)
	if _, ok := errors.AsType[value.Undefined](err); ok {
		code = protocol.Undefined
	} else if code == "" {
		code = protocol.Failed
	}
	return &protocol.Error{Code: code, Message: err.Error()}
}

func describePanic(cause any) *protocol.Error {
	message := value.Str(cause)
	if err, ok := cause.(error); ok {
		message = err.Error()
	}
	stack := make([]byte, 8<<10)
	stack = stack[:runtime.Stack(stack, false)]
	return &protocol.Error{Code: protocol.Panicked, Message: "panic: " + message + "\n" + string(stack)}
}

// send returns a result for every operation, whatever the host answers.
func (h *Host) send(ops []protocol.Op) []protocol.Result {
	if len(ops) == 0 {
		return nil
	}
	reply := protocol.Reply{Results: make([]protocol.Result, 0, len(ops))}
	wire, err := protocol.Append(make([]byte, 0, 128*len(ops)), &protocol.Batch{Ops: ops})
	if err == nil {
		err = protocol.Parse(h.transport(wire), &reply)
	}
	if err == nil && len(reply.Results) != len(ops) {
		err = errors.New("the host did not answer every operation")
	}
	if err != nil {
		reply.Results = make([]protocol.Result, len(ops))
		for i := range reply.Results {
			reply.Results[i].Error = asError(err)
		}
	}
	return reply.Results
}
