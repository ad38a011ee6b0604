package cli

import (
	"github.com/spf13/pflag"

	"github.com/wasible/wasible/host/internal/engine"
)

func addDebugFlags(flags *pflag.FlagSet, debug *engine.Debug) {
	flags.BoolVar(&debug.Step, "step", false, "ask before each task")
	flags.BoolVar(&debug.Trace, "trace", false, "show each task's file, line and rendered arguments")
}
