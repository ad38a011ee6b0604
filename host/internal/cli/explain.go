package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/engine"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/source"
	"github.com/wasible/wasible/sdk/value"
)

func init() { register("", newExplainCommand) }

type explainCommand struct {
	*app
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

// warningsOnly passes on the one kind of event that there is when nothing runs.
type warningsOnly struct{ *app }

func (w warningsOnly) Emit(e event.Event) {
	if warning, ok := e.(event.Warning); ok {
		w.warn(warning.Message)
	}
}

func (c *explainCommand) run(args []string) error {
	if c.host == "" {
		return usagef("--host is required")
	}
	if len(args) > 1 && c.playbookDir != "" {
		return usagef("--playbook-dir is for use without a playbook")
	}
	files, err := c.vault.loader(c.app)
	if err != nil {
		return err
	}
	options := engine.Options{AnsibleVersion: ansibleVersion(), Limit: c.inventory.limit}
	if options.ExtraVars, err = c.extraVars.load(c.app, files); err != nil {
		return err
	}
	e, err := engine.New(c.config, files, warningsOnly{c.app}, options)
	if err != nil {
		return err
	}
	defer e.Close()
	inspector := e.Inspect()
	inspector.AllowHarmlessLookups()
	sources := c.inventoryOptions(files, options.ExtraVars)
	sources.Render, sources.CachedFacts = e.RenderWith, e.CachedFacts
	sources.PatternMismatch = "ignore" // the answer says which plays leave the host out
	hosts, err := c.inventory.load(c.app, sources)
	if err != nil {
		return err
	}
	e.SetInventory(hosts)
	query := engine.VariableQuery{Expression: args[0], Host: c.host, ExtraVars: c.extraVars.parts}
	if len(args) > 1 {
		query.Plays, err = e.Load(args[1])
	} else { // as an ad-hoc command sees it
		query.Plays, err = e.LoadAdHoc(value.NewDict("hosts", "all"), config.AbsPath(cmp.Or(c.playbookDir, c.config.String("PLAYBOOK_DIR"), ".")))
	}
	if err != nil {
		return err
	}
	ctx, stop := c.interruptible()
	defer stop()
	reports, err := inspector.Variable(ctx, query)
	if err != nil {
		return err
	}
	text := c.describe(args[0], reports)
	if !c.showSecrets {
		text = c.secrets.Text(text)
	}
	if err := c.println(source.Printable(text)); err != nil || slices.ContainsFunc(reports, hasPath) {
		return err
	}
	return fmt.Errorf("No definition has '%s'.", args[0])
}

// hasPath is false if the variable exists, but never with the part that was asked for.
func hasPath(report *engine.VariableInPlay) bool {
	return slices.ContainsFunc(report.Definitions, func(d *engine.VariableDefinition) bool { return d.Written.Problem != engine.LacksPath })
}
