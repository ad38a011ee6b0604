package executor

import (
	"context"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/executor/confine"
	"github.com/wasible/wasible/host/internal/executor/place"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/operation"
)

// takeGuard finds a fence's roots before the first call that it holds.
func (t *Task) takeGuard(f *fence.Fence) error {
	if t.guard = t.guards[f]; f == nil || t.guard != nil {
		return nil
	}
	dir, err := t.workingFolder()
	if err != nil {
		return err
	}
	t.guard = place.NewGuard(f, dir)
	if t.guards == nil {
		t.guards = map[*fence.Fence]*place.Guard{}
	}
	t.guards[f] = t.guard
	return nil
}

// find returns the place of a path that a call names, for the caller to close. Every such path comes through here.
func (t *Task) find(name string, how fence.Use) (place.Place, error) {
	p, err := t.guard.Find(name, how)
	if !p.IsHeld() {
		p = place.Named(t.locate(name))
	}
	return p, err
}

func isBreach(err error) bool {
	_, is := errors.AsType[*fence.Breach](err)
	return is
}

// termsOf returns what a call's command is held to, if anything, and its folder for temporary files.
func (t *Task) termsOf(ctx context.Context, c *operation.Call) (terms *confine.Terms, temp string, err error) {
	if !c.Confinement.Has(fence.Confined) || t.guard == nil {
		return nil, "", nil
	}
	if t.guard.Temp == "" {
		if err := t.temp(ctx, new(operation.Call)); err != nil {
			return nil, "", err
		}
	}
	ids := func(database string, names []string) (all []int) {
		for _, name := range names {
			if id, known := t.accounts.id(ctx, database, name); known {
				all = append(all, int(id))
			}
		}
		return all
	}
	return &confine.Terms{
		Guard: t.guard, How: c.Confinement, UIDs: ids(users, t.guard.Owners), GIDs: ids(groups, t.guard.Groups),
		Umask: umask, Self: ownProgram(t.host.Program),
	}, t.guard.Temp, nil
}

// launch starts a command, confined if it is to be.
func (cmd command) launch(attr *os.ProcAttr) (*os.Process, *confine.Broker, error) {
	if cmd.Terms != nil {
		started, broker, err := confine.Start(*cmd.Terms, cmd.Program, cmd.Argv, attr)
		if why, unable := errors.AsType[confine.UnableError](err); !unable {
			return started, broker, err
		} else if !cmd.Terms.How.Has(fence.OrFree) {
			return nil, nil, fence.CannotConfine(string(why))
		}
	}
	started, err := os.StartProcess(cmd.Program, cmd.Argv, attr)
	return started, nil, err
}

// release ends all that a confined command has left behind, and returns what it was denied.
func (p *process) release() []confine.Denial {
	if p.broker == nil {
		return nil
	}
	for rounds := 0; rounds < 100 && p.broker.HasClients(); rounds++ {
		members := p.family(nil)
		if len(members) == 0 {
			break
		}
		for _, l := range members {
			_, _ = unix.Kill(-l.group, unix.SIGKILL), unix.Kill(l.pid, unix.SIGKILL)
		}
		time.Sleep(time.Millisecond)
	}
	return p.broker.End()
}

// report puts what a command was denied into its result. One that has failed for want of a socket is refused,
// or its status would pass for an answer. So is a validate that was denied anything: it may have passed what it could not check.
func report(c *operation.Call, denials []confine.Denial) (refusal error) {
	for _, d := range denials {
		if (d.CutsOff && c.Result.RC != 0 || len(c.Validate) > 0) && refusal == nil {
			refusal = &d.Breach
		} else {
			c.Result.Paths = append(c.Result.Paths, d.Error())
		}
	}
	return refusal
}
