package cli

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/project"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/plugins"
)

// loadVariables gives options their vault passwords and extra variables.
func (a *app) loadVariables(options *project.Options, vault *vaultFlags, extraVars *extraVarsFlags) (err error) {
	if options.Files, err = vault.loader(a); err != nil {
		return err
	}
	options.ExtraVars, err = extraVars.load(a, options.Files)
	return err
}

// openPlugins adds what all commands share to options. Without a Sink, only warnings are shown.
func (a *app) openPlugins(options project.Options) (*project.Plugins, error) {
	options.Config, options.Secrets, options.Packs, options.Generation = a.config, &a.secrets, plugins.Packs(), a.generation
	options.Given, options.SecretFiles = a.given, a.passwordFiles
	options.Stderr = a.queuedStderr()
	if options.Sink == nil {
		options.Sink = warningsOnly{a}
	}
	return project.OpenPlugins(options)
}

// openProject also loads an inventory.
func (a *app) openProject(options project.Options, load func(inventory.Options) (*inventory.Inventory, error)) (*project.Project, error) {
	opened, err := a.openPlugins(options)
	if err != nil {
		return nil, err
	}
	hosts, err := load(opened.ForInventory(a.inventoryOptions(options.Files, options.ExtraVars)))
	if err != nil {
		opened.Close()
		return nil, err
	}
	return project.New(opened, hosts), nil
}

// playbookDirs returns the folders of those playbooks that are files.
func playbookDirs(paths []string) (dirs []string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			dirs = append(dirs, filepath.Dir(config.AbsPath(path)))
		}
	}
	return dirs
}

// givenPlaybookDir returns the folder that --playbook-dir or its setting names, if one does.
func (a *app) givenPlaybookDir(flag string) []string {
	if dir := cmp.Or(flag, a.config.String("PLAYBOOK_DIR")); dir != "" {
		return []string{config.AbsPath(dir)}
	}
	return nil
}

// warningsOnly passes on the one kind of event that there is when nothing runs.
type warningsOnly struct{ app *app }

func (w warningsOnly) Emit(e event.Event) {
	if warning, ok := e.(event.Warning); ok {
		w.app.warn(warning.Message)
	}
}
