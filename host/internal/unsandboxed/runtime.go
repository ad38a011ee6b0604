package unsandboxed

import (
	"context"
	"sync"

	"github.com/wasible/wasible/host/internal/audit"
	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Runtime makes runners of the modules that a lock allows.
type Runtime struct {
	Search         Search
	AnsibleVersion string     // what modules are told
	Audit          *audit.Log // learns that a module ran, as nothing more of it is seen

	local []func() (*Module, error) // those that may run on the controller
}

// Open is catalog.Options.Unsandboxed. A module is read when a task first needs it,
// so one that this machine lacks stops only the tasks that use it.
func (r *Runtime) Open(name string, allowed *lock.Unsandboxed) catalog.Runner {
	read := sync.OnceValues(func() (*Module, error) { return r.Search.ReadPinned(name, allowed) })
	if allowed.Local {
		r.local = append(r.local, read)
	}
	run := catalog.ModuleFunc(func(ctx context.Context, task catalog.Task) (*value.Dict, error) {
		m, err := read()
		if err != nil {
			return value.NewDict("failed", true, "msg", err.Error()), nil
		}
		if task.Check && !allowed.CheckMode && !m.skipsItself() {
			return value.NewDict("changed", false, "skipped", true, "msg",
				"the module is not known to support check mode. If it does: wasible plugin allow --check-mode "+name), nil
		}
		mayRun := allowed.Local || !task.Local
		err = r.Audit.Write(audit.Line{
			Host: task.Host, Delegate: task.Delegate, Plugin: name, Kind: protocol.KindModule, Name: name,
			Op: "unsandboxed", Check: task.Check, Allowed: mayRun,
		})
		if err != nil {
			return nil, err
		}
		if !mayRun {
			return value.NewDict("failed", true, "msg",
				"the module "+name+" is allowed on managed hosts only. To let it run on this machine: wasible plugin allow --local "+name), nil
		}
		return m.run(ctx, task, r.AnsibleVersion)
	})
	return catalog.Runner{Module: run, Loader: loader(read)}
}

// A loader reads a module once, and checks that it is the pinned one.
type loader func() (*Module, error)

func (loader) Preload() {} // reading is quick

func (read loader) Load(context.Context) error {
	_, err := read()
	return err
}

// Python returns the interpreter that Ansible would run on, which has the libraries that
// modules on the controller need. It is "" unless such a module is allowed.
func (r *Runtime) Python() string {
	for _, read := range r.local {
		if m, err := read(); err == nil && m.Core != "" { // an error is reported by the task that needs the module
			return pythonOf(m.Core)
		}
	}
	return ""
}
