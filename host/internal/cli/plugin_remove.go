package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/installer"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/python/approval"
)

func init() { registerPlugin(pluginRemoveCommand) }

func pluginRemoveCommand(a *app) *cobra.Command {
	const short = "Take plugins or Python packages out of " + lock.Name + ", and delete those that are WebAssembly"
	return subcommand("remove NAME...", short, cobra.MinimumNArgs(1), func(names []string) error {
		return withProject(func(project *installer.Project) error {
			var removed, compiled []string
			for _, name := range names {
				var inPython []string
				if project.Lock.Plugins[name] == nil {
					inPython = approval.Remove(project.Lock, name)
				}
				if removed = append(removed, inPython...); inPython == nil {
					compiled = append(compiled, name)
				}
			}
			if err := project.Remove(compiled); err != nil {
				return err
			}
			return a.printLines([]string{"Removed " + strings.Join(append(compiled, removed...), ", ") + "."})
		})
	})
}
