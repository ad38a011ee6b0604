package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/scaffold"
)

func init() { registerPlugin(pluginNewCommand) }

func pluginNewCommand(a *app) *cobra.Command {
	var lang, kind string
	known := append(scaffold.Languages(), scaffold.Python)
	languages := strings.Join(known, ", ")
	cmd := subcommand("new --lang LANGUAGE [--kind KIND] DIR", "Start a working plugin, named after DIR", cobra.ExactArgs(1), func(args []string) error {
		lang = strings.ToLower(lang)
		if !slices.Contains(known, lang) {
			return usagef("--lang must be one of %s, not %q", languages, lang)
		}
		names, err := scaffold.New(args[0], lang, kind)
		if err != nil {
			return err
		}
		next := fmt.Sprintf(`Build it with "wasible plugin build %s", then run "wasible plugin test %[1]s".`, args[0])
		if lang == scaffold.Python {
			next = `Run "wasible plugin test ` + args[0] + `". To use it, put its file in the folder of the same name beside your playbooks, and run "wasible init".`
		}
		return a.println(fmt.Sprintf("Made the %s %s in %s.\n%s", kind, names.Entry, args[0], next))
	})
	cmd.Flags().StringVar(&lang, "lang", "", "the language: "+languages)
	cmd.Flags().StringVar(&kind, "kind", "module", "module, filter or lookup")
	return cmd
}
