// Package remote carries out the protocol's target operations on a managed
// host, over SSH or on this machine. A target needs only a POSIX shell and the
// usual utilities. The package knows nothing of grants or modules.
package remote

import "github.com/wasible/wasible/host/internal/target"

// Options connect a Pool to the operator. All are optional.
type Options struct {
	// Warn reports something that does not stop the run.
	Warn func(message string)
	// Prompt asks for a key's passphrase (secret) or whether to trust a new
	// host key. Leave it nil without a terminal. Calls never overlap.
	Prompt func(question string, secret bool) (string, error)
}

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
