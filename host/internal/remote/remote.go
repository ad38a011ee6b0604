// Package remote carries out the protocol's target operations on a managed
// host, over SSH or on this machine. A target needs only a POSIX shell and the
// usual utilities. The package knows nothing of grants or modules.
//
//   - pool.go, login.go, connection.go, budget.go: logins, their shells, and how many stay open.
//   - start.go, become.go, shell.go: starting a shell, as another user too, and talking to it.
//   - target.go, call.go, trip.go, script.go: a batch of operations as one script, and its answers. sh/ is the script's library.
//   - queries.go, changes.go, exec.go, staging.go, upload.go, sftp.go: each kind of operation. native.go does some in this process.
//   - http.go, curl.go, wget.go, openssl.go, socket.go: HTTP and sockets from the host.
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
