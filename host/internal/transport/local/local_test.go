package local

import (
	"context"
	"testing"

	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/transport"
	"github.com/wasible/wasible/host/internal/transport/transporttest"
)

func TestTransport(t *testing.T) { transporttest.Run(t, New(), target.Localhost()) }

// behindEnv is a whole transport of the kind that chroot or docker exec would be.
type behindEnv struct{}

func (behindEnv) Describe(e target.Endpoint) transport.Description {
	return transport.Description{Endpoint: e, Machine: "env " + e.Host}
}

func (behindEnv) Open(_ context.Context, e target.Endpoint, _ bool) (transport.Conn, error) {
	return NewProcesses("", "env", "HOST="+e.Host), nil
}

func (behindEnv) Close() {}

func TestTransportBehindAProgram(t *testing.T) {
	transporttest.Run(t, behindEnv{}, target.Endpoint{Host: "box"})
}
