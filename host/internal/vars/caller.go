package vars

import (
	"context"

	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/playbook"
)

// Caller is who a scope is for. Lookups and plugins find their task through it. Any field may be empty.
type Caller struct {
	// Context is here because templates call back with none of their own.
	Context   context.Context
	Task      *playbook.Task
	Host      string
	Inventory *inventory.Inventory

	// Asked, if set, hears the name of each variable that is looked for.
	Asked func(name string)
	// ReadsNoLog is set while the task's no_log is rendered for a lookup, since that may run a lookup too.
	ReadsNoLog bool
	// Opened, if set, is told of each file that a lookup reads.
	Opened func(path string)
	// OnlyEnvLookup is set while variables are rendered that the task has not asked for.
	OnlyEnvLookup bool
}
