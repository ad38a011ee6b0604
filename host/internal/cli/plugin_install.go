package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/installer"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/host/internal/project"
	"github.com/wasible/wasible/host/internal/python/approval"
	"github.com/wasible/wasible/host/internal/python/wheels"
	"github.com/wasible/wasible/internal/diag"
)

func init() { registerPlugin(pluginInstallCommand) }

const noPlugins = "There is no WebAssembly plugin, nor any in Python, in a " + lock.Name + " here."

func pluginInstallCommand(a *app) *cobra.Command {
	var indexURL string
	cmd := &cobra.Command{
		Use: "install", Short: "Restore every plugin and Python package that " + lock.Name + " names", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withProject(func(project *installer.Project) error {
				failure := a.eachPlugin(project, func(name string) (string, error) {
					restored, err := project.Restore(cmd.Context(), name)
					if restored {
						return "restored " + project.Lock.Plugins[name].File, err
					}
					return "ok", err
				})
				return cmp.Or(a.eachPackage(project.Lock, func(name string, problem error) (string, error) {
					return restorePackage(cmd.Context(), indexURL, name, project.Lock.Packages[name], problem)
				}), failure)
			})
		},
	}
	addIndexFlag(cmd.Flags(), &indexURL)
	return cmd
}

func restorePackage(ctx context.Context, indexURL, name string, pinned *lock.Package, problem error) (string, error) {
	if pinned.Distribution == "" || pinned.Version == "" {
		return "", fmt.Errorf("%w. %s", problem, approval.HowToRestore(name, pinned))
	}
	index, err := wheels.Open(indexURL)
	if err != nil {
		return "", err
	}
	return "restored from " + pinned.Distribution + " " + pinned.Version, index.Restore(ctx, name, pinned)
}

// eachPlugin reports on every pinned plugin, and fails at the end if any did.
func (a *app) eachPlugin(project *installer.Project, do func(name string) (string, error)) (failure error) {
	if len(project.Lock.Plugins)+len(project.Lock.Python)+len(project.Lock.Packages) == 0 {
		return a.println(noPlugins)
	}
	for _, name := range project.Names() {
		if project.Lock.Plugins[name].File == "" {
			fmt.Fprintf(a.stdout, "%s: skipped, as %s names no file for it\n", name, lock.Name)
		} else {
			outcome, err := do(name)
			failure = cmp.Or(a.tell(name, outcome, err), failure)
		}
	}
	return failure
}

// eachPackage is eachPlugin for Python's packages. mend is called for those that are not as pinned.
func (a *app) eachPackage(locked *lock.File, mend func(name string, problem error) (string, error)) (failure error) {
	if len(locked.Packages) == 0 && len(locked.Python) > 0 {
		return a.println("The Python plugins are the project's own, and import no package that is pinned.")
	} else if len(locked.Packages) == 0 {
		return nil
	}
	s, err := a.openSurvey(project.Options{})
	if err != nil {
		return err
	}
	defer s.Close()
	for _, name := range slices.Sorted(maps.Keys(locked.Packages)) {
		outcome, err := "ok", s.installed().Verify(name, locked.Packages[name])
		if err != nil {
			outcome, err = mend(name, err)
		}
		failure = cmp.Or(a.tell(name, outcome, err), failure)
	}
	return failure
}

func (a *app) tell(name, outcome string, err error) error {
	if err != nil {
		a.complain(needs.PrintableLines(strings.Split(fmt.Sprintf("ERROR! %s: %v", name, err), "\n")))
		return exitStatus(diag.ExitError)
	}
	return a.printLines([]string{name + ": " + outcome})
}
