// Package protocol holds the messages that pass between wasible and a plugin,
// and the manifest that describes one. docs/protocol.md is the reference.
package protocol

import "github.com/wasible/wasible/sdk/value"

// Version is the protocol's version. Within one, fields and operations are only added.
const Version = 1

// The kinds of entry point that a plugin can have.
const (
	KindModule = "module"
	KindFilter = "filter"
	KindTest   = "test"
	KindLookup = "lookup"
)

// The kinds that only a Python plugin can be. To a task, an action is a module.
const (
	KindAction    = "action"
	KindInventory = "inventory"
	KindVars      = "vars"
	KindCallback  = "callback"
)

// Request is a call from the host to a plugin.
type Request struct {
	Kind string `json:"kind"`
	Name string `json:"name"` // as in the manifest, whatever name the playbook used

	// Args are a filter's or test's input and arguments, or a lookup's terms.
	Args []value.Value `json:"args,omitempty"`
	// Options are keyword arguments. A module's have been checked against its
	// manifest: typed, under their main names, with defaults filled in.
	Options *value.Dict `json:"options,omitempty"`
	// Repeats, for an entry that asks, are what FindRepeats gives for the input.
	Repeats []int `json:"repeats,omitempty"`

	// The rest is for modules.
	Given     []string `json:"given,omitempty"`    // the options that the task itself set
	Host      string   `json:"host,omitempty"`     // the inventory name
	Delegate  string   `json:"delegate,omitempty"` // the host that stands in as the target, if any
	Check     bool     `json:"check,omitempty"`
	Diff      bool     `json:"diff,omitempty"`
	Verbosity int      `json:"verbosity,omitempty"`
	Async     int      `json:"async,omitempty"` // seconds; only for a module that detaches
	// Terminal, for built-in modules, says that Ansible would give a raw command a terminal on this connection.
	Terminal bool `json:"terminal,omitempty"`
	// Become, for Python plugins, says that the task runs as a user whom it has become.
	Become bool `json:"become,omitempty"`
}

// Response is a plugin's answer.
type Response struct {
	// Value is a function's value, a lookup's list or a module's result dict
	// (changed, failed, msg, diff, ansible_facts ...).
	Value    value.Value `json:"value,omitempty"`
	Error    *Error      `json:"error,omitempty"`
	Warnings []string    `json:"warnings,omitempty"`
	// Handover passes the task on to another module, which the grant must name.
	Handover *Handover `json:"handover,omitempty"`
}

// Handover is how package becomes apt, and service becomes systemd.
type Handover struct {
	Module  string      `json:"module"`
	Options *value.Dict `json:"options"`
}

// Error is why a call or an operation failed.
type Error struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Error codes.
const (
	Failed      = "failed"      // anything without a code of its own
	Invalid     = "invalid"     // a malformed operation
	Refused     = "refused"     // outside the grant, or a change in check mode
	NotFound    = "not_found"   // no such file, program or variable
	Permission  = "permission"  // the target's own permissions forbid it
	Conflict    = "conflict"    // the file no longer has the digest that was read
	Rejected    = "rejected"    // the validate command did not accept the content
	Timeout     = "timeout"     // the operation's own time ran out
	Skipped     = "skipped"     // an earlier change in the batch failed
	Undefined   = "undefined"   // an undefined value was used
	Panicked    = "panic"       // the plugin crashed, so the host discards its instance
	Unreachable = "unreachable" // the connection failed; seen only with a reconnect grant
)
