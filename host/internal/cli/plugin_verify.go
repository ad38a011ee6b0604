package cli

import (
	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/installer"
	"github.com/wasible/wasible/host/internal/lock"
)

func init() { registerPlugin(pluginVerifyCommand) }

func pluginVerifyCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "verify", Short: "Check this project's plugins against " + lock.Name, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withProject(func(project *installer.Project) error {
				if err := a.eachPlugin(project, func(name string) (string, error) { return "ok", project.Verify(cmd.Context(), name) }); err != nil {
					return err
				}
				search, err := a.moduleSearch()
				if err != nil {
					return err
				}
				return project.VerifyRest(search)
			})
		},
	}
}
