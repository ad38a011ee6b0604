package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/unsandboxed"
	"github.com/wasible/wasible/sdk/protocol"
)

func init() { registerPlugin(newAllowCommand) }

type allowCommand struct {
	app        *app
	file, core string
	revoke     bool
}

func newAllowCommand(a *app) *cobra.Command {
	c := &allowCommand{app: a}
	cmd := &cobra.Command{
		Use:   "allow [flags] NAME",
		Short: "Let an Ansible module run on targets as it is, outside the sandbox",
		Args:  cobra.ExactArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return c.run(args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&c.file, "file", "", "the module's `FILE`, if it is in no library folder or collection")
	flags.StringVar(&c.core, "ansible-core", "", "the `DIR` of the Python package ansible, if it is not found")
	flags.BoolVar(&c.revoke, "revoke", false, "take the permission away")
	flags.BoolP("yes", "y", false, "no effect: naming the module is the approval")
	return cmd
}

func (c *allowCommand) run(name string) error {
	project, err := os.Getwd()
	if err != nil {
		return err
	}
	locked, err := lock.Load(project)
	if err != nil {
		return err
	}
	if c.revoke {
		if locked.Unsandboxed[name] == nil {
			return fmt.Errorf("%s does not allow %s", lock.Name, name)
		}
		delete(locked.Unsandboxed, name)
		return locked.Save(project)
	}
	entry, err := c.locate(name, project)
	if err != nil {
		return err
	}
	module, err := unsandboxed.Read(name, entry, project)
	if err != nil {
		return fmt.Errorf("%s: %w", entry.File, err)
	}
	entry.Digest = module.Digest()
	if locked.Unsandboxed == nil {
		locked.Unsandboxed = map[string]*lock.Unsandboxed{}
	}
	locked.Unsandboxed[name] = entry
	if err := locked.Save(project); err != nil {
		return err
	}
	return c.app.println(fmt.Sprintf("%s (%s, %d files) now runs OUTSIDE the sandbox: it can do all that the task's user can.\nPinned in %s as %s",
		name, entry.File, module.Files(), lock.Name, entry.Digest))
}

func (c *allowCommand) locate(name, project string) (*lock.Unsandboxed, error) {
	packages := unsandboxed.SitePackages()
	collections := slices.Concat([]string{filepath.Join(project, "collections")}, c.app.config.List("COLLECTIONS_PATHS"), packages)
	library := catalog.FolderFor(protocol.KindModule)
	libraries := append([]string{filepath.Join(project, library)}, c.app.config.List(catalog.SettingFor(protocol.KindModule))...)
	for _, roles := range append([]string{filepath.Join(project, "roles")}, c.app.config.List("DEFAULT_ROLES_PATH")...) {
		libraries = append(libraries, filepath.Join(roles, "*", library))
	}
	entry := &lock.Unsandboxed{File: unsandboxed.Find(name, libraries, collections)}
	if c.file != "" {
		entry.File = config.AbsPath(c.file)
	}
	if entry.File == "" {
		return nil, fmt.Errorf("the module %s is in no library folder or collection: install its collection, or name its file with --file", name)
	}
	source, err := os.ReadFile(entry.File)
	if unsandboxed.NeedsCore(source) {
		entry.Core = unsandboxed.FindCore(slices.Concat(packages, collections))
		if c.core != "" {
			entry.Core = config.AbsPath(c.core)
		}
	}
	for _, path := range []*string{&entry.File, &entry.Core} {
		if relative, err := filepath.Rel(project, *path); err == nil && filepath.IsLocal(relative) {
			*path = relative
		}
	}
	return entry, err
}
