package task

import (
	"regexp"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/sdk/value"
)

// interrupting are the words by which a command line is taken to stop or restart something.
var interrupting = regexp.MustCompile(`(?i)restart|(^|[^a-z])(reload|graceful|start|stop|reboot|shutdown|poweroff|halt|p?kill|killall)([^a-z]|$)`)

// MayInterruptService reports whether that can be seen from the task as it is written.
func (s *Step) MayInterruptService() bool {
	name := s.Source.Action
	if hasTemplatedAction(s.Source) {
		name = s.Banner.Action
	}
	module, _ := s.runner.options.Catalog.Module(name, scope.SiteOf(s.Source)) // an error is reported when the task runs
	written, _ := vars.Showable(value.NewList(s.Source.Args, s.Source.ArgsTemplate))
	return isDisruptive(module, written)
}

// isDisruptive reports whether a module says that it can interrupt a service, or is given a command line that looks so.
func isDisruptive(module *catalog.Definition, args value.Value) bool {
	if module == nil || module.FreeForm == "" {
		return module != nil && module.Disruptive
	}
	found := module.Disruptive
	_, _ = value.Transform(args, func(leaf value.Value) (value.Value, error) {
		found = found || interrupting.MatchString(value.Str(leaf))
		return leaf, nil
	})
	return found
}

// turn is a host's place among those that may interrupt a service at once. It lasts through all items of a loop.
type turn struct{ taken bool }

// awaitTurn is for a task that turns out to be disruptive only when its arguments are rendered.
func (c *Call) awaitTurn() {
	if turns := c.step.Turns; turns != nil && c.turn != nil && !c.turn.taken && isDisruptive(c.manifest(), c.args) {
		turns <- struct{}{}
		c.turn.taken = true
	}
}

func (c *Call) endTurn() {
	if c.turn.taken {
		<-c.step.Turns
	}
}
