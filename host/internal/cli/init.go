package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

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
			err := c.run(cmd.Context(), func(_ context.Context, s *surveyed) (approval.Request, error) {
				s.found.Project(playbooks, inventories)
				s.notes = gapLines(s.found.Gaps, a.verbosity > 0)
				if len(playbooks) == 0 {
					unused, gone := s.found.Locked(c.held.Lock)
					s.notes = slices.Concat(s.notes, keptLine("no playbook here names them", unused), keptLine("they are not installed", gone))
				}
				if names := c.held.UnsandboxedNames(); len(names) > 0 {
					s.notes = append(s.notes, `Still outside the sandbox (to move one in: "wasible plugin allow --revoke NAME", and then this again): `+strings.Join(names, ", "))
				}
				return approval.Request{Terms: installer.Terms{Local: givenFlag(cmd, "local")}, IsProject: true}, nil
			})
			if err != nil {
				return err
			}
			return a.pinGeneration()
		},
	}
	flags := cmd.Flags()
	c.addTo(flags)
	c.vault.addTo(flags)
	c.extraVars.addTo(flags)
	flags.StringArrayVarP(&inventories, "inventory", "i", nil, "read the inventory `SOURCE`, in place of those in the usual places; a script is not run")
	return cmd
}

func gapLines(gaps []string, all bool) (lines []string) {
	const most = 12
	for i, gap := range gaps {
		if i == 0 {
			lines = append(lines, "Not found or not read, so there may be more to approve:")
		} else if i == most && !all {
			return append(lines, fmt.Sprintf("  and %d more, which -v shows", len(gaps)-most))
		}
		lines = append(lines, fmt.Sprintf("  %.300s", gap))
	}
	return lines
}

func keptLine(why string, names []string) []string {
	if len(names) == 0 {
		return nil
	}
	return []string{fmt.Sprintf(`Kept, though %s ("wasible plugin remove" drops one): %s`, why, strings.Join(names, ", "))}
}
