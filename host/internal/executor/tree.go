package executor

import (
	"context"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

func (t *Task) list(ctx context.Context, c *operation.Call) error {
	root := t.locate(c.Path)
	top, err := stat(root)
	if isAbsent(err) {
		return unix.ENOENT
	} else if err != nil {
		return err
	}
	names, err := namesIn(root)
	if err == nil {
		err = unix.Access(root, unix.X_OK)
	}
	if err != nil {
		return err
	}
	w := walk{t, c, root + "/"}
	if err := w.folder(ctx, "", names, []fileID{{wide(top.Dev), wide(top.Ino)}}); err != nil {
		c.Result.Entries = nil
		return err
	}
	slices.SortFunc(c.Result.Entries, func(a, b protocol.FileInfo) int { return strings.Compare(a.Path, b.Path) })
	return nil
}

func namesIn(folder string) ([]string, error) {
	file, err := os.OpenFile(folder, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Readdirnames(0)
}

type fileID struct{ device, inode int64 }

type walk struct {
	task *Task
	call *operation.Call
	root string
}

// folder passes over what has gone meanwhile or may not be read, as find does.
func (w walk) folder(ctx context.Context, prefix string, names []string, above []fileID) error {
	c := w.call
	for _, name := range names {
		name = prefix + name
		entry, _ := w.task.describe(ctx, w.root+name, c.Follow, c.Checksum)
		if !entry.Exists() && c.Follow {
			entry, _ = w.task.describe(ctx, w.root+name, false, "")
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if !entry.Exists() {
			continue
		}
		entry.Path = name
		if err := c.AddEntry(entry); err != nil {
			return err
		}
		id := fileID{entry.Device, entry.Inode}
		if entry.Type != protocol.TypeDir || len(above) == c.Depth || c.Follow && slices.Contains(above, id) {
			continue
		}
		below, _ := namesIn(w.root + name)
		if err := w.folder(ctx, name+"/", below, append(above, id)); err != nil {
			return err
		}
	}
	return nil
}
