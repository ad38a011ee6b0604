package engine

import (
	"strings"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/sandbox"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/argspec"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const masked = redact.Mask

// trace learns the secrets among the arguments, and applies --trace.
func (c *call) trace() {
	c.secrets.set.AddNamed("", c.args)
	if c.options.Debug.Trace {
		c.emit(event.Trace{Task: c.banner, Host: c.host.name, Args: c.shownArguments()})
	}
}

func (c *call) isNoLog() bool {
	probe := c.settings // an error is reported when the task runs
	noLog, err := probe.flagOr("no_log", c.config.Bool("DEFAULT_NO_LOG"))
	return noLog || err != nil
}

// shownArguments are the rendered arguments with their secrets masked.
func (c *call) shownArguments() *value.Dict {
	if c.isNoLog() {
		return value.NewDict("censored", "hidden by no_log")
	}
	var noLogOptions []string
	if module := c.definitionOfModule(); module != nil {
		noLogOptions = argspec.Validate(module.Name, module.Spec, c.args).Secrets
	}
	return c.secrets.set.Arguments(c.args, c.argMarks, noLogOptions)
}

// definitionOfModule is nil for an action that no plugin carries out.
func (c *call) definitionOfModule() *sandbox.Definition {
	name := c.task.Action
	if strings.Contains(name, "{{") {
		name = c.action
	}
	module, _ := c.find(protocol.KindModule, name, c.task)
	return module
}

// hideSecretOptions makes secrets of the no_log options that the task writes out, before its source is shown.
func (c *call) hideSecretOptions() {
	module := c.definitionOfModule()
	if module == nil {
		return
	}
	literal := &value.Dict{}
	for name, written := range c.task.Args.All() {
		if plain, _ := showableValue(written); !vars.HasTemplate(written) {
			literal.Set(name, plain)
		}
	}
	c.secrets.add(argspec.Validate(module.Name, module.Spec, literal).Secrets...)
}
