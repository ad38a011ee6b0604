package engine

import (
	"context"
	"fmt"
	"time"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// ask returns "" when there is no terminal.
func (e *Engine) ask(question string, secret bool) (string, error) {
	if e.options.Ask == nil {
		e.warn("Not prompting as we are not in interactive mode")
		return "", nil
	}
	e.asking.Lock()
	defer e.asking.Unlock()
	return e.options.Ask(question, secret)
}

// prompt asks for the play's vars_prompt.
func (p *playRun) prompt() error {
	root := p.play.Root
	answers := &value.Dict{} // no prompt sees the answer to another
	for _, written := range playbook.Listed(root.Own("vars_prompt")) {
		rendered, err := p.settings(root).scope.Render(written)
		if err != nil {
			return diag.Errorf(root.Pos, "vars_prompt: %w", err)
		}
		spec, _ := rendered.Value.(*value.Dict)
		if !spec.Has("name") {
			return diag.Parsef(root.Pos, "Invalid vars_prompt data structure, missing 'name' key")
		}
		if p.options.ExtraVars.Has(spec.At("name")) {
			continue
		}
		answer, err := p.answer(spec)
		if err != nil {
			return diag.Errorf(root.Pos, "vars_prompt: %w", err)
		}
		answers.Set(spec.At("name"), answer)
	}
	p.prompted = answers
	return nil
}

func (p *playRun) answer(spec *value.Dict) (value.Value, error) {
	question := "input for " + value.Str(spec.At("name"))
	if spec.At("prompt") != nil {
		question = value.Str(spec.At("prompt"))
	}
	if spec.At("default") != nil {
		question += " [" + value.Str(spec.At("default")) + "]"
	}
	flag := func(name string) bool { b, _ := value.AsBool(spec.At(name)); return b }
	private := !spec.Has("private") || flag("private")
	text, err := p.ask(question+": ", private)
	for err == nil && flag("confirm") {
		var again string
		if again, err = p.ask("confirm "+question+": ", private); again == text {
			break
		}
		p.emit(event.Notice{Message: "***** VALUES ENTERED DO NOT MATCH ****"})
		text, err = p.ask(question+": ", private)
	}
	var answer value.Value = text
	if text == "" && (spec.At("default") != nil || p.options.Ask == nil) {
		answer = value.Str(spec.At("default"))
	}
	if scheme := spec.At("encrypt"); value.Truthy(scheme) && err == nil {
		answer, err = applyFilter(p.settings(p.play.Root).scope, "password_hash", []value.Value{answer, scheme},
			value.NewDict("salt", spec.At("salt"), "salt_size", spec.At("salt_size")))
	}
	if flag("unsafe") {
		return answer, err
	}
	return value.Mark(answer, value.Trusted), err
}

func (c *call) pause(ctx context.Context) (*outcome, error) {
	if err := c.allow("echo", "minutes", "seconds", "prompt"); err != nil {
		return nil, err
	}
	echo, err := c.flagArg("echo", true)
	if err != nil {
		return nil, err
	}
	if c.arg("minutes") != nil && c.arg("seconds") != nil {
		return nil, actionError("parameters are mutually exclusive: minutes|seconds")
	}
	unit, name, start, input := time.Minute, "minutes", time.Now(), ""
	if c.arg("seconds") != nil {
		unit, name = time.Second, "seconds"
	}
	if length := c.arg(name); length != nil {
		n, err := toNumber(length)
		if err != nil {
			return nil, actionErrorf("argument '%s' is of type %s and we were unable to convert to int", name, value.TypeName(length))
		}
		wait := max(time.Duration(n)*unit, time.Second)
		c.emit(event.Notice{Message: fmt.Sprintf("Pausing for %d seconds%s", int(wait.Seconds()), map[bool]string{false: " (output is hidden)"}[echo])})
		if !sleep(ctx, wait) {
			return nil, ctx.Err()
		}
	} else if input, err = c.waitForOperator(echo); err != nil {
		if diag.ExitStatus(err) == diag.ExitInterrupted { // the prompt may hear of it before the run does
			c.abort(err)
		}
		return nil, err
	}
	const layout = "2006-01-02 15:04:05.000000"
	took := time.Since(start)
	return succeeded("changed", false, "rc", 0, "stderr", "", "echo", echo, "user_input", input,
		"start", start.Format(layout), "stop", time.Now().Format(layout), "delta", int(took.Seconds()),
		"stdout", fmt.Sprintf("Paused for %s %s", value.FormatFloat(float64(100*took/unit)/100), name)), nil
}

func (c *call) waitForOperator(echo bool) (string, error) {
	if c.options.Ask == nil {
		c.warn("Not waiting for response to prompt as stdin is not interactive")
		return "", nil
	}
	question := "Press enter to continue, Ctrl+C to interrupt"
	if prompt := c.arg("prompt"); value.Truthy(prompt) {
		question = value.Str(prompt)
	}
	if !echo {
		question += " (output is hidden)"
	}
	return c.ask("["+c.banner.Name+"]\n"+question+":\n", !echo)
}
