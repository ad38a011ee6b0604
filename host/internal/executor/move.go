package executor

import (
	"context"
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

func (t *Task) rename(ctx context.Context, c *operation.Call) error {
	from, to := t.locate(c.From), t.locate(operation.Unslashed(c.Path))
	if _, err := lstat(from); err != nil {
		return operation.About(c.From, err)
	}
	if err := unix.Rename(from, to); !errors.Is(err, unix.EXDEV) {
		return err
	}
	staged := folderOf(to) + "." + t.host.ownPrefix() + operation.RandomName()
	defer os.RemoveAll(staged)
	if err := copyTree(ctx, from, staged); err != nil {
		return err
	}
	if err := unix.Rename(staged, to); err != nil {
		return err
	}
	return operation.About(c.From, os.RemoveAll(from))
}

// copyTree is for a move to another file system.
func copyTree(ctx context.Context, from, to string) error {
	old, err := lstat(from)
	if err != nil {
		return err
	}
	switch typeOf(old) {
	case protocol.TypeFile:
		return duplicate(ctx, from, to, old)
	case protocol.TypeDir:
		return copyFolder(ctx, from, to, old)
	case protocol.TypeLink:
		leadsTo, err := os.Readlink(from)
		if err == nil {
			err = os.Symlink(leadsTo, to)
			_ = os.Lchown(to, int(old.Uid), int(old.Gid)) // only root can keep any owner
		}
		return err
	}
	return unix.EXDEV
}

func copyFolder(ctx context.Context, from, to string, old *unix.Stat_t) error {
	names, err := namesIn(from)
	if err == nil {
		err = os.Mkdir(to, 0o700)
	}
	for i := 0; i < len(names) && err == nil; i++ {
		err = copyTree(ctx, from+"/"+names[i], to+"/"+names[i])
	}
	if err != nil {
		return err
	}
	folder, err := os.Open(to)
	if err != nil {
		return err
	}
	defer folder.Close()
	_ = unix.UtimesNano(to, []unix.Timespec{old.Atim, old.Mtim}) // not every file system keeps them
	return dress(folder, from, old, owner{unchanged, unchanged}, nil)
}
