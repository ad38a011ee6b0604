package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/galaxy"
	"github.com/wasible/wasible/host/internal/httpclient"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

func init() { register("ansible-galaxy", newGalaxyCommand) }

type galaxyCommand struct {
	app                      *app
	installer                galaxy.Installer
	server, token            string
	timeout                  int
	paths                    []string
	requirements             string
	initPath, collectionForm string
}

func newGalaxyCommand(a *app) *cobra.Command {
	c := &galaxyCommand{app: a}
	root := &cobra.Command{Use: "galaxy COMMAND", Short: "Install roles and collections"}
	flags := root.PersistentFlags()
	flags.StringVarP(&c.server, "server", "s", "", "the Galaxy server's `URL`, or its name in the settings")
	flags.StringVar(&c.token, "token", "", "the `KEY` for the server")
	alias(flags, "token", "api-key")
	flags.BoolVarP(&c.installer.IgnoreCerts, "ignore-certs", "c", false, "do not verify TLS certificates")
	flags.IntVar(&c.timeout, "timeout", 0, "how many `SECONDS` a server may stay silent")

	role := &cobra.Command{Use: "role COMMAND", Short: "Manage roles"}
	role.AddCommand(c.roleCommands(false)...)
	collection := &cobra.Command{Use: "collection COMMAND", Short: "Manage collections"}
	collection.AddCommand(c.collectionCommands()...)
	root.AddCommand(append(c.roleCommands(true), role, collection)...)
	return root
}

// roleCommands also stand directly under galaxy, where install takes a file's collections too.
func (c *galaxyCommand) roleCommands(withCollections bool) []*cobra.Command {
	install := subcommand("install [ROLE...]", "Install roles", nil, func(args []string) error { return c.install(args, true, withCollections) })
	c.addInstallFlags(install, "role-file")
	install.Flags().BoolVarP(&c.installer.KeepGit, "keep-scm-meta", "g", false, "keep each role's .git folder")
	list := subcommand("list [ROLE]", "List installed roles", cobra.MaximumNArgs(1), c.listRoles)
	remove := subcommand("remove ROLE...", "Delete installed roles", cobra.MinimumNArgs(1), c.removeRoles)
	for _, cmd := range []*cobra.Command{install, list, remove} {
		cmd.Flags().StringArrayVarP(&c.paths, "roles-path", "p", nil, "the `DIR` of the roles")
	}
	create := subcommand("init ROLE", "Write the skeleton of a role", cobra.ExactArgs(1), c.initRole)
	create.Flags().StringVar(&c.initPath, "init-path", ".", "the `DIR` in which to put it")
	create.Flags().BoolVarP(&c.installer.Force, "force", "f", false, "write over a role that exists")
	create.Flags().Bool("offline", false, "ask no server, which init never does")
	return []*cobra.Command{install, list, remove, create}
}

func (c *galaxyCommand) collectionCommands() []*cobra.Command {
	install := subcommand("install [COLLECTION...]", "Install collections", nil, func(args []string) error { return c.install(args, false, true) })
	c.addInstallFlags(install, "requirements-file")
	flags := install.Flags()
	flags.BoolVarP(&c.installer.Upgrade, "upgrade", "U", false, "take newer versions of what is installed")
	flags.BoolVar(&c.installer.Pre, "pre", false, "take pre-releases too")
	flags.BoolVar(&c.installer.Offline, "offline", false, "ask no Galaxy server")
	flags.Bool("no-cache", false, "use no cached answers, as is always so")
	alias(flags, "no-cache", "clear-response-cache")
	flags.Bool("disable-gpg-verify", false, "check no signatures, as is always so")
	list := subcommand("list [COLLECTION]", "List installed collections", cobra.MaximumNArgs(1), c.listCollections)
	list.Flags().StringVar(&c.collectionForm, "format", "human", "human, json or yaml")
	for _, cmd := range []*cobra.Command{install, list} {
		cmd.Flags().StringArrayVarP(&c.paths, "collections-path", "p", nil, "the `DIR` of the collections")
	}
	return []*cobra.Command{install, list}
}

func (c *galaxyCommand) addInstallFlags(cmd *cobra.Command, fileFlag string) {
	flags := cmd.Flags()
	flags.StringVarP(&c.requirements, fileFlag, "r", "", "install what a requirements `FILE` lists")
	flags.BoolVarP(&c.installer.Force, "force", "f", false, "replace what is installed")
	flags.BoolVar(&c.installer.ForceDeps, "force-with-deps", false, "replace its dependencies too")
	flags.BoolVarP(&c.installer.NoDeps, "no-deps", "n", false, "leave dependencies out")
	flags.BoolVarP(&c.installer.IgnoreErrors, "ignore-errors", "i", false, "go on after one fails")
}

