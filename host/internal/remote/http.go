package remote

import (
	"context"

	"github.com/wasible/wasible/sdk/protocol"
)

func (t *Target) http(_ context.Context, c *call) error {
	c.fail(protocol.Invalid, "http is not implemented")
	return nil
}

func (t *Target) connectSocket(_ context.Context, c *call) error {
	c.fail(protocol.Invalid, "connect is not implemented")
	return nil
}
