package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/cosign"
	"github.com/wasible/wasible/host/internal/pluginsource"
)

func init() { registerPlugin(pluginPushCommand) }

const keyPasswordVariable = "COSIGN_PASSWORD"

func pluginPushCommand(a *app) *cobra.Command {
	var upload pluginsource.Upload
	var keyFile string
	cmd := &cobra.Command{
		Use: "push [flags] FILE oci://REF", Short: "Upload a plugin to an OCI registry", Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			wasm, m, err := catalog.ReadPlugin(args[0])
			if err != nil {
				return err
			}
			upload.Name, upload.Wasm = m.Name, wasm
			signed := ""
			if cmd.Flags().Changed("key") {
				upload.Key, err = readKey(keyFile, func(text []byte) (*cosign.PrivateKey, error) { return cosign.ParsePrivateKey(text, a.keyPassword) })
				if err != nil {
					return err
				}
				signed = ", signed by the key " + upload.Key.Public.String()
			}
			exact, err := pluginsource.Push(cmd.Context(), args[1], upload)
			if err != nil {
				return fmt.Errorf("cannot push to %s: %w", pluginsource.Public(args[1]), err)
			}
			return a.println(fmt.Sprintf("Pushed %s to %s%s\nThis very upload is %s", m.Name, args[1], signed, exact))
		},
	}
	cmd.Flags().StringVar(&keyFile, "key", "", "sign with the private key in `FILE`, whose password is asked for or is in $"+keyPasswordVariable)
	cmd.Flags().BoolVar(&upload.Force, "force", false, "overwrite a version that exists with other content")
	return cmd
}

func readKey[K any](file string, parse func([]byte) (*K, error)) (key *K, err error) {
	text, err := os.ReadFile(file)
	if err == nil {
		key, err = parse(text)
	}
	if err != nil {
		return nil, fmt.Errorf("the key %q: %w", file, err)
	}
	return key, nil
}

func (a *app) keyPassword() (string, error) {
	if password, isSet := os.LookupEnv(keyPasswordVariable); isSet {
		return password, nil
	}
	if !isTerminal(a.stdin) {
		return "", errors.New("there is no terminal to ask for its password on; set " + keyPasswordVariable)
	}
	return a.ask("Password of the key: ", true)
}
