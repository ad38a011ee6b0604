package engine

import (
	"context"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// loadEnvironment is the engine as the playbook loader sees it.
type loadEnvironment struct{ *Engine }

func (e loadEnvironment) LoadFile(path string) (value.Value, error) { return e.files.Load(path) }
func (e loadEnvironment) Combine(low, high *value.Dict) *value.Dict { return e.combine(low, high) }
func (e loadEnvironment) Warn(message string)                       { e.warn(message) }

func (e loadEnvironment) VarsFiles(dir, name string) ([]string, error) {
	return e.files.FindVars(dir, name)
}

func (e loadEnvironment) Render(v value.Value, at *playbook.Task) (value.Value, error) {
	if !vars.HasTemplate(v) {
		plain, _ := value.Strip(v)
		return plain, nil
	}
	scope, err := (&playRun{Engine: e.Engine, play: at.Play}).newStep(at).scopeFor(context.Background(), nil)
	if err != nil {
		return nil, err
	}
	rendered, err := scope.Render(v)
	if err != nil {
		return nil, e.explainError(err, at, scope)
	}
	return rendered.Value, nil
}

func (e loadEnvironment) AddPlugins(dir string) error {
	return e.catalog.AddFolders(catalog.FoldersIn(dir))
}

func (e loadEnvironment) Module(name string, at *playbook.Task) (known, freeForm bool) {
	found, err := e.catalog.Module(name, siteOf(at))
	if found != nil {
		return true, found.FreeForm != ""
	}
	return err != nil || e.catalog.ModuleCouldExist(name, siteOf(at)), false
}
