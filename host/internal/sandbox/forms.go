package sandbox

import (
	"fmt"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// speaksProtocol is false for an entry that reads and writes plain text or JSON.
func (p *program) speaksProtocol(d *catalog.Definition) bool { return d.Export == "" && !p.command }

// encode gives a request the form that the entry reads.
func (p *program) encode(d *catalog.Definition, request *protocol.Request) ([]byte, error) {
	if p.speaksProtocol(d) {
		return protocol.Append(make([]byte, 0, 256), request)
	}
	var input value.Value = request.Options
	switch {
	case d.Kind == protocol.KindModule && p.command:
		options := request.Options.Clone() // with the names that Ansible gives a module in another language
		options.Set("_ansible_check_mode", request.Check)
		options.Set("_ansible_diff", request.Diff)
		input = options
	case d.Kind == protocol.KindModule:
	case len(request.Args) != 1 || request.Options.Len() > 0:
		return nil, fmt.Errorf("%s takes one value and no arguments", d)
	default:
		input = request.Args[0]
	}
	asJSON := d.Input == "json" || p.command
	if data, ok := input.(value.Bytes); ok && !asJSON {
		return data, nil
	}
	if !asJSON && d.Kind != protocol.KindModule {
		return []byte(value.Str(input)), nil
	}
	text, err := pyjson.Dumps(input, pyjson.Options{Unicode: true, NoNaN: true})
	return []byte(text), err
}

func (p *program) decode(d *catalog.Definition, wire []byte) (*protocol.Response, error) {
	var response protocol.Response
	var err error
	switch {
	case p.speaksProtocol(d):
		err = protocol.ParseStrict(wire, &response)
	case d.Output == "json" || p.command || d.Kind == protocol.KindModule:
		response.Value, err = pyjson.Loads(string(wire))
	default:
		response.Value = string(wire)
	}
	if err != nil {
		return nil, fmt.Errorf("gave a malformed response: %w", err)
	}
	if _, isList := response.Value.(*value.List); !p.speaksProtocol(d) && d.Kind == protocol.KindLookup && !isList {
		response.Value = value.NewList(response.Value)
	}
	return &response, nil
}
