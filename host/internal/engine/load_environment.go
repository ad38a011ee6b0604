package engine

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/protocol"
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
	for _, place := range pluginPlaces {
		if err := e.addPluginFolder(place.kind, filepath.Join(dir, place.folder)); err != nil {
			return err
		}
	}
	return nil
}

func (e loadEnvironment) Module(name string, at *playbook.Task) (known, freeForm bool) {
	found, err := e.find(protocol.KindModule, name, at)
	if found != nil {
		return true, found.FreeForm != ""
	}
	redirected := slices.ContainsFunc(at.Collections(), func(collection string) bool {
		return dig(e.collectionRuntime(collection, at), "plugin_routing", "modules", name) != nil
	})
	return err != nil || redirected || ansibleKnows(name) || e.allowed[name] != nil, false
}
