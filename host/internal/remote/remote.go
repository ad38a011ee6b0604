// Package remote gives tasks their hosts. It keeps the connections of a run, and picks who carries
// out a batch: the executor in this process, the executor on the host, or the fallback.
// It knows nothing of grants or modules.
//
//   - pool.go, login.go, budget.go: logins, and how many stay open.
//   - connection.go: the processes on one connection. executors.go: those that are executors.
//   - target.go, call.go, expand.go: one task's batches. outside.go: a connection as the fallback needs it.
//   - raw.go: commands that go straight to the login shell.
//
// Below it, shell starts a shell as some user, install turns one into the executor, and fallback works with one.
package remote

import (
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/transport"
)

// Options connect a Pool to the operator.
type Options = transport.Options

// This package's short names for the types that it implements.
type (
	Op       = target.Op
	Endpoint = target.Endpoint
	Become   = target.Become
)

var (
	_ target.Pool    = (*Pool)(nil)
	_ target.Session = (*Target)(nil)
)
