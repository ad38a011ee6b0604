package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/galaxy"
	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/sdk/value"
)

// existingPath is searchPath without the folders that are not there, followed by more.
func (c *galaxyCommand) existingPath(setting string, more ...string) ([]string, error) {
	dirs := slices.DeleteFunc(c.searchPath(setting), func(dir string) bool {
		_, err := os.Stat(dir)
		if err != nil && (c.app.config.Given(setting) || !slices.Contains(c.app.config.List(setting), dir)) {
			c.app.warn("- the configured path " + dir + " does not exist.")
		}
		return err != nil
	})
	if dirs = append(dirs, more...); len(dirs) == 0 {
		return nil, diag.Optionsf("- None of the provided paths were usable. Please specify a valid path with -p")
	}
	return dirs, nil
}

// named narrows a list to the name in args, if there is one.
func named(list []galaxy.Installed, args []string) []galaxy.Installed {
	return slices.DeleteFunc(list, func(item galaxy.Installed) bool { return len(args) > 0 && item.Name != args[0] })
}

func (c *galaxyCommand) listRoles(args []string) error {
	dirs, err := c.existingPath("DEFAULT_ROLES_PATH")
	if err != nil {
		return err
	}
	for _, dir := range dirs {
		roles, err := galaxy.ListRoles(dir)
		if err != nil {
			return err
		}
		roles = named(roles, args)
		if len(args) > 0 && len(roles) == 0 {
			continue
		}
		fmt.Fprintf(c.app.stdout, "# %s\n", dir)
		for _, role := range roles {
			fmt.Fprintf(c.app.stdout, "- %s, %s\n", role.Name, cmp.Or(role.Version, "(unknown version)"))
		}
		if len(args) > 0 {
			return nil
		}
	}
	if len(args) > 0 {
		c.app.warn("- the role " + args[0] + " was not found")
	}
	return nil
}

func (c *galaxyCommand) listCollections(args []string) error {
	if len(args) > 0 && !galaxy.IsCollectionName(args[0]) {
		return fmt.Errorf("Invalid collection name '%s', name must be in the format <namespace>.<collection>.", args[0])
	}
	dirs, err := c.existingPath("COLLECTIONS_PATHS", c.amongPackages()...)
	if err != nil {
		return err
	}
	byFolder, text := &value.Dict{}, ""
	for _, dir := range dirs {
		folder, found := galaxy.CollectionsFolder(dir), named(galaxy.ListCollections(dir), args)
		if len(found) == 0 || byFolder.Has(folder) {
			continue
		}
		versions := &value.Dict{}
		for _, collection := range found {
			versions.Set(collection.Name, value.NewDict("version", collection.Version))
		}
		byFolder.Set(folder, versions)
		text += "\n# " + folder + "\n" + collectionTable(found)
	}
	switch c.collectionForm {
	case "human":
	case "json":
		text, err = pyjson.Dumps(byFolder, pyjson.Options{})
	case "yaml":
		text, err = formatYAML(byFolder)
	default:
		err = usagef("--format %s is not known; choose from human, json, yaml", c.collectionForm)
	}
	if err != nil || text == "" {
		return err
	}
	return c.app.println(text)
}

// amongPackages returns the folders of Python's packages in which a run would find collections.
func (c *galaxyCommand) amongPackages() (dirs []string) {
	if !c.app.config.Bool("COLLECTIONS_SCAN_SYS_PATH") {
		return nil
	}
	for _, root := range packages.NewSearch("", c.app.config.List("COLLECTIONS_PATHS")).Roots() {
		if _, err := os.Stat(galaxy.CollectionsFolder(root)); err == nil {
			dirs = append(dirs, root)
		}
	}
	return dirs
}

func collectionTable(collections []galaxy.Installed) string {
	heading := galaxy.Installed{Name: "Collection", Version: "Version"}
	nameWidth, versionWidth := len(heading.Name), len(heading.Version)
	for _, c := range collections {
		nameWidth, versionWidth = max(nameWidth, len(c.Name)), max(versionWidth, len(c.Version))
	}
	rule := galaxy.Installed{Name: strings.Repeat("-", nameWidth), Version: strings.Repeat("-", versionWidth)}
	var table strings.Builder
	for _, row := range append([]galaxy.Installed{heading, rule}, collections...) {
		fmt.Fprintf(&table, "%-*s %-*s\n", nameWidth, row.Name, versionWidth, row.Version)
	}
	return table.String()
}
