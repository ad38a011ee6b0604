package cli

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/installer"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/python/approval"
)

func init() { register("", newInitCommand) }

func newInitCommand(a *app) *cobra.Command {
	c := &approving{app: a}
	var inventories []string
	cmd := &cobra.Command{
		Use: "init [flags] [PLAYBOOK...]", Short: "Find the Python plugins that a project uses, show what each would be granted, and write " + lock.Name,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, playbooks []string) error {
			for _, path := range slices.Concat(playbooks, slices.DeleteFunc(slices.Clone(inventories), isHostList)) {
				if _, err := os.Stat(path); err != nil {
					return err
				}
			}
			return withProject(func(project *installer.Project) error {
				return c.run(cmd.Context(), project, func(s *surveyed) (approval.Request, error) {
					s.found.Project(playbooks, inventories)
					s.notes = s.found.Gaps
					return approval.Request{Terms: installer.Terms{Local: givenFlag(cmd, "local")}, AllPins: true}, nil
				})
			})
		},
	}
	flags := cmd.Flags()
	c.addTo(flags)
	c.vault.addTo(flags)
	c.extraVars.addTo(flags)
	flags.StringArrayVarP(&inventories, "inventory", "i", nil, "read the inventory `SOURCE`, in place of those in the usual places; a script is not run")
	return cmd
}
