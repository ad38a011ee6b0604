package cli

import "github.com/spf13/cobra"

var pluginCommands []func(*app) *cobra.Command

// registerPlugin adds a subcommand of "wasible plugin". Each has a file, whose init calls it.
func registerPlugin(build func(*app) *cobra.Command) { pluginCommands = append(pluginCommands, build) }

func init() { register("", pluginCommand) }

func pluginCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "plugin", Short: "Write, build, test and install plugins, in WebAssembly or Python"}
	for _, build := range pluginCommands {
		cmd.AddCommand(build(a))
	}
	return cmd
}
