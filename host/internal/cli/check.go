package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/check"
	"github.com/wasible/wasible/host/internal/project"
	"github.com/wasible/wasible/host/internal/python"
	"github.com/wasible/wasible/host/internal/templating"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/inventory"
)

func init() { register("", newCheckCommand) }

type checkCommand struct {
	app       *app
	vault     vaultFlags
	extraVars extraVarsFlags
	json      bool
}

func newCheckCommand(a *app) *cobra.Command {
	c := &checkCommand{app: a}
	cmd := &cobra.Command{
		Use:   "check [flags] PLAYBOOK...",
		Short: "List what a project uses that wasible lacks, without running anything",
		Args:  cobra.MinimumNArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return c.run(args) },
	}
	c.vault.addTo(cmd.Flags())
	c.extraVars.addTo(cmd.Flags())
	cmd.Flags().BoolVar(&c.json, "json", false, "print the findings as JSON")
	return cmd
}

func (c *checkCommand) run(paths []string) error {
	options := project.Options{Access: templating.NoLookups}
	if err := c.app.loadVariables(&options, &c.vault, &c.extraVars); err != nil {
		return err
	}
	p, err := c.app.openProject(options, noInventory)
	if err != nil {
		return err
	}
	defer p.Close()
	parts, unnamed := p.CheckParts(), c.app.newSurvey(p, options)
	parts.Unnamed = func() []*python.Plugin {
		unnamed.Unnamed(nil)
		for _, gap := range unnamed.Gaps {
			c.app.warn(gap)
		}
		return unnamed.Plugins
	}
	found := check.Playbooks(parts, paths)
	if found.Generation = c.app.generation.String(); c.json {
		text, _ := json.MarshalIndent(found, "", "  ") // text and numbers always have a form
		err = c.app.println(string(text))
	} else {
		err = c.app.println(describeFindings(found))
	}
	if err == nil && !found.OK {
		err = exitStatus(diag.ExitError)
	}
	return err
}

// noInventory reads no source, since one could be a script.
func noInventory(inventory.Options) (*inventory.Inventory, error) {
	return inventory.Load(nil, inventory.Options{NoUnparsedWarning: true})
}

func describeFindings(found check.Report) string {
	var out strings.Builder
	counts := map[string]int{}
	here, _ := os.Getwd() // without it, paths stay absolute
	for _, level := range []string{check.Note, check.Warning, check.Error} {
		for _, f := range found.Findings {
			if f.Level != level {
				continue
			}
			counts[level]++
			if relative, err := filepath.Rel(here, f.File); err == nil && filepath.IsLocal(relative) {
				f.File = relative
			}
			fmt.Fprintf(&out, "%s:%d: %s: %s\n", f.File, max(f.Line, 1), f.Level, f.Message)
			if f.Advice != "" {
				fmt.Fprintf(&out, "    %s\n", f.Advice)
			}
		}
	}
	fmt.Fprintf(&out, "wasible behaves as %s.\n", found.Generation)
	fmt.Fprintf(&out, "Checked %d tasks: %d will fail, %d only if reached, %d notes.",
		found.Tasks, counts[check.Error], counts[check.Warning], counts[check.Note])
	return out.String()
}
