package project

import (
	"fmt"
	"os"
	"slices"

	"github.com/wasible/wasible/host/internal/audit"
	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/factcache"
	"github.com/wasible/wasible/host/internal/native"
	"github.com/wasible/wasible/host/internal/python"
	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/host/internal/python/sources"
	"github.com/wasible/wasible/host/internal/remote"
	"github.com/wasible/wasible/host/internal/sandbox"
	"github.com/wasible/wasible/host/internal/templating"
	"github.com/wasible/wasible/host/internal/unsandboxed"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/playbook"
)

// Plugins are the code that a project can call, and the templates that call it.
type Plugins struct {
	Catalog   *catalog.Catalog
	Templates *templating.Templates
	Facts     *factcache.Cache
	Python    *python.Plugins

	options     Options
	connections *connvars.Settings
	sandbox     *sandbox.Sandbox
	sources     *sources.Plugins
	varsPlugins inventory.VarsPlugins // those that the inventory is read with
	interpreter string                // of Ansible's environment, if a module needs it
}

// OpenPlugins reads the lock in the working folder, and the plugins that it and the settings name. It compiles nothing.
func OpenPlugins(options Options) (*Plugins, error) {
	p := &Plugins{options: options, connections: connvars.ReadSettings(options.Config, options.Login)}
	o := &p.options
	var err error
	if p.Facts, err = factcache.Open(o.Config, o.warn); err != nil {
		return nil, err
	}
	if o.Pool == nil {
		o.Pool = remote.NewPool(remote.Options{Warn: o.warn, Prompt: o.Ask, CheckTrusted: o.Files.CheckTrusted})
	}
	if err := p.openCatalog(); err != nil {
		return nil, err
	}
	p.Templates = templating.New(templating.Options{
		Config: o.Config, Files: o.Files, Catalog: p.Catalog, Connections: p.connections, Secrets: o.Secrets, Warn: o.warn,
		Stderr: o.Stderr, Access: o.Access, Check: o.Check, Profiled: o.Profile != nil, Rules: o.Generation.Rules,
	})
	if err := p.openSources(); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *Plugins) openCatalog() error {
	o := &p.options
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	log, collections := audit.New(o.AuditLog), &playbook.Loader{CollectionsPath: o.Config.List("COLLECTIONS_PATHS")}
	p.sandbox = sandbox.New(sandbox.Options{
		Pool: o.Pool, Audit: log, Redact: o.Secrets.Text, Warn: o.warn, Distrust: o.Files.Distrust, Watch: o.Watch,
		Log: func(host, plugin, text string) {
			o.Sink.Emit(event.Notice{Message: fmt.Sprintf("<%s> %s: %s", host, plugin, text), Verbosity: 3})
		},
		Show:    func(text string, verbosity int) { o.Sink.Emit(event.Notice{Message: text, Verbosity: verbosity}) },
		Setting: o.Config.ForPlugin,
	})
	p.sandbox.AddProject(dir)
	p.sandbox.Reserve(slices.Concat(o.Given, o.ModulePath, []string{
		o.Config.File, o.Config.String("DEFAULT_LOG_PATH"), o.Config.String("CACHE_PLUGIN_CONNECTION"),
	})...)
	p.sandbox.Withhold(slices.Concat(o.SecretFiles, []string{o.Login.KeyFile, o.Config.String("DEFAULT_PRIVATE_KEY_FILE")})...)
	if file, is := o.AuditLog.(*os.File); is {
		p.sandbox.Withhold(file.Name())
	}
	for _, options := range []string{o.Login.CommonArgs, o.Login.ExtraArgs, o.Config.String("SSH_ARGS"), o.Config.String("SSH_COMMON_ARGS"), o.Config.String("SSH_EXTRA_ARGS")} {
		p.sandbox.WithholdSSHFiles(options)
	}
	allowed := &unsandboxed.Runtime{Search: unsandboxed.Search{Project: dir, Setting: o.Config.List}, AnsibleVersion: o.Generation.Version, Audit: log}
	search := packages.NewSearch(dir, collections.CollectionsPath)
	collectionDir := collections.CollectionDir
	if o.Config.Bool("COLLECTIONS_SCAN_SYS_PATH") {
		collectionDir = search.OrInstalled(collectionDir)
	}
	p.Python = python.New(python.Options{
		Search: search, Sandbox: p.sandbox, CollectionDir: collectionDir, LoadVars: o.Files.LoadVars,
		AnsibleVersion: o.Generation.Version, Warn: o.warn, Surveying: o.Surveying,
	})
	p.Catalog, err = catalog.New(catalog.Options{
		ProjectDir: dir, Packs: o.Packs, Native: native.Has, Warn: o.warn,
		Wasm: p.sandbox, Python: p.Python, Unsandboxed: allowed.Open,
		CollectionDir: collectionDir, LoadVars: o.Files.LoadVars,
	})
	if err != nil {
		return err
	}
	p.interpreter = allowed.Python()
	if err := p.Catalog.AddLocked(); err != nil {
		return err
	}
	return p.Catalog.AddFolders(catalog.ConfiguredFolders(o.ModulePath, o.Config.List))
}

// ForInventory returns options whose sources can render templates, read cached facts and run plugins.
func (p *Plugins) ForInventory(options inventory.Options) inventory.Options {
	options.Render, options.CachedFacts = p.Templates.RenderWith, p.Facts.Load
	options.Python, options.FindPlugin, options.VarsPlugins = p.interpreter, p.sources.Inventory, p.varsPlugins
	return options
}

// Close ends all connections and guests.
func (p *Plugins) Close() {
	p.options.Pool.Close()
	p.sandbox.Close()
}
