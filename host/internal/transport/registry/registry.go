// Package registry lists the transports by the name of their connection.
package registry

import (
	"context"
	"fmt"

	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/transport"
	"github.com/wasible/wasible/host/internal/transport/chroot"
	"github.com/wasible/wasible/host/internal/transport/container"
	"github.com/wasible/wasible/host/internal/transport/local"
	"github.com/wasible/wasible/host/internal/transport/ssh"
)

// Registry holds the transports of one run.
type Registry map[string]transport.Transport

// New returns every transport. None does any work before its first use.
func New(options transport.Options) Registry {
	return Registry{
		"local":  local.New(),
		"ssh":    ssh.New(options),
		"chroot": chroot.New(),
		"docker": container.Docker(),
		"podman": container.Podman(),
	}
}

// Get returns the transport of that name, or else one whose Open fails.
func (r Registry) Get(name string) transport.Transport {
	if t, found := r[name]; found {
		return t
	}
	return unknown(name)
}

// Close closes every transport.
func (r Registry) Close() {
	for _, t := range r {
		t.Close()
	}
}

type unknown string

func (unknown) Describe(e target.Endpoint) transport.Description {
	return transport.Description{Endpoint: e}
}

func (name unknown) Open(context.Context, target.Endpoint, bool) (transport.Conn, error) {
	return nil, fmt.Errorf("the connection plugin '%s' is not supported", string(name))
}

func (unknown) Close() {}
