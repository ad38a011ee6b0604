package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/plugintest"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

// This file is not plugin_test.go, since Go keeps that name for tests.
func init() { registerPlugin(newPluginTestCommand) }

type pluginTestCommand struct {
	app *app
	runFlags
	record         bool
	host           string
	passed, failed int
}

func newPluginTestCommand(a *app) *cobra.Command {
	c := &pluginTestCommand{app: a}
	cmd := subcommand("test [flags] DIR", "Run a plugin's cases against recorded host calls", cobra.ExactArgs(1),
		func(args []string) error { return c.run(args[0]) })
	flags := cmd.Flags()
	c.flags = flags
	flags.BoolVar(&c.record, "record", false, "run the cases on a real host, and keep its answers")
	flags.StringVar(&c.host, "host", "", "record on the inventory's host `NAME` (default: its only host, or this machine)")
	flags.StringArrayVarP(&c.inventory.sources, "inventory", "i", nil, "record on a host of the inventory `SOURCE`")
	flags.BoolVarP(&c.options.Login.Become, "become", "b", false, "record as root")
	c.vault.addTo(flags)
	c.extraVars.addTo(flags)
	return cmd
}

func (c *pluginTestCommand) run(dir string) error {
	options := plugintest.Options{Report: c.report, CollectionsPath: c.app.config.List("COLLECTIONS_PATHS"), AnsibleVersion: c.app.generation.Version}
	if c.app.verbosity >= 3 {
		options.Log = func(_, plugin, text string) { c.printf("%s: %s\n", plugin, text) }
	}
	if !c.record && (c.host != "" || len(c.inventory.sources) > 0 || c.options.Login.Become) {
		return usagef("--host, --inventory and --become go with --record")
	}
	if c.record {
		r, host, err := c.recordingHost()
		if err != nil {
			return err
		}
		defer r.close()
		c.printf("recording on %s\n", host)
		options.Record = func(ctx context.Context, dir string, vars *value.Dict) (catalog.Task, func(), error) {
			return r.Tasks.Borrow(ctx, host, config.AbsPath(dir), vars)
		}
	}
	ctx, stop := c.app.interruptible()
	defer stop()
	if err := plugintest.Run(ctx, dir, options); err != nil {
		return err
	}
	c.printf("%d passed, %d failed\n", c.passed, c.failed)
	if c.failed > 0 {
		return exitStatus(diag.ExitError)
	}
	return nil
}

// recordingHost never takes a host from the default inventory unasked, since the cases really run there.
func (c *pluginTestCommand) recordingHost() (*run, string, error) {
	pattern := c.host
	if pattern == "" {
		pattern = "all"
		if len(c.inventory.sources) == 0 {
			c.inventory.sources, c.options.Login.Connection = []string{"localhost,"}, "local"
		}
	}
	r, err := c.start(c.app, c.app.playbookFormat())
	if err != nil {
		return nil, "", err
	}
	hosts, err := r.Hosts.Inventory.Select(pattern)
	if err == nil && len(hosts) != 1 {
		err = fmt.Errorf("%q matches %d hosts; name one with --host", pattern, len(hosts))
	}
	if err != nil {
		r.close()
		return nil, "", err
	}
	return r, hosts[0], nil
}

func (c *pluginTestCommand) report(file, name string, failure error) {
	if failure == nil {
		c.passed++
		c.printf("ok    %s: %s\n", file, name)
		return
	}
	c.failed++
	c.printf("FAIL  %s: %s\n      %s\n", file, name, strings.ReplaceAll(failure.Error(), "\n", "\n      "))
}

func (c *pluginTestCommand) printf(format string, args ...any) {
	fmt.Fprint(c.app.stdout, c.app.printable(fmt.Sprintf(format, args...)))
}
