package task

import (
	"cmp"
	"strings"

	"github.com/wasible/wasible/host/internal/keyword"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/argspec"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// writtenArguments is what display_args_to_stdout adds to a banner.
func (s *Step) writtenArguments(keywords keyword.Reader) string {
	plain, marks := vars.Showable(s.Source.Args)
	if keywords.NoLog(s.runner.settings.noLog) || marks&value.Secret != 0 {
		return ""
	}
	var pairs []string
	args, _ := plain.(*value.Dict)
	for name, v := range args.All() {
		pairs = append(pairs, value.Str(name)+"="+value.Str(v))
	}
	return " " + strings.Join(pairs, ", ")
}

// ShownArguments are the rendered arguments with their secrets masked.
func (c *Call) ShownArguments() *value.Dict {
	if c.IsNoLog() {
		return value.NewDict("censored", "hidden by no_log")
	}
	var noLogOptions []string
	if module := c.manifest(); module != nil {
		noLogOptions = c.checkOptions(module).Secrets
	}
	return c.runner.options.Secrets.Arguments(c.args, c.marks, noLogOptions)
}

// HideSecretOptions makes secrets of the no_log options that the task writes out, before its source is shown.
func (c *Call) HideSecretOptions() {
	module := c.manifest()
	if module == nil {
		return
	}
	literal := &value.Dict{}
	for name, written := range c.source.Args.All() {
		if !vars.HasTemplate(written) {
			plain, _ := vars.Showable(written)
			literal.Set(name, plain)
		}
	}
	c.runner.options.Secrets.Add(argspec.Validate(module.Name, module.Spec, literal).Secrets...)
}

// Describe gives the task as a dict of its keywords, as they are written.
func (c *Call) Describe() *value.Dict { return c.step.describeTask(c.source, nil) }

// describeTask is the value of ansible_failed_task. args are nil if they have not been rendered.
func (s *Step) describeTask(source *playbook.Task, args *value.Dict) *value.Dict {
	d := value.NewDict("name", s.name, "action", source.Action, "args", cmp.Or(args, source.Args))
	for _, keyword := range strings.Fields("when tags notify changed_when failed_when until environment module_defaults") {
		d.Set(keyword, value.NewList(source.Gathered(keyword)...))
	}
	for _, keyword := range strings.Fields(`register loop loop_control delegate_to delegate_facts become become_user become_method
		ignore_errors ignore_unreachable no_log any_errors_fatal check_mode diff connection remote_user port run_once
		retries delay async poll throttle timeout vars`) {
		d.Set(keyword, nil)
		for nearest := range source.Inherited(keyword) {
			d.Set(keyword, nearest)
			break
		}
	}
	plain, _ := vars.Showable(d)
	return plain.(*value.Dict)
}
