package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/installer"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/host/internal/unsandboxed"
)

func init() { registerPlugin(newAllowCommand) }

type allowCommand struct {
	app              *app
	file, core       string
	local, checkMode *bool
	revoke           bool
}

func newAllowCommand(a *app) *cobra.Command {
	c := &allowCommand{app: a}
	cmd := &cobra.Command{
		Use:   "allow [flags] NAME",
		Short: "Let an Ansible module run on targets as it is, outside the sandbox",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c.local, c.checkMode = givenFlag(cmd, "local"), givenFlag(cmd, "check-mode")
			return withProject(func(project *installer.Project) error { return c.run(project.Lock, args[0]) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&c.file, "file", "", "the module's `FILE`, if it is in no library folder or collection")
	flags.StringVar(&c.core, "ansible-core", "", "the `DIR` of the Python package ansible, if it is not found")
	flags.Bool("local", false, "let it run on this machine too")
	flags.Bool("check-mode", false, "run it in check mode though it does not use AnsibleModule: you vouch that it changes nothing then")
	flags.BoolVar(&c.revoke, "revoke", false, "take the permission away")
	flags.BoolP("yes", "y", false, "no effect: naming the module is the approval")
	return cmd
}

func (a *app) moduleSearch() (unsandboxed.Search, error) {
	here, err := os.Getwd()
	return unsandboxed.Search{Project: here, Setting: a.config.List}, err
}

func (c *allowCommand) run(locked *lock.File, name string) error {
	if c.revoke {
		if locked.Unsandboxed[name] == nil {
			return fmt.Errorf("%s does not allow %s", lock.Name, name)
		}
		delete(locked.Unsandboxed, name)
		return locked.Save(".")
	}
	search, err := c.app.moduleSearch()
	if err != nil {
		return err
	}
	for _, path := range []*string{&c.file, &c.core} {
		if *path != "" {
			*path = config.AbsPath(*path)
		}
	}
	module, entry, err := search.Pin(name, c.file, c.core, locked.Unsandboxed)
	if err != nil {
		return err
	}
	if c.local != nil {
		entry.Local = *c.local
	}
	if c.checkMode != nil {
		entry.CheckMode = *c.checkMode
	}
	old := locked.Unsandboxed[module.Name]
	locked.Allow(module.Name, entry)
	if err := locked.Save("."); err != nil {
		return err
	}
	return c.app.println(needs.PrintableLines(allowedLines(module, entry, old)))
}

func allowedLines(module *unsandboxed.Module, entry, old *lock.Unsandboxed) []string {
	lines := []string{module.Name + " now runs OUTSIDE the sandbox: it can do all that the task's user can.", "  file:   " + module.File}
	if module.Core != "" {
		lines = append(lines, "  with:   "+strings.TrimSpace("ansible-core "+module.CoreVersion())+" in "+module.Core+" (--ansible-core picks another)")
	}
	files := fmt.Sprintf("%d files", module.Files())
	if module.Files() == 1 {
		files = "1 file"
	}
	lines = append(lines, fmt.Sprintf("  digest: %s, of %s, pinned in %s", entry.Digest, files, lock.Name))
	if old != nil {
		changes := module.Changes(old)
		if len(changes) == 0 {
			lines = append(lines, "Its files are the same as when it was allowed.")
		}
		for _, change := range changes {
			lines = append(lines, "Since it was allowed: "+change+".")
		}
	}
	if action := module.ActionPlugin(); action != "" {
		lines = append(lines, "[!] Ansible runs it through the action plugin "+action+". wasible does not, so what that does is left undone.")
	}
	if entry.CheckMode {
		lines = append(lines, "It runs in check mode too, on your word that it changes nothing then (--check-mode).")
	}
	if entry.Local {
		return append(lines, "It runs on managed hosts, and on this machine too (--local).")
	}
	return append(lines, "It runs on managed hosts. For tasks that run on this machine, add --local.")
}
