package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/installer"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/internal/diag"
)

func init() { registerPlugin(pluginInstallCommand) }

const noPlugins = "There is no WebAssembly plugin in a " + lock.Name + " here."

func pluginInstallCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "install", Short: "Restore every plugin that " + lock.Name + " names", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withProject(func(project *installer.Project) error {
				return a.eachPlugin(project, func(name string) (string, error) {
					restored, err := project.Restore(cmd.Context(), name)
					if restored {
						return "restored " + project.Lock.Plugins[name].File, err
					}
					return "ok", err
				})
			})
		},
	}
}

// eachPlugin reports on every pinned plugin, and fails at the end if any did.
func (a *app) eachPlugin(project *installer.Project, do func(name string) (string, error)) (failure error) {
	if len(project.Lock.Plugins) == 0 {
		return a.println(noPlugins)
	}
	for _, name := range project.Names() {
		if project.Lock.Plugins[name].File == "" {
			fmt.Fprintf(a.stdout, "%s: skipped, as %s names no file for it\n", name, lock.Name)
		} else if outcome, err := do(name); err != nil {
			a.complain(fmt.Sprintf("ERROR! %s: %v", name, err))
			failure = exitStatus(diag.ExitError)
		} else {
			fmt.Fprintf(a.stdout, "%s: %s\n", name, outcome)
		}
	}
	return failure
}
