package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/pluginsource"
)

func init() { registerPlugin(pluginPushCommand) }

func pluginPushCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "push FILE oci://REF", Short: "Upload a plugin to an OCI registry", Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			wasm, m, err := catalog.ReadPlugin(args[0])
			if err != nil {
				return err
			}
			exact, err := pluginsource.Push(cmd.Context(), args[1], m.Name, wasm)
			if err != nil {
				return fmt.Errorf("cannot push to %s: %w", pluginsource.Public(args[1]), err)
			}
			return a.println(fmt.Sprintf("Pushed %s to %s\nThis very upload is %s", m.Name, args[1], exact))
		},
	}
}
