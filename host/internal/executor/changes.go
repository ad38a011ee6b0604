package executor

import (
	"context"
	"errors"
	"math"
	"path"
	"time"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/executor/place"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

// setAttributes changes only what differs: even a chown to the same owner clears setuid and capabilities.
func setAttributes(p place.Place, follow bool, to owner, mode *int) error {
	st, err := p.Stat(follow)
	if err != nil {
		return err
	}
	changesHands := to.differsFrom(owner{int64(st.Uid), int64(st.Gid)})
	if changesHands {
		if err := p.Chown(int(to.uid), int(to.gid), follow); err != nil {
			return err
		}
	}
	if mode == nil || typeOf(st) == protocol.TypeLink || *mode == int(st.Mode&0o7777) && !changesHands {
		return nil
	}
	return p.Chmod(uint32(*mode))
}

func (t *Task) attrs(ctx context.Context, c *operation.Call) error {
	p, err := t.find(c.Path, fence.Writing|fence.Following.If(c.Follow))
	if err != nil {
		return err
	}
	defer p.Close()
	to, err := t.ownerOf(ctx, c)
	mode := c.Mode
	if err == nil && c.Confinement.Has(fence.FoldersOnly) {
		mode, err = nil, p.ChmodFolder(uint32(modeOr(mode, 0)), fence.NoSetuid)
	}
	if err == nil {
		err = setAttributes(p, c.Follow, to, mode)
	}
	if err == nil && (c.Atime != nil || c.Mtime != nil) {
		err = setTimes(p, c)
	}
	if err != nil {
		return err
	}
	return t.stat(ctx, c)
}

func setTimes(p place.Place, c *operation.Call) error {
	st, err := p.Stat(c.Follow)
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
	return p.SetTimes(times, c.Follow)
}

func timespec(seconds float64) (unix.Timespec, error) {
	whole := math.Floor(seconds)
	return unix.TimeToTimespec(time.Unix(int64(whole), int64(math.Round((seconds-whole)*1e9))))
}

func (t *Task) mkdir(ctx context.Context, c *operation.Call) error {
	to, err := t.ownerOf(ctx, c)
	if err != nil {
		return err
	}
	p, err := t.find(c.Path, fence.Writing|fence.Following|fence.OrParent)
	if p.Close(); isBreach(err) || err != nil && !p.IsHeld() {
		return err
	}
	at := func(name string) (place.Place, error) { return place.Named(name), nil }
	if p.IsHeld() {
		at = func(real string) (place.Place, error) { // the folders on the way to it are its real path's
			if _, missing := stat(real); missing != nil && c.Confinement.Has(fence.NoParents) && !t.guard.Allows(real, fence.Writing) {
				return place.Place{}, fence.OpenParent
			}
			return place.Hold(real)
		}
	}
	_, missing := stat(p.Path)
	if err := makeFolder(at, operation.Unslashed(p.Path), c.Parents, to, c.Mode); err != nil {
		return err
	}
	if missing != nil && c.Carry != "" {
		if err := t.carryToFolder(c); err != nil {
			return err
		}
	}
	return t.stat(ctx, c)
}

func makeFolder(at func(string) (place.Place, error), name string, parents bool, to owner, mode *int) error {
	above := operation.Unslashed(place.FolderOf(name))
	if _, err := stat(above); parents && errors.Is(err, unix.ENOENT) && path.Clean(above) != "." {
		if err := makeFolder(at, above, true, to, mode); err != nil {
			return err
		}
	}
	p, err := at(name)
	if err != nil {
		return err
	}
	defer p.Close()
	isThere := func() bool {
		st, _ := p.Stat(true)
		return typeOf(st) == protocol.TypeDir
	}
	if isThere() {
		return nil
	}
	if err := p.Mkdir(uint32(modeOr(mode, 0o777) & 0o777)); err != nil {
		if isThere() { // another task has made it meanwhile
			return nil
		}
		return err
	}
	if err = setAttributes(p, false, to, mode); err != nil {
		_ = p.Rmdir()
	}
	return err
}

func (t *Task) remove(ctx context.Context, c *operation.Call) error {
	p, err := t.find(operation.Unslashed(c.Path), fence.Writing|fence.WholeTree.If(c.Recursive))
	defer p.Close() //nolint:staticcheck // a place that was not found can be closed too
	if err == nil {
		_, err = p.Stat(false)
	}
	if isAbsent(err) {
		return nil
	} else if err != nil {
		return err
	}
	if err := t.backUp(ctx, c); err != nil {
		return err
	}
	if c.Recursive {
		return p.RemoveAll()
	}
	if err := p.Remove(); !errors.Is(err, unix.ENOENT) {
		return err
	}
	return nil
}

func (t *Task) link(ctx context.Context, c *operation.Call) error {
	p, err := t.find(operation.Unslashed(c.Path), fence.Writing)
	if err != nil {
		return err
	}
	defer p.Close()
	makeAt := func(p place.Place) error { return p.Symlink(c.From) }
	if c.Hard {
		file, err := t.guard.FindLinked(c.From)
		if err != nil {
			return err
		}
		defer file.Close()
		if !file.IsHeld() {
			file = place.Named(t.locate(c.From))
		}
		makeAt = func(p place.Place) error { return p.Link(file) }
	} else if err := t.guard.CheckLink(p, c.From); err != nil {
		return err
	}
	if err = makeAt(p); errors.Is(err, unix.EEXIST) {
		staged := p.Beside("." + t.host.ownPrefix() + operation.RandomName())
		if err = makeAt(staged); err == nil {
			err = staged.Rename(p)
			_ = staged.Unlink() // a rename onto another link to the same file leaves both
		}
	}
	if err != nil {
		return err
	}
	return t.stat(ctx, c)
}
