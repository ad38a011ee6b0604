package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/wasible/wasible/host/internal/engine"
)

func addDebugFlags(flags *pflag.FlagSet, debug *engine.Debug) {
	flags.BoolVar(&debug.Step, "step", false, "ask before each task")
	flags.BoolVar(&debug.Trace, "trace", false, "show each task's file, line and rendered arguments")
	flags.Func("break", "open the debugger before the task at `FILE:LINE`; may be repeated", func(text string) error {
		colon := strings.LastIndexByte(text, ':')
		line, err := strconv.Atoi(text[colon+1:])
		if colon < 1 || err != nil || line < 1 {
			return errors.New("a breakpoint is a file and a line, such as tasks/main.yml:12")
		}
		debug.Breakpoints = append(debug.Breakpoints, engine.Breakpoint{File: text[:colon], Line: line})
		return nil
	})
}
