package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/installer"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/python/approval"
)

func init() { registerPlugin(pluginVerifyCommand) }

func pluginVerifyCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "verify", Short: "Check this project's plugins against " + lock.Name, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withProject(func(project *installer.Project) error {
				failure := a.eachPlugin(project, func(name string) (string, error) { return "ok", project.Verify(cmd.Context(), name) })
				if err := cmp.Or(a.eachPackage(project.Lock, func(name string, problem error) (string, error) {
					return "", fmt.Errorf("%w. %s", problem, approval.HowToRestore(name, project.Lock.Packages[name]))
				}), failure); err != nil {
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
