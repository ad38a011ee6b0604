// Package remote carries out the protocol's target operations on a managed
// host, over SSH or on this machine. A target needs only a POSIX shell and the
// usual utilities. The package knows nothing of grants or modules.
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
