package engine

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/wasible/wasible/host/internal/audit"
	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/lookup"
	"github.com/wasible/wasible/host/internal/sandbox"
	"github.com/wasible/wasible/host/internal/unsandboxed"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/plugins"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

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
	log := audit.New(e.options.AuditLog)
	e.sandbox = sandbox.New(sandbox.Options{
		Pool: e.pool, Audit: log, Redact: e.secrets.redact, Warn: e.warn,
		Log: func(host, plugin, text string) {
			e.emit(event.Notice{Message: fmt.Sprintf("<%s> %s: %s", host, plugin, e.secrets.redact(text)), Verbosity: 3})
		},
	})
	e.catalog, err = catalog.New(catalog.Options{
		ProjectDir: project, Packs: plugins.Packs(), Native: IsNative, Warn: e.warn,
		Wasm: e.sandbox, Unsandboxed: unsandboxed.Runtime{AnsibleVersion: e.options.AnsibleVersion, Audit: log}.Open,
		CollectionDir: e.loader.CollectionDir, LoadVars: e.files.LoadVars,
	})
	if err != nil {
		return err
	}
	if err := e.catalog.AddLocked(); err != nil {
		return err
	}
	return e.catalog.AddFolders(catalog.ConfiguredFolders(e.options.ModulePath, e.config.List))
}

func siteOf(task *playbook.Task) catalog.Site {
	return catalog.Site{Collections: task.Collections(), PlayDir: task.Play.Dir}
}

func (e *Engine) findFilter(name string) (jinja.Func, error) {
	return e.findFunction(protocol.KindFilter, name)
}

func (e *Engine) findTest(name string) (jinja.Func, error) {
	return e.findFunction(protocol.KindTest, name)
}

// findFunction returns a filter, test or lookup of a plugin, or nil.
func (e *Engine) findFunction(kind, name string) (jinja.Func, error) {
	found, err := e.catalog.Function(kind, name)
	if found == nil {
		return nil, err
	}
	return func(scope jinja.Scope, args []value.Value, kwargs *value.Dict) (value.Value, error) {
		evaluation, _ := scope.(*vars.Evaluation)
		if found.Trust != catalog.Builtin {
			evaluation.Read(0)
		}
		if !found.Pure {
			evaluation.Volatile()
		}
		from := callerOf(evaluation.Scope)
		on := catalog.Caller{Check: e.options.Check, NoLog: evaluation.IsSecret(), Controller: controller{from, evaluation}}
		if from.host != nil {
			on.Host = from.host.name
		}
		made, err := found.Call(from.ctx, on, args, kwargs)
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
			if found := e.catalog.Find(protocol.KindModule, task.Action); found != nil {
				found.Preload()
			}
		}
	}
}
