// Package plugin is the Go SDK for wasible plugins.
//
// Register entry points from an init function, under the names in the manifest,
// and build with GOOS=wasip1 GOARCH=wasm and -buildmode=c-shared. main never runs.
package plugin

import "github.com/wasible/wasible/sdk/value"

// ModuleFunc brings a host to the state that a task asks for. It reports
// through t.Result; an error fails the task and becomes its msg.
type ModuleFunc func(t *Task) error

// Func is a filter, a test or a lookup.
type Func func(c *Call) (value.Value, error)

type entryKey struct{ kind, name string }

var (
	modules   = map[string]ModuleFunc{}
	functions = map[entryKey]Func{}
)

// Module registers a module.
func Module(name string, run ModuleFunc) { modules[name] = run }

// Filter registers a filter. Its input is c.Args[0].
func Filter(name string, run Func) { functions[entryKey{"filter", name}] = run }

// Test registers a test. Its input is c.Args[0].
func Test(name string, run Func) { functions[entryKey{"test", name}] = run }

// Lookup registers a lookup, which returns a list. Its terms are c.Args.
func Lookup(name string, run Func) { functions[entryKey{"lookup", name}] = run }
