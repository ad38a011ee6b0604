package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/wasible/wasible/host/internal/debugger"
)

func addDebugFlags(flags *pflag.FlagSet, debug *debugger.Options) {
	flags.BoolVar(&debug.Step, "step", false, "ask before each task")
	flags.Func("break", "open the debugger before the task at `FILE:LINE`; may be repeated", func(text string) error {
		colon := strings.LastIndexByte(text, ':')
		line, err := strconv.Atoi(text[colon+1:])
		if colon < 1 || err != nil || line < 1 {
			return errors.New("a breakpoint is a file and a line, such as tasks/main.yml:12")
		}
		debug.Breakpoints = append(debug.Breakpoints, debugger.Breakpoint{File: text[:colon], Line: line})
		return nil
	})
}

// withPrompts keeps the debugger out of piped output, where nobody would see it wait. --step asks there, as in Ansible.
func (a *app) withPrompts(options debugger.Options) debugger.Options {
	options.AskStep, options.AskCommand = a.askOn(a.stdout), a.askOn(a.stderr)
	if isTerminal(a.stdout) {
		options.AskCommand = options.AskStep
	}
	if options.Step && isTerminal(a.stdin) {
		fmt.Fprintln(a.queuedStderr(), "Answer d to open the debugger at a task.")
	}
	return options
}

func (a *app) askOn(w io.Writer) func(context.Context, string) (string, error) {
	type reply struct {
		text string
		err  error
	}
	return func(ctx context.Context, question string) (string, error) {
		release := a.takeScreen()
		defer release()
		if ctx.Err() != nil { // it came while the reader was behind, and the question would wait too
			return "", context.Cause(ctx)
		}
		fmt.Fprint(w, a.printable(question))
		replies := make(chan reply, 1)
		go func() {
			text, err := a.readLine()
			replies <- reply{text, err}
		}()
		var r reply
		select {
		case r = <-replies:
		case <-ctx.Done():
			r.err = context.Cause(ctx)
		}
		if r.err != nil {
			fmt.Fprintln(w) // nobody has ended the line
		}
		return r.text, r.err
	}
}
