// Package ping holds the module of that name.
package ping

import (
	"errors"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

// Register adds the module.
func Register() { plugin.Module("ping", ping) }

func ping(t *plugin.Task) error {
	// Unlike the identity, a glob is never answered from memory.
	if _, err := t.One(protocol.Op{Op: protocol.OpGlob, Path: "/"}); err != nil {
		return err
	}
	if t.String("data") == "crash" {
		return errors.New("boom")
	}
	t.Set("ping", t.String("data"))
	return nil
}
