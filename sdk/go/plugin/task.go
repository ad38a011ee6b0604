package plugin

import (
	"slices"

	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Task is one run of a module on one host.
type Task struct {
	Host
	Name      string      // the module's
	Hostname  string      // the inventory name
	Delegate  string      // the host that stands in as the target, if the task is delegated
	Options   *value.Dict // checked against the manifest, with defaults filled in
	Check     bool        // predict changes and make none
	Diff      bool        // the operator wants to see changes
	Verbosity int
	Async     int  // the time limit in seconds, if the module is to detach
	Terminal  bool // Ansible would give a raw command a terminal; only built-in modules are told

	// Result is what the task reports, even if the module then returns an error.
	Result *value.Dict

	given    []string
	handover *protocol.Handover
}

// Has reports whether an option has a value, its default included.
func (t *Task) Has(option string) bool { return t.Options.At(option) != nil }

// Given reports whether the task itself set an option.
func (t *Task) Given(option string) bool { return slices.Contains(t.given, option) }

// String returns an option as text, or "" if it has no value.
func (t *Task) String(option string) string {
	if v := t.Options.At(option); v != nil {
		return value.Str(v)
	}
	return ""
}

// Bool returns a bool option, or false if it has no value.
func (t *Task) Bool(option string) bool { return value.Truthy(t.Options.At(option)) }

// Int returns an int option, or 0 if it has no value.
func (t *Task) Int(option string) int {
	n, _ := t.Options.At(option).(int64)
	return int(n)
}

// Strings returns the items of a list option as text.
func (t *Task) Strings(option string) []string {
	items, _ := value.AsSlice(t.Options.At(option))
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = value.Str(item)
	}
	return texts
}

// Set adds a return value.
func (t *Task) Set(name string, v value.Value) { t.Result.Set(name, v) }

// Changed reports that the host was changed, or in check mode would be.
func (t *Task) Changed() { t.Result.Set("changed", true) }

// AddDiff shows a change under --diff. Before and after are both text or both dicts.
func (t *Task) AddDiff(header string, before, after value.Value) {
	if !t.Diff {
		return
	}
	diffs, _ := value.AsSlice(t.Result.At("diff"))
	diff := value.NewDict("before_header", header, "after_header", header, "before", before, "after", after)
	t.Result.Set("diff", value.NewList(append(diffs, diff)...))
}

// Handover makes another module carry out the task once this one has returned.
func (t *Task) Handover(module string, options *value.Dict) {
	t.handover = &protocol.Handover{Module: module, Options: options}
}
