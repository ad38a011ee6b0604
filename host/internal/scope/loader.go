package scope

import (
	"context"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

func newLoader(r *Run) *playbook.Loader {
	c := r.options.Config
	loader := &playbook.Loader{
		Env: loadEnvironment{r}, RolesPath: c.List("DEFAULT_ROLES_PATH"), CollectionsPath: c.List("COLLECTIONS_PATHS"),
		IgnoreInvalid: !c.Bool("INVALID_TASK_ATTRIBUTE_FAILED"),
	}
	if c.Given("DEFAULT_PRIVATE_ROLE_VARS") {
		loader.PrivateRoleVars = new(c.Bool("DEFAULT_PRIVATE_ROLE_VARS"))
	}
	return loader
}

// loadEnvironment implements playbook.Environment.
type loadEnvironment struct{ run *Run }

func (e loadEnvironment) LoadFile(path string) (value.Value, error) {
	return e.run.options.Files.Load(path)
}
func (e loadEnvironment) Combine(low, high *value.Dict) *value.Dict { return e.run.combine(low, high) }
func (e loadEnvironment) Warn(message string)                       { e.run.options.Warn(message) }

func (e loadEnvironment) VarsFiles(dir, name string) ([]string, error) {
	return e.run.options.Files.FindVars(dir, name)
}

func (e loadEnvironment) Render(v value.Value, at *playbook.Task) (value.Value, error) {
	if !vars.HasTemplate(v) {
		plain, _ := value.Strip(v)
		return plain, nil
	}
	scope, err := e.run.NewPlay(at.Play).Task(at).Scope(context.Background(), nil)
	if err != nil {
		return nil, err
	}
	rendered, err := scope.Render(v)
	if err != nil {
		return nil, e.run.options.Explainer.Wrap(err, at, scope)
	}
	return rendered.Value, nil
}

func (e loadEnvironment) AddPlugins(dir string) error {
	if err := e.run.options.Catalog.AddFolders(catalog.FoldersIn(dir)); err != nil || e.run.options.OnPlugins == nil {
		return err
	}
	return e.run.options.OnPlugins()
}

func (e loadEnvironment) Module(name string, at *playbook.Task) (known, freeForm bool) {
	plugins, site := e.run.options.Catalog, SiteOf(at)
	found, err := plugins.Module(name, site)
	if found != nil {
		return true, found.FreeForm != ""
	}
	return err != nil || plugins.ModuleCouldExist(name, site), false
}

// SiteOf says where the catalog is to look for the names that a task uses.
func SiteOf(task *playbook.Task) catalog.Site {
	return catalog.Site{Collections: task.Collections(), PlayDir: task.Play.Dir}
}
