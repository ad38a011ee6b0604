package executor

import (
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/executor/place"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

func (t *Task) list(ctx context.Context, c *operation.Call) error {
	root, err := t.find(c.Path, fence.ListUse(&c.Op))
	defer root.Close() //nolint:staticcheck // a place that was not found can be closed too
	var top *unix.Stat_t
	if err == nil {
		top, err = root.Stat(true)
	}
	if isAbsent(err) {
		return unix.ENOENT
	} else if err != nil {
		return err
	}
	folder, err := root.Enter(true)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := root.Access(unix.X_OK); err != nil {
		return err
	}
	if err := (walk{t, c}).folder(ctx, "", folder, []fileID{{wide(top.Dev), wide(top.Ino)}}); err != nil {
		c.Result.Entries = nil
		return err
	}
	slices.SortFunc(c.Result.Entries, func(a, b protocol.FileInfo) int { return strings.Compare(a.Path, b.Path) })
	return nil
}

func namesIn(name string) []string {
	folder, err := place.Named(name).Enter(true)
	if err != nil {
		return nil
	}
	defer folder.Close()
	return folder.Names
}

type fileID struct{ device, inode int64 }

type walk struct {
	task *Task
	call *operation.Call
}

// folder passes over what has gone meanwhile or may not be read, as find does.
func (w walk) folder(ctx context.Context, prefix string, folder *place.Folder, above []fileID) error {
	c := w.call
	for _, name := range folder.Names {
		p := folder.At(name)
		entry, _ := w.task.describe(ctx, p, c.Follow, c.Checksum)
		if !entry.Exists() && c.Follow {
			entry, _ = w.task.describe(ctx, p, false, "")
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if !entry.Exists() {
			continue
		}
		entry.Path = prefix + name
		if err := c.AddEntry(entry); err != nil {
			return err
		}
		id := fileID{entry.Device, entry.Inode}
		if entry.Type != protocol.TypeDir || len(above) == c.Depth || c.Follow && slices.Contains(above, id) {
			continue
		}
		below, err := p.Enter(c.Follow)
		if errors.Is(err, unix.EMFILE) {
			return err
		} else if err != nil {
			continue
		}
		err = w.folder(ctx, entry.Path+"/", below, append(above, id))
		if below.Close(); err != nil {
			return err
		}
	}
	return nil
}
