package engine

import (
	"sync"
	"sync/atomic"

	"github.com/wasible/wasible/host/internal/config"
)

// Debug is what the command line says about stopping at tasks.
type Debug struct{ Step, Trace bool }

type debugger struct {
	stepping  atomic.Bool
	failures  explainer
	redacting sync.Once
}

func (e *Engine) explainer() *explainer {
	d := &e.debugger
	d.redacting.Do(func() { d.failures.Redact = e.secrets.redact })
	return &d.failures
}

func (d *debugger) configure(options Debug, _ *config.Config) { d.stepping.Store(options.Step) }
