package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/sdk/value"
)

func init() { register("ansible-config", newConfigCommand) }

type configCommand struct {
	app                *app
	file, kind, format string
	onlyChanged        bool
}

func newConfigCommand(a *app) *cobra.Command {
	c := &configCommand{app: a}
	root := &cobra.Command{Use: "config COMMAND", Short: "Show the settings"}
	root.PersistentFlags().StringVarP(&c.file, "config", "c", "", "read `FILE` in place of the usual ansible.cfg")
	root.PersistentFlags().StringVarP(&c.kind, "type", "t", "base", "base, or all to add the settings of plugins")
	add := func(name, short string, run func() error) *cobra.Command {
		cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
			if err := c.load(); err != nil {
				return err
			}
			return run()
		}}
		root.AddCommand(cmd)
		return cmd
	}
	add("view", "Print the settings file", c.view)
	list := add("list", "List every setting with its default and its sources", c.list)
	dump := add("dump", "Show each setting's value and where it comes from", c.dump)
	dump.Flags().BoolVar(&c.onlyChanged, "only-changed", false, "leave out what has its default")
	alias(dump.Flags(), "only-changed", "changed-only")
	for _, cmd := range []*cobra.Command{list, dump} {
		cmd.Flags().StringVarP(&c.format, "format", "f", "", "json or yaml")
	}
	return root
}

func (c *configCommand) load() (err error) {
	if c.kind != "base" && c.kind != "all" {
		return usagef("--type %s is not supported; choose from base, all", c.kind)
	}
	if c.file != "" {
		if c.app.config, err = config.Read(config.AbsPath(c.file), os.LookupEnv); err != nil {
			return err
		}
	}
	c.app.noteConfigFile()
	return nil
}

func (c *configCommand) view() error {
	if c.app.config.File == "" {
		return diag.Optionsf("Invalid or no config file was supplied")
	}
	data, err := os.ReadFile(c.app.config.File)
	if err != nil {
		return err
	}
	return c.app.printExactly(string(data))
}

func (c *configCommand) list() error {
	described := &value.Dict{}
	for _, name := range c.app.config.Names(c.kind == "all") {
		described.Set(name, c.app.config.Describe(name))
	}
	return c.print(described, cmp.Or(c.format, "yaml"))
}

func (c *configCommand) dump() error {
	var lines []string
	entries := value.NewList()
	for _, name := range c.app.config.Names(c.kind == "all") {
		v, _ := c.app.config.Lookup(name)
		if c.app.config.IsSecret(name) && v != nil {
			v = "********"
		}
		if origin := c.app.config.Origin(name); !c.onlyChanged || c.app.config.Given(name) {
			lines = append(lines, fmt.Sprintf("%s(%s) = %s", name, origin, value.Str(v)))
			entries.Items = append(entries.Items, value.NewDict("name", name, "origin", origin, "value", v))
		}
	}
	if c.format == "" || c.format == "display" {
		return c.app.println(strings.Join(lines, "\n"))
	}
	return c.print(entries, c.format)
}

func (c *configCommand) print(data value.Value, format string) (err error) {
	var text string
	switch format {
	case "json":
		text, err = pyjson.Dumps(data, pyjson.Options{Indent: "    ", SortKeys: true})
	case "yaml":
		text, err = formatYAML(data)
	default:
		err = usagef("--format %s is not known; choose from json, yaml", format)
	}
	if err != nil {
		return err
	}
	return c.app.println(text)
}
