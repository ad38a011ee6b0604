package action

import (
	"context"
	"fmt"
	"time"

	"github.com/wasible/wasible/host/internal/clock"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/sdk/value"
)

func pause(ctx context.Context, c *Call) (*Result, error) {
	if err := c.allow("echo", "minutes", "seconds", "prompt"); err != nil {
		return nil, err
	}
	echo, err := c.flag("echo", true)
	if err != nil {
		return nil, err
	}
	if c.arg("minutes") != nil && c.arg("seconds") != nil {
		return nil, refuseOption("minutes", "parameters are mutually exclusive: minutes|seconds")
	}
	unit, name, start, input := time.Minute, "minutes", time.Now(), ""
	if c.arg("seconds") != nil {
		unit, name = time.Second, "seconds"
	}
	if length := c.arg(name); length != nil {
		n, err := vars.Number(length)
		if err != nil {
			return nil, refuseOption(name, "argument '%s' is of type %s and we were unable to convert to int", name, value.TypeName(length))
		}
		wait := max(time.Duration(n)*unit, time.Second)
		c.Env.Sink.Emit(event.Notice{Message: fmt.Sprintf("Pausing for %d seconds%s", int(wait.Seconds()), map[bool]string{false: " (output is hidden)"}[echo])})
		if !clock.Sleep(ctx, wait) {
			return nil, ctx.Err()
		}
	} else if input, err = c.waitForOperator(echo); err != nil {
		return nil, err
	}
	const layout = "2006-01-02 15:04:05.000000"
	took := time.Since(start)
	return returns("changed", false, "rc", 0, "stderr", "", "echo", echo, "user_input", input,
		"start", start.Format(layout), "stop", time.Now().Format(layout), "delta", int(took.Seconds()),
		"stdout", fmt.Sprintf("Paused for %s %s", value.FormatFloat(float64(100*took/unit)/100), name)), nil
}

func (c *Call) waitForOperator(echo bool) (string, error) {
	if !c.Env.Operator.HasTerminal() {
		c.Env.Sink.Emit(event.Warning{Message: "Not waiting for response to prompt as stdin is not interactive"})
		return "", nil
	}
	question := "Press enter to continue, Ctrl+C to interrupt"
	if prompt := c.arg("prompt"); value.Truthy(prompt) {
		question = value.Str(prompt)
	}
	if !echo {
		question += " (output is hidden)"
	}
	return c.Env.Operator.Ask("["+c.Title+"]\n"+question+":\n", !echo)
}
