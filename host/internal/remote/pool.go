package remote

import (
	"context"
	"errors"

	"github.com/wasible/wasible/sdk/protocol"
)

// Pool keeps the connections of one run. It is safe for concurrent use.
type Pool struct{ options Options }

// NewPool returns a pool with no connections yet.
func NewPool(options Options) *Pool { return &Pool{options: options} }

// Close ends every shell and connection.
func (p *Pool) Close() {}

// Reset drops the logins to a host, so that its next task logs in afresh.
func (p *Pool) Reset(Endpoint) {}

// Preconnect starts logging in, in the background.
func (p *Pool) Preconnect(Endpoint, Become) {}

// Target is one task's access to a host. It is not safe for concurrent use.
type Target struct{}

// Target connects on first use. env is the task's environment keyword.
func (p *Pool) Target(Endpoint, Become, map[string]string) *Target { return &Target{} }

// Close removes the task's temporary folders and hands its shell back.
func (t *Target) Close() {}

// Do runs a batch in one round trip.
func (t *Target) Do(context.Context, []Op) ([]protocol.Result, error) {
	return nil, errors.ErrUnsupported
}

// ExpandPath expands ~, ~user, $VAR and ${VAR} as the task's user sees them.
func (t *Target) ExpandPath(context.Context, string) (string, error) {
	return "", errors.ErrUnsupported
}
