package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/installer"
	"github.com/wasible/wasible/host/internal/lock"
)

func init() { registerPlugin(pluginRemoveCommand) }

func pluginRemoveCommand(a *app) *cobra.Command {
	return subcommand("remove NAME...", "Delete plugins, and their grants in "+lock.Name, cobra.MinimumNArgs(1), func(names []string) error {
		if err := withProject(func(project *installer.Project) error { return project.Remove(names) }); err != nil {
			return err
		}
		return a.println("Removed " + strings.Join(names, ", ") + ".")
	})
}
