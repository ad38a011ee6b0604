package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/cosign"
	"github.com/wasible/wasible/host/internal/installer"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/native"
	"github.com/wasible/wasible/host/internal/pluginsource"
	"github.com/wasible/wasible/host/internal/python/approval"
)

func init() { registerPlugin(pluginAddCommand) }

func pluginAddCommand(a *app) *cobra.Command {
	var terms installer.Terms
	var keyFile string
	c := &addingPython{approving: approving{app: a}}
	cmd := &cobra.Command{
		Use:   "add [flags] FILE|URL|oci://REF|NAME|COLLECTION|ROLE|PACKAGE",
		Short: "Show what a plugin asks for, install it here, and pin it in " + lock.Name, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if cmd.Flags().Changed("key") {
				if terms.Key, err = readKey(keyFile, cosign.ParsePublicKey); err != nil {
					return err
				}
			}
			terms.Local, terms.Unconfined = givenFlag(cmd, "local"), givenFlag(cmd, "unconfined")
			c.name, c.request = args[0], approval.Request{Terms: terms, Own: givenFlag(cmd, "own"), Installed: givenFlag(cmd, "installed")}
			switch isPython := isPythonSource(c.name); {
			case isPython && (terms.Key != nil || terms.Unsigned):
				return usagef("only a WebAssembly plugin can be signed; Python is pinned by its digest")
			case c.kind != "" && !slices.Contains(lock.PythonKinds, c.kind):
				return usagef("there are no plugins of the type %q; choose from %s", c.kind, strings.Join(lock.PythonKinds, ", "))
			case isPython:
				return c.run(cmd.Context(), c.find)
			case c.request.Own != nil || c.request.Installed != nil || c.kind != "":
				return usagef("--own, --installed and --type are for Python, which %s is not", pluginsource.Public(c.name))
			}
			return withProject(func(project *installer.Project) error {
				return a.addPlugin(cmd.Context(), project, args[0], terms, c.yes)
			})
		},
	}
	flags := cmd.Flags()
	c.addTo(flags)
	flags.Bool("own", false, "mark a role's or a collection's Python as the project's own, so that editing it needs no new approval")
	flags.Bool("installed", false, "use the Python of an installed collection in place of the built-in of that name")
	flags.StringVarP(&c.kind, "type", "t", "", "take only a Python plugin of this `KIND`, such as lookup")
	flags.Bool("unconfined", false, "let its commands run on hosts that cannot confine them")
	flags.StringSliceVar(&terms.Allow, "allow", nil, "grant a `NEED` as asked, though it was withheld before")
	flags.StringSliceVar(&terms.Deny, "deny", nil, "withhold a `NEED`, such as shell or controller.exec")
	flags.StringArrayVar(&terms.Grant, "grant", nil, "grant other `SCOPES` than a need asks for, such as 'write: [/etc/motd]'")
	flags.StringVar(&keyFile, "key", "", "require a cosign signature by the public key in `FILE`, and pin that key")
	flags.BoolVar(&terms.Unsigned, "unsigned", false, "drop the pinned key, and require no signature")
	cmd.MarkFlagsMutuallyExclusive("key", "unsigned")
	return cmd
}

// givenFlag returns nil for a flag that was left out, so that the lock's value stands.
func givenFlag(cmd *cobra.Command, name string) *bool {
	if on, err := cmd.Flags().GetBool(name); err == nil && cmd.Flags().Changed(name) {
		return &on
	}
	return nil
}

func withProject(use func(*installer.Project) error) error {
	project, err := installer.Open(native.Has)
	if err != nil {
		return err
	}
	defer project.Close()
	return use(project)
}

func (a *app) addPlugin(ctx context.Context, project *installer.Project, source string, terms installer.Terms, yes bool) error {
	plan, err := project.Plan(ctx, source, terms)
	if err != nil {
		return err
	}
	if err := a.println(plan.String()); err != nil {
		return err
	}
	if err := a.confirm("Add it?", yes); err != nil {
		return err
	}
	if err := plan.Apply(ctx); err != nil {
		return err
	}
	return a.println(fmt.Sprintf("Installed %s as %s, and pinned it in %s.", plan.Manifest.Name, plan.Pinned.File, lock.Name))
}

// confirm fails unless the operator agrees, or has with --yes.
func (a *app) confirm(question string, yes bool) error {
	if yes {
		return nil
	}
	if !isTerminal(a.stdin) {
		return errors.New("nothing was installed: there is no terminal to ask on. Approve what is shown with --yes")
	}
	answer, err := a.ask(question+" [y/N] ", false)
	answer = strings.ToLower(strings.TrimSpace(answer))
	if err != nil || answer != "y" && answer != "yes" {
		return errors.New("nothing was installed")
	}
	return nil
}
