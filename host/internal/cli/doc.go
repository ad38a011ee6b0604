package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/plugindoc"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func init() { register("ansible-doc", newDocCommand) }

type docCommand struct {
	app                 *app
	kind, playbookDir   string
	modulePath          []string
	list, snippet, json bool
	lenient             bool      // ansible-doc succeeds even if it finds nothing
	python              *surveyed // nil if the project cannot be opened
}

func newDocCommand(a *app) *cobra.Command {
	c := &docCommand{app: a}
	cmd := &cobra.Command{
		Use: "doc [flags] NAME|FILE.wasm...", Short: "Show the options, examples and needs of a plugin",
		RunE: func(cmd *cobra.Command, args []string) error {
			c.lenient = !cmd.HasParent()
			return c.run(args)
		},
		Args: cobra.ArbitraryArgs,
	}
	flags := cmd.Flags()
	flags.StringVarP(&c.kind, "type", "t", "", "look only at this `KIND`: "+strings.Join(lock.PythonKinds, ", "))
	flags.BoolVarP(&c.list, "list", "l", false, "list the modules, or those of the collections that are named")
	flags.BoolVarP(&c.snippet, "snippet", "s", false, "print a task or a lookup to fill in")
	flags.BoolVarP(&c.json, "json", "j", false, "print JSON")
	flags.StringArrayVarP(&c.modulePath, "module-path", "M", nil, "look for plugins in `DIRS` too")
	flags.StringVar(&c.playbookDir, "playbook-dir", "", "look for plugins as a playbook in `DIR` would")
	return cmd
}

func (c *docCommand) run(names []string) error {
	switch {
	case c.kind != "" && !slices.Contains(lock.PythonKinds, c.kind):
		return usagef("wasible has no plugins of the type %q; choose from %s", c.kind, strings.Join(lock.PythonKinds, ", "))
	case c.list && c.snippet:
		return usagef("--list does not go with --snippet")
	case !c.list && len(names) == 0:
		return diag.Optionsf("Missing name(s): give one, or --list")
	}
	index, err := c.catalog()
	if err != nil {
		return err
	}
	defer c.openPython()()
	if c.list {
		c.listPython(index, cmp.Or(c.kind, protocol.KindModule), names)
		all := index.All(cmp.Or(c.kind, protocol.KindModule), names...)
		if c.json {
			return c.printJSON(plugindoc.Summaries(all))
		}
		return c.app.println(plugindoc.Listing(all))
	}
	var found []askedEntry
	var failure error
	for _, name := range names {
		entries, err := c.find(index, name)
		if err != nil {
			return err
		}
		found = append(found, entries...)
		if len(entries) == 0 {
			c.app.warn(name + " was not found")
			if !c.lenient {
				failure = exitStatus(diag.ExitError)
			}
		}
	}
	return cmp.Or(c.print(found), failure)
}

func (c *docCommand) catalog() (*plugindoc.Catalog, error) {
	index, err := plugindoc.NewCatalog()
	if err != nil {
		return nil, err
	}
	for _, file := range c.pluginFiles() {
		if _, err := index.AddFile(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			c.app.warn(err.Error())
		}
	}
	return index, nil
}

// pluginFiles returns the outside plugins in the order in which a run finds them.
func (c *docCommand) pluginFiles() (files []string) {
	if project, err := catalog.New(catalog.Options{ProjectDir: ".", Warn: c.app.warn}); err != nil {
		c.app.warn(err.Error())
	} else {
		files = project.LockedFiles()
	}
	configured := catalog.ConfiguredFolders(splitAll(c.modulePath, ":"), c.app.config.List)
	for _, folder := range append(configured, catalog.FoldersIn(cmp.Or(c.playbookDir, c.app.config.String("PLAYBOOK_DIR")))...) {
		found, err := folder.Files()
		if err != nil {
			c.app.warn(err.Error())
		}
		files = append(files, found...)
	}
	return files
}

// An askedEntry has the name by which it was asked for, which is its key in JSON.
type askedEntry struct {
	plugindoc.Entry
	name string
}

// find tries every kind unless one is named, and takes a file for all that it offers.
func (c *docCommand) find(index *plugindoc.Catalog, name string) (found []askedEntry, err error) {
	wanted := func(kind string) bool { return c.kind == "" || c.kind == kind }
	if strings.EqualFold(filepath.Ext(name), ".wasm") {
		entries, err := index.AddFile(name)
		for _, e := range entries {
			if wanted(e.Kind) {
				found = append(found, askedEntry{e, e.FullName})
			}
		}
		return found, err
	}
	if found, err = c.inPythonFile(name); found != nil || err != nil {
		return found, err
	}
	for _, kind := range manifest.Kinds {
		if e, ok := index.Find(kind, name); ok && wanted(kind) {
			if own, _ := c.inPython([]string{kind}, name); own != nil { // it takes the built-in's place
				return own, nil
			}
			return []askedEntry{{e, name}}, nil
		}
	}
	for _, kind := range slices.DeleteFunc(slices.Clone(manifest.Kinds), func(kind string) bool { return !wanted(kind) }) {
		if found, err = c.inCollection(index, kind, name); found != nil || err != nil {
			return found, err
		}
	}
	return c.inPython(c.pythonKinds(), name)
}

// inCollection finds a .wasm plugin of an installed collection by its full name.
func (c *docCommand) inCollection(index *plugindoc.Catalog, kind, name string) ([]askedEntry, error) {
	collection, short := fqcn.Split(name)
	if collection == "" {
		return nil, nil
	}
	loader := playbook.Loader{CollectionsPath: c.app.config.List("COLLECTIONS_PATHS")}
	dir, folder := loader.CollectionDir(collection, cmp.Or(c.playbookDir, c.app.config.String("PLAYBOOK_DIR"))), kind
	if dir == "" {
		return nil, nil
	}
	if kind == protocol.KindModule {
		folder = "modules"
	}
	files, err := catalog.Folder{Dir: filepath.Join(dir, "plugins", folder)}.Files()
	for _, file := range files {
		entries, err := index.AddFile(file)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			if e.Kind == kind && slices.Contains(e.Names(), short) {
				return []askedEntry{{e, name}}, nil
			}
		}
	}
	return nil, err
}

func (c *docCommand) print(found []askedEntry) error {
	var pages []string
	data := &value.Dict{}
	for _, e := range found {
		switch {
		case c.json:
			v, err := e.Data()
			if err != nil {
				return err
			}
			data.Set(e.name, v)
		case !c.snippet:
			pages = append(pages, e.Text())
		case e.Kind == protocol.KindModule || e.Kind == protocol.KindLookup:
			pages = append(pages, e.Snippet())
		default:
			return diag.Optionsf("Snippets are only for modules and lookups, and %s is a %s", e.name, e.Kind)
		}
	}
	if c.json {
		return c.printJSON(data)
	}
	_, err := fmt.Fprint(c.app.stdout, c.app.printable(strings.Join(pages, "\n")))
	return err
}

func (c *docCommand) printJSON(v value.Value) error {
	text, err := pyjson.Dumps(v, pyjson.Options{Indent: "    ", SortKeys: true})
	if err != nil {
		return err
	}
	return c.app.println(text)
}
