package engine

import (
	"sync/atomic"

	"github.com/wasible/wasible/host/internal/config"
)

// Debug is what the command line says about stopping at tasks.
type Debug struct{ Step bool }

type debugger struct{ stepping atomic.Bool }

func (d *debugger) configure(options Debug, _ *config.Config) { d.stepping.Store(options.Step) }
