package cli

import (
	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/installer"
)

func init() { registerPlugin(pluginPackCommand) }

func pluginPackCommand(a *app) *cobra.Command {
	var manifestFile, out string
	cmd := &cobra.Command{
		Use: "pack IN.wasm --manifest FILE -o OUT.wasm", Short: "Put a manifest into a plugin that another toolchain built", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if manifestFile == "" || out == "" {
				return usagef("--manifest and --output are required")
			}
			if err := installer.Pack(cmd.Context(), args[0], manifestFile, out); err != nil {
				return err
			}
			return a.println("Packed " + out)
		},
	}
	cmd.Flags().StringVar(&manifestFile, "manifest", "", "the manifest, a YAML `FILE`")
	cmd.Flags().StringVarP(&out, "output", "o", "", "write the plugin to `FILE`")
	return cmd
}
