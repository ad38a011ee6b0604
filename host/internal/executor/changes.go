package executor

import (
	"context"
	"errors"
	"math"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

func followFlag(follow bool) int {
	if follow {
		return 0
	}
	return unix.AT_SYMLINK_NOFOLLOW
}

// setAttributes changes only what differs: even a chown to the same owner clears setuid and capabilities.
func setAttributes(name string, follow bool, to owner, mode *int) error {
	st, err := statAt(name, followFlag(follow))
	if err != nil {
		return err
	}
	changesHands := to.differsFrom(owner{int64(st.Uid), int64(st.Gid)})
	if changesHands {
		if err := unix.Fchownat(unix.AT_FDCWD, name, int(to.uid), int(to.gid), followFlag(follow)); err != nil {
			return err
		}
	}
	if mode == nil || typeOf(st) == protocol.TypeLink || *mode == int(st.Mode&0o7777) && !changesHands {
		return nil
	}
	return unix.Chmod(name, uint32(*mode))
}

func (t *Task) attrs(ctx context.Context, c *operation.Call) error {
	name := t.locate(c.Path)
	to, err := t.ownerOf(ctx, c)
	if err == nil {
		err = setAttributes(name, c.Follow, to, c.Mode)
	}
	if err == nil && (c.Atime != nil || c.Mtime != nil) {
		err = setTimes(name, c)
	}
	if err != nil {
		return err
	}
	return t.stat(ctx, c)
}

func setTimes(name string, c *operation.Call) error {
	st, err := statAt(name, followFlag(c.Follow))
	if err != nil {
		return err
	}
	times := []unix.Timespec{st.Atim, st.Mtim}
	for i, seconds := range []*float64{c.Atime, c.Mtime} {
		if seconds != nil {
			if times[i], err = timespec(*seconds); err != nil {
				return err
			}
		}
	}
	return unix.UtimesNanoAt(unix.AT_FDCWD, name, times, followFlag(c.Follow))
}

func timespec(seconds float64) (unix.Timespec, error) {
	whole := math.Floor(seconds)
	return unix.TimeToTimespec(time.Unix(int64(whole), int64(math.Round((seconds-whole)*1e9))))
}

func (t *Task) mkdir(ctx context.Context, c *operation.Call) error {
	to, err := t.ownerOf(ctx, c)
	if err == nil {
		err = makeFolder(t.locate(c.Path), c.Parents, to, c.Mode)
	}
	if err != nil {
		return err
	}
	return t.stat(ctx, c)
}

func makeFolder(name string, parents bool, to owner, mode *int) error {
	name = operation.Unslashed(name)
	isThere := func() bool {
		st, _ := stat(name)
		return typeOf(st) == protocol.TypeDir
	}
	if isThere() {
		return nil
	}
	if _, err := stat(folderOf(name)); parents && errors.Is(err, unix.ENOENT) && folderOf(name) != "./" {
		if err := makeFolder(folderOf(name), true, to, mode); err != nil {
			return err
		}
	}
	if err := unix.Mkdir(name, uint32(modeOr(mode, 0o777)&0o777)); err != nil {
		if isThere() { // another task has made it meanwhile
			return nil
		}
		return err
	}
	err := setAttributes(name, false, to, mode)
	if err != nil {
		_ = unix.Rmdir(name)
	}
	return err
}

func (t *Task) remove(ctx context.Context, c *operation.Call) error {
	name := t.locate(operation.Unslashed(c.Path))
	if _, err := lstat(name); isAbsent(err) {
		return nil
	}
	if err := t.backUp(ctx, c); err != nil {
		return err
	}
	if c.Recursive {
		return os.RemoveAll(name)
	}
	if err := os.Remove(name); !errors.Is(err, unix.ENOENT) {
		return err
	}
	return nil
}

func (t *Task) link(ctx context.Context, c *operation.Call) error {
	name := t.locate(operation.Unslashed(c.Path))
	makeAt := func(name string) error {
		if c.Hard {
			return unix.Linkat(unix.AT_FDCWD, t.locate(c.From), unix.AT_FDCWD, name, 0)
		}
		return unix.Symlink(c.From, name)
	}
	err := makeAt(name)
	if errors.Is(err, unix.EEXIST) {
		staged := folderOf(name) + "." + t.host.ownPrefix() + operation.RandomName()
		if err = makeAt(staged); err == nil {
			err = unix.Rename(staged, name)
			_ = unix.Unlink(staged) // a rename onto another link to the same file leaves both
		}
	}
	if err != nil {
		return err
	}
	return t.stat(ctx, c)
}
