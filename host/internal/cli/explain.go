package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/explain"
	"github.com/wasible/wasible/host/internal/project"
	"github.com/wasible/wasible/host/internal/source"
	"github.com/wasible/wasible/host/internal/templating"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/sdk/value"
)

func init() { register("", newExplainCommand) }

type explainCommand struct {
	app               *app
	inventory         inventoryFlags
	vault             vaultFlags
	extraVars         extraVarsFlags
	host, playbookDir string
	showSecrets       bool
}

func newExplainCommand(a *app) *cobra.Command {
	c := &explainCommand{app: a}
	cmd := subcommand("explain [flags] VARIABLE --host HOST [PLAYBOOK]",
		"Show where a variable is defined, and which definition wins", cobra.RangeArgs(1, 2), c.run)
	flags := cmd.Flags()
	c.inventory.addTo(flags)
	c.vault.addTo(flags)
	c.extraVars.addTo(flags)
	flags.StringVar(&c.host, "host", "", "the `HOST` whose variable it is")
	flags.StringVar(&c.playbookDir, "playbook-dir", "", "without a playbook, also read group_vars and host_vars in `DIR`")
	flags.BoolVar(&c.showSecrets, "show-secrets", false, "show vaulted values and passwords")
	return cmd
}

func (c *explainCommand) run(args []string) error {
	if c.host == "" {
		return usagef("--host is required")
	}
	if len(args) > 1 && c.playbookDir != "" {
		return usagef("--playbook-dir is for use without a playbook")
	}
	options := project.Options{Access: templating.HarmlessLookups, Limit: c.inventory.limit, Sources: c.inventory.paths(c.app)}
	if options.PlaybookDirs = playbookDirs(args[1:]); len(args) == 1 {
		options.PlaybookDirs = c.app.givenPlaybookDir(c.playbookDir)
	}
	if err := c.app.loadVariables(&options, &c.vault, &c.extraVars); err != nil {
		return err
	}
	p, err := c.app.openProject(options, func(sources inventory.Options) (*inventory.Inventory, error) {
		sources.PatternMismatch = "ignore" // the answer says which plays leave the host out
		return c.inventory.load(c.app, sources)
	})
	if err != nil {
		return err
	}
	defer p.Close()
	var book project.Playbook
	if len(args) > 1 {
		book, err = p.Load(args[1])
	} else { // as an ad-hoc command sees it
		book, err = p.LoadAdHoc(value.NewDict("hosts", "all"), config.AbsPath(cmp.Or(c.playbookDir, c.app.config.String("PLAYBOOK_DIR"), ".")))
	}
	if err != nil {
		return err
	}
	ctx, stop := c.app.interruptible()
	defer stop()
	reports, err := p.Explain(ctx, explain.Query{Expression: args[0], Host: c.host, Plays: book.Plays, ExtraVars: c.extraVars.parts})
	if err != nil {
		return err
	}
	text := c.describe(args[0], reports)
	if !c.showSecrets {
		text = c.app.secrets.Text(text)
	}
	if err := c.app.println(source.Printable(text)); err != nil || slices.ContainsFunc(reports, hasPath) {
		return err
	}
	return fmt.Errorf("No definition has '%s'.", args[0])
}

// hasPath is false if the variable exists, but never with the part that was asked for.
func hasPath(report *explain.InPlay) bool {
	return slices.ContainsFunc(report.Definitions, func(d *explain.Definition) bool { return d.Written.Problem != explain.LacksPath })
}
