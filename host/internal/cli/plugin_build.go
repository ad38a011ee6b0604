package cli

import (
	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/scaffold"
)

func init() { registerPlugin(pluginBuildCommand) }

func pluginBuildCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "build DIR", Short: "Compile a plugin into DIR/NAME.wasm, with its manifest inside", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := scaffold.Build(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			advice, err := scaffold.Advice(args[0])
			if err != nil {
				return err
			}
			for _, text := range advice {
				a.warn(text)
			}
			return a.println("Built " + file)
		},
	}
}
