package cli

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/project"
	"github.com/wasible/wasible/internal/diag"
)

func init() { register("ansible-inventory", newInventoryCommand) }

type inventoryCommand struct {
	app       *app
	inventory inventoryFlags
	vault     vaultFlags
	extraVars extraVarsFlags

	list, graph, yaml, toml, showVars, export bool
	host, output, playbookDir                 string
}

func newInventoryCommand(a *app) *cobra.Command {
	c := &inventoryCommand{app: a}
	cmd := &cobra.Command{
		Use:   "inventory [flags] [GROUP]",
		Short: "Show the inventory",
		Args:  cobra.MaximumNArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return c.run(append(args, "all")[0]) },
	}
	flags := cmd.Flags()
	c.inventory.addTo(flags)
	c.vault.addTo(flags)
	c.extraVars.addTo(flags)
	flags.BoolVar(&c.list, "list", false, "show all groups and hosts, as an inventory script does")
	flags.StringVar(&c.host, "host", "", "show the variables of one `HOST`")
	flags.BoolVar(&c.graph, "graph", false, "draw GROUP, or all, as a tree")
	flags.BoolVarP(&c.yaml, "yaml", "y", false, "write YAML in place of JSON")
	flags.BoolVar(&c.toml, "toml", false, "write TOML in place of JSON")
	flags.BoolVar(&c.showVars, "vars", false, "add variables to --graph")
	flags.BoolVar(&c.export, "export", false, "keep each group's variables with the group")
	flags.StringVar(&c.output, "output", "", "write to `FILE`")
	flags.StringVar(&c.playbookDir, "playbook-dir", "", "read group_vars and host_vars in `DIR` too")
	return cmd
}

func (c *inventoryCommand) run(group string) error {
	switch hasHost := c.host != ""; {
	case !c.list && !c.graph && !hasHost:
		return diag.Optionsf("No action selected, at least one of --host, --graph or --list needs to be specified.")
	case c.list && c.graph || hasHost && (c.list || c.graph):
		return diag.Optionsf("Conflicting options used, only one of --host, --graph or --list can be used at the same time.")
	}
	view, plugins, err := c.open()
	if err != nil {
		return err
	}
	defer plugins.Close() // vars plugins run while the view is rendered
	if view.Inventory, err = c.inventory.load(c.app, plugins.ForInventory(c.app.inventoryOptions(view.files, view.extraVars))); err != nil {
		return err
	}
	text, err := c.render(view, group)
	switch {
	case err != nil:
		return err
	case c.output != "":
		return os.WriteFile(c.output, []byte(text), 0o666)
	}
	return c.app.println(text)
}

// open returns a view that has no inventory yet, and the plugins to load one with.
func (c *inventoryCommand) open() (*inventoryView, *project.Plugins, error) {
	options := project.Options{Sources: c.inventory.paths(c.app), PlaybookDirs: c.app.givenPlaybookDir(c.playbookDir)}
	if err := c.app.loadVariables(&options, &c.vault, &c.extraVars); err != nil {
		return nil, nil, err
	}
	plugins, err := c.app.openPlugins(options)
	return &inventoryView{
		export: c.export || c.app.config.Bool("INVENTORY_EXPORT"), merge: c.app.mergesHashes(),
		files: options.Files, extraVars: options.ExtraVars, playbookDirs: options.PlaybookDirs,
	}, plugins, err
}

func (c *inventoryCommand) render(view *inventoryView, group string) (string, error) {
	format, listing := formatJSON, view.scriptListing
	if c.yaml {
		format, listing = formatYAML, view.nestedListing
	} else if c.toml {
		format, listing = formatTOML, view.flatListing
	}
	if c.graph {
		if _, ok := view.Group(group); !ok {
			return "", diag.Optionsf("Pattern must be valid group name when using --graph")
		}
		return view.graph(group, c.showVars), view.err
	}
	hosts, err := view.Select(cmp.Or(c.host, "all"))
	switch {
	case err != nil:
		return "", err
	case c.list:
		text, err := format(listing(hosts))
		return text, cmp.Or(view.err, err)
	case len(hosts) != 1:
		return "", diag.Optionsf("You must pass a single valid host to --host parameter")
	}
	text, err := format(view.hostVars(hosts[0]))
	return text, cmp.Or(view.err, err)
}
