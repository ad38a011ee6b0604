package cli

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/config"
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
	view, err := c.load()
	if err != nil {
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

func (c *inventoryCommand) load() (*inventoryView, error) {
	view := &inventoryView{export: c.export || c.app.config.Bool("INVENTORY_EXPORT"), merge: c.app.mergesHashes()}
	var err error
	if view.files, err = c.vault.loader(c.app); err != nil {
		return nil, err
	}
	if view.extraVars, err = c.extraVars.load(c.app, view.files); err != nil {
		return nil, err
	}
	if dir := cmp.Or(c.playbookDir, c.app.config.String("PLAYBOOK_DIR")); dir != "" {
		view.playbookDirs = []string{config.AbsPath(dir)}
	}
	plugins, err := c.app.openPlugins(project.Options{Files: view.files}) // for the constructed source
	if err != nil {
		return nil, err
	}
	defer plugins.Close()
	view.Inventory, err = c.inventory.load(c.app, plugins.ForInventory(c.app.inventoryOptions(view.files, view.extraVars)))
	return view, err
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
