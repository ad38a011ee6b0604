package plugin

import (
	"errors"

	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Host is a plugin's only way to the outside. Each method is one round trip;
// Do puts several operations in one.
type Host struct {
	transport func(batch []byte) (reply []byte)
	warnings  []string
	streams   int // how many have been given a number
}

// Do runs a batch and returns a result for every operation, with the first
// error among them.
func (h *Host) Do(ops ...protocol.Op) ([]protocol.Result, error) {
	results := h.send(ops)
	for _, result := range results {
		if result.Error != nil {
			return results, result.Error
		}
	}
	return results, nil
}

// One runs a single operation.
func (h *Host) One(op protocol.Op) (protocol.Result, error) {
	results, err := h.Do(op)
	return results[0], err
}

// Code returns the protocol's code for an error from the host, or "".
func Code(err error) string {
	if hostErr, ok := errors.AsType[*protocol.Error](err); ok {
		return hostErr.Code
	}
	return ""
}

// Stat describes a file on the target, without following a link.
func (h *Host) Stat(path string) (*protocol.FileInfo, error) {
	result, err := h.One(protocol.Op{Op: protocol.OpStat, Path: path})
	return result.Info, err
}

// ReadFile returns a file on the target. A missing one gives protocol.NotFound.
func (h *Host) ReadFile(path string) ([]byte, error) {
	result, err := h.One(protocol.Op{Op: protocol.OpRead, Path: path})
	return result.Data, err
}

// WriteFile replaces a file on the target atomically, keeping its mode and owner.
func (h *Host) WriteFile(path string, data []byte) error {
	_, err := h.One(protocol.Op{Op: protocol.OpWrite, Path: path, Data: data})
	return err
}

// Query runs a command that changes nothing. A status other than 0 is no error.
func (h *Host) Query(argv ...string) (protocol.Result, error) {
	return h.One(protocol.Op{Op: protocol.OpExec, Argv: argv, Query: true})
}

// Run runs a command that may change the host. A status other than 0 is no error.
func (h *Host) Run(argv ...string) (protocol.Result, error) {
	return h.One(protocol.Op{Op: protocol.OpExec, Argv: argv})
}

// Var returns a variable of the current host. A missing one gives protocol.NotFound.
func (h *Host) Var(name string) (value.Value, error) {
	result, err := h.One(protocol.Op{Op: protocol.OpVar, Name: name})
	return result.Value, err
}

// Filter calls a pure built-in filter, such as from_yaml. The keyword arguments may be nil.
func (h *Host) Filter(name string, keywords *value.Dict, args ...value.Value) (value.Value, error) {
	result, err := h.One(protocol.Op{Op: protocol.OpFilter, Name: name, Args: args, Options: keywords})
	return result.Value, err
}

// Log writes a line that the operator sees at -vvv.
func (h *Host) Log(text string) { h.send([]protocol.Op{{Op: protocol.OpLog, Name: text}}) }

// Warn shows the operator a warning.
func (h *Host) Warn(text string) { h.warnings = append(h.warnings, text) }
