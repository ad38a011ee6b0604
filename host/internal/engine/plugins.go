package engine

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/lookup"
	"github.com/wasible/wasible/host/internal/sandbox"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// pluginPlaces says where Ansible looks for each kind of plugin.
var pluginPlaces = []struct{ kind, folder, setting string }{
	{protocol.KindModule, "library", "DEFAULT_MODULE_PATH"},
	{protocol.KindModule, "action_plugins", "DEFAULT_ACTION_PLUGIN_PATH"},
	{protocol.KindFilter, "filter_plugins", "DEFAULT_FILTER_PLUGIN_PATH"},
	{protocol.KindTest, "test_plugins", "DEFAULT_TEST_PLUGIN_PATH"},
	{protocol.KindLookup, "lookup_plugins", "DEFAULT_LOOKUP_PLUGIN_PATH"},
}

// NativeActions returns the short names of the actions that live in the host.
func NativeActions() []string {
	return slices.AppendSeq([]string{"meta", "include", "import_tasks", "import_role"}, maps.Keys(actions))
}

// IsNative reports whether the host itself, and no plugin, answers to a name.
func IsNative(kind, name string) bool {
	switch kind {
	case protocol.KindModule:
		return slices.Contains(NativeActions(), name)
	case protocol.KindLookup:
		_, ok := lookup.Find(name)
		return ok
	case protocol.KindFilter:
		return jinja.HasFilter(name)
	}
	return jinja.HasTest(name)
}

func (e *Engine) openPlugins() error {
	e.secrets.shareWith(e.files)
	project, err := os.Getwd()
	if err != nil {
		return err
	}
	e.sandbox, err = sandbox.New(sandbox.Options{
		ProjectDir: project, Pool: e.pool, Audit: e.options.AuditLog, Redact: e.secrets.redact, Warn: e.warn, Native: IsNative,
		Log: func(host, plugin, text string) {
			e.emit(event.Notice{Message: fmt.Sprintf("<%s> %s: %s", host, plugin, e.secrets.redact(text)), Verbosity: 3})
		},
	})
	if err != nil {
		return err
	}
	if err := e.readAllowed(project); err != nil {
		return err
	}
	if err := e.sandbox.AddLocked(); err != nil {
		return err
	}
	for _, place := range pluginPlaces {
		dirs := e.config.List(place.setting)
		if place.folder == "library" {
			dirs = slices.Concat(e.options.ModulePath, dirs)
		}
		for _, dir := range dirs {
			if err := e.addPluginFolder(place.kind, dir); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *Engine) addPluginFolder(kind, dir string) error {
	if _, seen := e.pluginFolders.LoadOrStore(pluginName{kind, dir}, true); seen {
		return nil
	}
	e.python.add(kind, dir)
	return e.sandbox.AddFolder(dir)
}

// find looks a plugin up. It fails if Ansible would run the project's own Python in its place.
func (e *Engine) find(kind, name string, at *playbook.Task) (*sandbox.Definition, error) {
	if at != nil && !strings.Contains(name, ".") {
		for _, collection := range at.Collections() {
			if found := e.sandbox.Find(kind, collection+"."+name); found != nil {
				return found, nil
			}
			if path := e.collectionModule(collection, name, at); path != "" {
				return nil, pythonError(kind, name, path)
			}
		}
	}
	found := e.sandbox.Find(kind, name)
	if path := e.python.find(kind, name); path != "" && (found == nil || found.Builtin) {
		return nil, pythonError(kind, name, path)
	}
	if parts := strings.SplitN(name, ".", 3); found == nil && at != nil && len(parts) == 3 {
		runtime := e.collectionRuntime(parts[0]+"."+parts[1], at)
		if target := dig(runtime, "plugin_routing", "modules", parts[2], "redirect"); target != nil {
			found = e.sandbox.Find(kind, value.Str(target))
		}
	}
	return found, nil
}

func pythonError(kind, name, path string) error {
	return fmt.Errorf("the %s '%s' is %s, which wasible cannot run: it runs WebAssembly plugins only", kind, name, path)
}

func (e *Engine) collectionModule(collection, name string, at *playbook.Task) string {
	dir := e.loader.CollectionDir(collection, at.Play.Dir)
	for _, folder := range []string{"modules", "action"} {
		path := filepath.Join(dir, "plugins", folder, name+".py")
		if _, err := os.Stat(path); dir != "" && err == nil {
			return path
		}
	}
	return ""
}

// canonicalName is the same for every name of one module.
func (e *Engine) canonicalName(name string, at *playbook.Task) string {
	if found, _ := e.find(protocol.KindModule, name, at); found != nil {
		return found.FullName
	}
	return fqcn.Short(name)
}

func (e *Engine) findFilter(name string) (jinja.Func, error) {
	return e.findFunction(protocol.KindFilter, name)
}

func (e *Engine) findTest(name string) (jinja.Func, error) {
	return e.findFunction(protocol.KindTest, name)
}

// findFunction returns a filter, test or lookup of a plugin, or nil.
func (e *Engine) findFunction(kind, name string) (jinja.Func, error) {
	found, err := e.find(kind, name, nil)
	if found == nil {
		return nil, err
	}
	function := &sandbox.Function{Definition: found}
	return func(scope jinja.Scope, args []value.Value, kwargs *value.Dict) (value.Value, error) {
		evaluation, _ := scope.(*vars.Evaluation)
		if !found.Builtin {
			evaluation.Read(0)
		}
		if !found.Pure {
			evaluation.Volatile()
		}
		from := callerOf(evaluation.Scope)
		on := sandbox.Caller{Check: e.options.Check, NoLog: evaluation.IsSecret(), Controller: controller{from, evaluation}}
		if from.host != nil {
			on.Host = from.host.name
		}
		made, err := function.Call(from.ctx, on, args, kwargs)
		if kind == protocol.KindFilter && len(args) > 0 {
			e.secrets.derive(args, made)
		}
		return made, err
	}, nil
}

// applyFilter calls a built-in filter, whether Jinja's or a plugin's.
func applyFilter(scope *vars.Scope, name string, args []value.Value, kwargs *value.Dict) (value.Value, error) {
	scope = scope.With(value.NewDict("args", vars.Settled{Value: value.NewList(args...)}, "kwargs", vars.Settled{Value: kwargs.Clone()}))
	return scope.Expression("args[0] | " + fqcn.Join(fqcn.Builtin, fqcn.Short(name)) + "(*args[1:], **kwargs)")
}

// preload starts compiling the plugins that plays will need, beside the first logins.
func (e *Engine) preload(plays []*playbook.Play) {
	for _, play := range plays {
		for task := range play.Root.Actions() {
			if found := e.sandbox.Find(protocol.KindModule, task.Action); found != nil {
				found.Preload()
			}
		}
	}
}
