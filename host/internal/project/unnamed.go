package project

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/python"
	"github.com/wasible/wasible/host/internal/python/callbacks"
	"github.com/wasible/wasible/host/internal/python/sources"
	"github.com/wasible/wasible/host/internal/report"
	"github.com/wasible/wasible/host/internal/templating"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// openSources finds the plugins that reading the inventory may need.
func (p *Plugins) openSources() (err error) {
	o := &p.options
	p.sources = sources.New(sources.Parts{
		Config: o.Config, Files: o.Files, Project: p.sandbox.Project, Catalog: p.Catalog, Python: p.Python, Templates: p.Templates,
		ExtraVars: o.ExtraVars, Verbosity: o.Verbosity, Warn: o.warn, Surveying: o.Surveying || o.Access == templating.NoLookups,
	})
	if err := p.addPlaces(o.Sources, o.PlaybookDirs); err != nil {
		return err
	}
	p.varsPlugins, err = p.sources.Vars()
	return err
}

// addPlaces adds the plugins beside playbooks and inventory sources, and counts those folders as the project's.
func (p *Plugins) addPlaces(inventorySources, playbookDirs []string) error {
	var folders []catalog.Folder
	for _, dir := range playbookDirs {
		p.sandbox.AddProject(dir)
		folders = append(folders, catalog.FoldersIn(dir)...)
	}
	for _, source := range inventorySources {
		if dir := inventory.SourceDir(source); dir != "" && source != "" {
			p.sandbox.AddProject(dir, source) // the source counts even if its folder is a shared one
			folders = append(folders, catalog.Folder{Kind: protocol.KindVars, Dir: filepath.Join(dir, catalog.FolderFor(protocol.KindVars))})
		}
	}
	return p.Catalog.AddFolders(folders)
}

// notePlugins gives the inventory the vars plugins that a playbook or a role has brought.
func (p *Project) notePlugins() error {
	found, err := p.Plugins.sources.Vars()
	if err == nil {
		p.Hosts.Inventory.SetVarsPlugins(found)
	}
	return err
}

// Callbacks starts the Python callbacks of a run whose playbooks have been loaded. They must be closed before the project is.
func (p *Project) Callbacks(playbooks []Playbook, names callbacks.Names, screen report.Options, abort func(error)) (*callbacks.Running, error) {
	o := p.options
	chosen, err := callbacks.Choose(p.Plugins.Catalog, p.Plugins.Python, names)
	if err != nil {
		return nil, err
	}
	for _, name := range chosen.Missing {
		o.warn("Skipping callback plugin '" + name + "', which wasible does not have")
	}
	if chosen.Stdout == nil && callbacks.Builtin(names.Stdout) == "" {
		o.warn("Using the default output in place of the callback plugin '" + names.Stdout + "', which wasible does not have")
	}
	if len(chosen.All()) == 0 {
		return nil, nil
	}
	p.Tasks.ReportWritten()
	return callbacks.Start(chosen, callbacks.Parts{
		Config: o.Config, Screen: screen, Mask: o.Secrets.Text, CommandLine: p.commandLine(playbooks), Abort: abort,
		Controller:  func() catalog.Controller { return p.Plugins.sources.Controller(p.Hosts.Inventory.View()) },
		ProjectDirs: p.Plugins.sandbox.Project(),
	})
}

// commandLine leaves out the extra variables, which are often secrets.
func (p *Project) commandLine(playbooks []Playbook) *value.Dict {
	o, paths := p.options, []string{}
	for _, book := range playbooks {
		paths = append(paths, book.Path)
	}
	orNone := func(text string) value.Value {
		if text == "" {
			return nil
		}
		return text
	}
	masked, _ := o.Secrets.Value(value.NewDict(
		"args", paths, "inventory", o.Sources, "subset", orNone(o.Limit), "tags", o.Tags.Wanted(), "skip_tags", o.Tags.Skip,
		"check", o.Check, "diff", o.Diff, "verbosity", o.Verbosity, "forks", cmp.Or(o.Forks, o.Config.Int("DEFAULT_FORKS")),
		"remote_user", orNone(o.Login.User), "start_at_task", orNone(o.StartAt), "force_handlers", o.ForceHandlers, "flush_cache", o.FlushCache,
		"syntax", false, "listhosts", false, "listtasks", false, "listtags", false, // with those, no callback runs
	)).(*value.Dict)
	return masked
}

// Unnamed returns the inventory, vars and callback plugins that a run would use, and runs none. Those in roles count once a
// playbook with the role has been loaded. Missing are the inventory and vars plugins that are asked for and not installed.
func (p *Plugins) Unnamed(inventorySources, playbookDirs []string, options inventory.Options) (all []*python.Plugin, missing []string, err error) {
	if err := p.addPlaces(inventorySources, playbookDirs); err != nil {
		return nil, nil, err
	}
	names, err := inventory.PluginsFor(inventorySources, options)
	if err != nil {
		return nil, nil, err
	}
	if all, missing, err = p.sources.Used(names); err != nil {
		return nil, nil, err
	}
	chosen, err := callbacks.Choose(p.Catalog, p.Python, callbacks.Named(p.options.Config))
	return slices.Concat(all, chosen.All()), missing, err
}
