// Package executor carries out the operations on the machine where it runs: in wasible's
// own process for the connection "local", and as a small program on other hosts.
// It holds primitives only, and needs no utilities.
//
//   - executor.go: a Host, and the Tasks on it.
//   - queries.go, tree.go, glob.go, accounts.go: reading.
//   - write.go, keep.go, changes.go, move.go, temp.go: changing files.
//   - command.go, output.go, stop.go, job.go, terminal.go: running programs. system_*.go has what is particular to a kernel.
//   - fence.go: holding an outside plugin's paths and commands to its grant, with packages place and confine.
//   - login.go: whether a fresh login would differ from this process.
//   - net.go: this machine as a network.Host.
//
// Below it, program is the executor's main package, built holds its binaries, link
// is its protocol and wire its frames.
package executor

import (
	"context"
	"fmt"
	"maps"
	"os"
	"strings"
	"sync"
	"syscall"

	"github.com/wasible/wasible/host/internal/executor/place"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/network"
	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

// umask is read before any file is made, since reading it sets it.
var umask = func() int {
	mask := syscall.Umask(0)
	syscall.Umask(mask)
	return mask
}()

// Host is what the tasks of one user share. It is safe for concurrent use.
type Host struct {
	// Dir is where relative paths start, if not in the working folder.
	Dir string
	// Tag marks the files staged here. Other machines may share a folder, and have process ids of their own.
	Tag string
	// Program is the file of the running program, for where the kernel cannot tell.
	Program string
	// Terminal, if set, is from TakeTerminal.
	Terminal *os.File

	swept   sync.Map   // the folders cleared of what earlier runs staged
	editing sync.Mutex // held from the check of a conditional write to its end
}

// ownPrefix starts the name of whatever this process makes for itself.
func (h *Host) ownPrefix() string { return fmt.Sprintf("wasible-%s-%d-", h.Tag, os.Getpid()) }

// Task is one task's use of a host. It is not safe for concurrent use.
type Task struct {
	host     *Host
	env      map[string]string
	network  *network.Task
	accounts accounts
	scratch  string
	temps    []string
	left     []*process // commands that are left to finish

	guards map[*fence.Fence]*place.Guard
	guard  *place.Guard // of the call that is under way
}

// NewTask returns a task with some variables of its own.
func (h *Host) NewTask(env map[string]string) *Task {
	t := &Task{host: h, env: env}
	t.network = network.New(inside{t})
	return t
}

// Run carries out calls until a change fails. The error is the context's.
func (t *Task) Run(ctx context.Context, calls []*operation.Call) error {
	return operation.Each(ctx, calls, func(ctx context.Context, c *operation.Call) error {
		t.Do(ctx, c)
		return nil
	})
}

// Do carries out one call that has passed its Check.
func (t *Task) Do(ctx context.Context, c *operation.Call) { c.Finish(t.do(ctx, c)) }

func (t *Task) do(ctx context.Context, c *operation.Call) error {
	if err := t.takeGuard(c.Fence); err != nil {
		return err
	}
	if network.Serves(c.Kind()) {
		return t.network.Run(ctx, c)
	}
	run := operations[c.Kind()]
	if run == nil {
		return operation.Failf(protocol.Invalid, "the executor has no operation %q", c.Kind())
	}
	return operation.About(c.Path, run(t, ctx, c))
}

var operations = map[string]func(*Task, context.Context, *operation.Call) error{
	protocol.OpStat: (*Task).stat, protocol.OpRead: (*Task).read, protocol.OpList: (*Task).list,
	protocol.OpGlob: (*Task).glob, protocol.OpResolve: (*Task).resolve, protocol.OpWhich: (*Task).which,
	protocol.OpIdentity: (*Task).identity, protocol.OpEnv: (*Task).variables, operation.Home: (*Task).home,

	protocol.OpWrite: (*Task).write, protocol.OpMkdir: (*Task).mkdir, protocol.OpRemove: (*Task).remove,
	protocol.OpLink: (*Task).link, protocol.OpRename: (*Task).rename, protocol.OpAttrs: (*Task).attrs,
	protocol.OpTemp: (*Task).temp, protocol.OpExec: (*Task).exec,
}

// Close closes the task's streams and removes its temporary folders.
func (t *Task) Close() {
	t.network.Close()
	if len(t.left) > 0 {
		t.host.vacateTerminal()
	}
	if len(t.left) == 0 || !handOver(t.left, t.temps) {
		for _, folder := range t.temps {
			removeTemp(folder)
		}
	}
	t.temps, t.left = nil, nil
}

// locate is where the kernel finds a path. It is not cleaned, since ".." may follow a link.
func (t *Task) locate(path string) string { return within(t.host.Dir, path) }

func within(dir, path string) string {
	if dir == "" || path == "" || path[0] == '/' {
		return path
	}
	return dir + "/" + path
}

// environment is the login's variables, then the task's, then some more.
func (t *Task) environment(more map[string]string) map[string]string {
	all := operation.ParseVariables(strings.Join(os.Environ(), "\x00"))
	if t.host.Dir != "" {
		all["PWD"] = t.host.Dir
	}
	delete(all, "OLDPWD")
	maps.Copy(all, t.env)
	maps.Copy(all, more)
	return all
}