// searchPath is the folders from -p and then those of a setting, each once.
func (c *galaxyCommand) searchPath(setting string) (dirs []string) {
	for _, given := range slices.Concat(c.paths, c.app.config.List(setting)) {
		for _, dir := range filepath.SplitList(given) {
			dir = config.AbsPath(dir)
			if !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

func (c *galaxyCommand) install(args []string, roles, collections bool) error {
	wanted, err := c.wanted(args, roles)
	if err != nil {
		return err
	}
	if len(wanted.Collections) > 0 && roles && (!collections || len(c.paths) > 0) {
		c.app.warn(c.requirements + " contains collections which will be ignored; install them with `galaxy collection install -r`")
		wanted.Collections = nil
	}
	if !roles {
		wanted.Roles = nil
	}
	if len(wanted.Roles)+len(wanted.Collections) == 0 {
		return c.app.println("Skipping install, no requirements found")
	}
	if err := c.configureInstaller(); err != nil {
		return err
	}
	ctx, stop := c.app.interruptible()
	defer stop()
	rolePath, collectionPath := c.searchPath("DEFAULT_ROLES_PATH"), c.searchPath("COLLECTIONS_PATHS")
	if len(rolePath) == 0 || len(collectionPath) == 0 {
		return diag.Optionsf("roles_path and collections_path must each name a folder")
	}
	if len(wanted.Roles) > 0 {
		c.installer.Say("Starting galaxy role install process")
		err = c.installer.InstallRoles(ctx, wanted.Roles, rolePath[0])
	}
	if len(wanted.Collections) > 0 && err == nil {
		c.installer.Say("Starting galaxy collection install process")
		err = c.installer.InstallCollections(ctx, wanted.Collections, collectionPath)
	}
	return err
}

func (c *galaxyCommand) wanted(args []string, areRoles bool) (wanted galaxy.Requirements, err error) {
	switch {
	case (c.requirements == "") == (len(args) == 0):
		return wanted, diag.Optionsf("give either the names to install or a requirements file with -r")
	case c.requirements != "":
		return galaxy.ReadRequirements(config.AbsPath(c.requirements))
	}
	for _, arg := range args {
		if err := wanted.Add(arg, areRoles); err != nil {
			return wanted, err
		}
	}
	return wanted, nil
}

func (c *galaxyCommand) configureInstaller() error {
	in := &c.installer
	in.Say, in.Warn = func(message string) { fmt.Fprintln(c.app.stdout, message) }, c.app.warn
	ignoreAll := in.IgnoreCerts // the flag beats a server's validate_certs, which beats the general setting
	in.IgnoreCerts = ignoreAll || c.app.config.Bool("GALAXY_IGNORE_CERTS")
	in.Client = c.httpClient(in.IgnoreCerts)
	for _, name := range c.app.config.List("GALAXY_SERVER_LIST") {
		option := func(key string) string { return c.app.config.Option("galaxy_server."+name, key) }
		server := &galaxy.Server{Name: name, URL: option("url"), Token: option("token"), Username: option("username"), Password: option("password")}
		if validate, given := value.AsBool(option("validate_certs")); given && !ignoreAll {
			server.Client = c.httpClient(!validate)
		}
		switch {
		case c.server != "" && c.server != name:
		case server.URL == "":
			return diag.Optionsf("the Galaxy server %s has no url", name)
		case option("auth_url") != "":
			return diag.Optionsf("the Galaxy server %s has an auth_url, which is not supported", name)
		default:
			in.Servers = append(in.Servers, server)
		}
	}
	if len(in.Servers) == 0 {
		in.Servers = []*galaxy.Server{{URL: cmp.Or(c.server, c.app.config.String("GALAXY_SERVER")), Token: c.token}}
	}
	return nil
}

func (c *galaxyCommand) httpClient(insecure bool) *http.Client {
	timeout := time.Duration(cmp.Or(c.timeout, c.app.config.Int("GALAXY_SERVER_TIMEOUT"))) * time.Second
	return httpclient.New(httpclient.Options{Timeout: timeout, Insecure: insecure})
}

func (c *galaxyCommand) initRole(args []string) error {
	if err := galaxy.InitRole(filepath.Join(c.initPath, args[0]), c.installer.Force); err != nil {
		return err
	}
	return c.app.println("- Role " + args[0] + " was created successfully")
}

func (c *galaxyCommand) removeRoles(names []string) (err error) {
	for _, name := range names {
		removed := false
		for _, dir := range c.searchPath("DEFAULT_ROLES_PATH") {
			if removed, err = galaxy.RemoveRole(dir, name); err != nil {
				return err
			} else if removed {
				fmt.Fprintf(c.app.stdout, "- successfully removed %s\n", name)
				break
			}
		}
		if !removed {
			fmt.Fprintf(c.app.stdout, "- %s is not installed, skipping.\n", name)
		}
	}
	return nil
}
