package executor

import (
	"context"
	"errors"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/executor/place"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

func (t *Task) rename(ctx context.Context, c *operation.Call) error {
	from, err := t.find(c.From, fence.Writing)
	defer from.Close() //nolint:staticcheck // a place that was not found can be closed too
	if err == nil {
		_, err = from.Stat(false)
	}
	if err != nil {
		return operation.About(c.From, err)
	}
	to, err := t.find(operation.Unslashed(c.Path), fence.Writing)
	if err != nil {
		return err
	}
	defer to.Close()
	if err := t.guard.CheckMove(from, to); err != nil {
		return err
	}
	if err := from.Rename(to); !errors.Is(err, unix.EXDEV) {
		return err
	}
	staged := to.Beside("." + t.host.ownPrefix() + operation.RandomName())
	defer func() { _ = staged.RemoveAll() }()
	if err := copyTree(ctx, from, staged); err != nil {
		return err
	}
	if err := staged.Rename(to); err != nil {
		return err
	}
	return operation.About(c.From, from.RemoveAll())
}

// copyTree is for a move to another file system.
func copyTree(ctx context.Context, from, to place.Place) error {
	old, err := from.Stat(false)
	if err != nil {
		return err
	}
	switch typeOf(old) {
	case protocol.TypeFile:
		return duplicate(ctx, from, to)
	case protocol.TypeDir:
		return copyFolder(ctx, from, to, old)
	case protocol.TypeLink:
		leadsTo, err := from.Readlink()
		if err == nil {
			err = to.Symlink(leadsTo)
			_ = to.Chown(int(old.Uid), int(old.Gid), false) // only root can keep any owner
		}
		return err
	}
	return unix.EXDEV
}

func copyFolder(ctx context.Context, from, to place.Place, old *unix.Stat_t) error {
	source, err := from.Enter(false)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := to.Mkdir(0o700); err != nil {
		return err
	}
	copied, err := to.Enter(false)
	if err != nil {
		return err
	}
	defer copied.Close()
	for _, name := range source.Names {
		if err := copyTree(ctx, source.At(name), copied.At(name)); err != nil {
			return err
		}
	}
	_ = to.SetTimes([]unix.Timespec{old.Atim, old.Mtim}, false) // not every file system keeps them
	return dress(copied.File, from, old, owner{unchanged, unchanged}, nil, nil)
}
