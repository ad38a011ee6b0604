package engine

import (
	"regexp"
	"slices"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/reshape"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/argspec"
	"github.com/wasible/wasible/sdk/value"
)

const masked = "********"

// trace applies --trace.
func (c *call) trace() {
	if c.options.Debug.Trace {
		c.emit(event.Trace{Task: c.banner, Host: c.host.name, Args: c.shownArguments()})
	}
}

func (c *call) isNoLog() bool {
	probe := c.settings // an error is reported when the task runs
	noLog, err := probe.flagOr("no_log", c.config.Bool("DEFAULT_NO_LOG"))
	return noLog || err != nil
}

// secretName is all that there is to go by where no manifest says which options are secret.
var secretName = regexp.MustCompile(`(?i)(^|[_-])(pass|passwd|password|passphrase|secret|token|api[_-]?key|authorization)$`)

// withoutNamedSecrets masks the values within v whose keys sound secret.
func withoutNamedSecrets(v value.Value) value.Value {
	return reshape.Copy(v, func(key, item value.Value) (value.Value, bool) {
		if secretName.MatchString(value.Str(key)) {
			return masked, true
		}
		return item, true
	})
}

// shownArguments are the rendered arguments with their secrets masked.
func (c *call) shownArguments() *value.Dict {
	if c.isNoLog() {
		return value.NewDict("censored", "hidden by no_log")
	}
	module := c.definitionOfModule()
	var secrets []string
	if module != nil {
		secrets = argspec.Validate(module.Name, module.Spec, c.args).Secrets
	}
	shown := &value.Dict{}
	for key, v := range c.args.All() {
		name := value.Str(key)
		if c.argMarks[name]&value.Secret != 0 || (module == nil && secretName.MatchString(name)) {
			v = masked
		}
		v, _ = value.Transform(v, func(leaf value.Value) (value.Value, error) {
			if leaf, _ = value.Strip(leaf); leaf != nil && slices.Contains(secrets, value.Str(leaf)) {
				return masked, nil
			}
			return leaf, nil
		})
		shown.Set(name, withoutNamedSecrets(v))
	}
	return shown
}

// definitionOfModule is nil for an action that no manifest describes.
func (c *call) definitionOfModule() *catalog.Definition {
	if module, _ := c.catalog.Module(c.moduleName(), siteOf(c.task)); module != nil && module.HasManifest() {
		return module
	}
	return nil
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
