// Package jmespath answers JMESPath queries as Python's jmespath does. Unlike
// the Go libraries, it keeps the order of keys and tells integers from floats.
package jmespath

import (
	"errors"

	"github.com/wasible/wasible/sdk/value"
)

// query is a parsed expression.
type query func(current value.Value) value.Value

// failure is what parser and queries panic with, to be returned by Search.
type failure string

// Search evaluates an expression on data.
func Search(expression string, data value.Value) (result value.Value, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			result, err = nil, errors.New(string(cause))
		default:
			panic(cause)
		}
	}()
	if expression == "" {
		return nil, errors.New("Invalid JMESPath expression: cannot be empty.")
	}
	p := &parser{source: expression}
	p.advance()
	run := p.expression(0)
	p.expect(kindEnd)
	return run(data), nil
}
