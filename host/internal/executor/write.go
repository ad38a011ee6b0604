package executor

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/executor/place"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

// write stages the content beside its place, and renames it there.
func (t *Task) write(ctx context.Context, c *operation.Call) error {
	dest, err := t.destination(c)
	if err != nil {
		return err
	}
	defer dest.Close()
	to, err := t.ownerOf(ctx, c)
	if err != nil {
		return err
	}
	if st, _ := dest.Stat(false); c.Touches() && typeOf(st) != protocol.TypeLink {
		if err := touch(c, dest, to); err != nil {
			return err
		}
		return t.stat(ctx, c)
	}
	carried, err := t.carried(c)
	if err != nil {
		return err
	}
	staged, file, isBeside, err := t.stage(dest, c)
	if err != nil {
		return err
	}
	defer func() { _, _ = file.Close(), staged.Unlink() }()
	if err := t.fill(ctx, file, c); err != nil {
		return err
	}
	old, _ := dest.Stat(false)
	if typeOf(old) == protocol.TypeLink {
		old = nil
	}
	if old != nil {
		if err := t.guard.CheckRefill(dest, keptMode(c, old)); err != nil {
			return err
		}
	}
	// Away from its folder, the file stays private: that folder may be all that protects it.
	if isBeside {
		if err := dress(file, dest, old, to, c.Mode, carried); err != nil {
			return err
		}
	}
	// A network file system reports a full disk only now, and a file that is open for writing cannot be run.
	if err := file.Close(); err != nil {
		return err
	}
	if err := t.validate(ctx, c, staged.Path); err != nil {
		return err
	}
	if err := t.commit(ctx, c, staged, dest, isBeside, to); err != nil {
		return err
	}
	if old == nil {
		relabel(ctx, dest.Path)
	}
	if strings.HasPrefix(dest.Path, "/etc/") {
		t.accounts = nil
	}
	return t.stat(ctx, c)
}

func (t *Task) destination(c *operation.Call) (dest place.Place, err error) {
	if dest, err = t.find(c.Path, fence.Writing|fence.Following.If(c.Follow)); err != nil {
		return dest, err
	}
	st, _ := dest.Stat(false)
	if c.Follow && typeOf(st) == protocol.TypeLink && !dest.IsHeld() {
		real, err := t.realPath(c.Path)
		if err != nil {
			return dest, err
		}
		dest = place.Named(real)
		st, _ = dest.Stat(false)
	}
	if typeOf(st) == protocol.TypeDir {
		dest.Close()
		return place.Place{}, unix.EISDIR
	}
	return dest, nil
}

func (t *Task) stage(dest place.Place, c *operation.Call) (staged place.Place, file *os.File, isBeside bool, err error) {
	t.host.sweep(dest.Beside("."))
	name := t.host.ownPrefix() + c.NewName()
	staged = dest.Beside("." + name)
	if file, err = staged.Create(); err == nil || !c.InPlace {
		return staged, file, true, err
	}
	scratch, err := t.scratchFolder()
	if err == nil {
		staged = place.Named(scratch + "/" + name)
		file, err = staged.Create()
	}
	return staged, file, false, err
}

// sweep removes what was staged in a folder by processes that no longer live.
func (h *Host) sweep(p place.Place) {
	if _, swept := h.swept.LoadOrStore(p.Path, true); swept {
		return
	}
	folder, err := p.Enter(true)
	if err != nil {
		return
	}
	defer folder.Close()
	for _, name := range folder.Names {
		rest, isStaged := strings.CutPrefix(name, ".wasible-"+h.Tag+"-")
		digits, _, _ := strings.Cut(rest, "-")
		if pid, err := strconv.Atoi(digits); isStaged && err == nil && pid > 0 && errors.Is(unix.Kill(pid, 0), unix.ESRCH) {
			_ = folder.At(name).RemoveAll()
		}
	}
}

func (t *Task) fill(ctx context.Context, staged io.Writer, c *operation.Call) error {
	open := c.Open
	if c.From != "" {
		open = func() (io.ReadCloser, error) { return t.openFile(c.From) }
	} else if open == nil {
		return nil
	}
	content, err := open()
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	return pour(ctx, staged, content)
}

// openFile opens a file to read. Its error names it.
func (t *Task) openFile(name string) (*os.File, error) {
	file, err := t.open(name, 0)
	if err != nil {
		return nil, operation.About(name, err)
	}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		closeAll(file)
		return nil, operation.About(name, unix.EISDIR)
	}
	return file, nil
}

func (t *Task) validate(ctx context.Context, c *operation.Call, staged string) error {
	if len(c.Validate) == 0 {
		return nil
	}
	argv := slices.Clone(c.Validate)
	for i := range argv {
		argv[i] = strings.ReplaceAll(argv[i], "%s", staged)
	}
	cmd, err := t.prepare(ctx, c, argv)
	if err != nil {
		return err
	}
	if cmd.Terms != nil {
		cmd.Terms.Guard = cmd.Terms.Guard.Showing(staged)
	}
	if err := t.run(ctx, c, cmd, nil); err != nil || c.Result.RC == 0 {
		return err
	}
	return operation.Rejected()
}

func (t *Task) commit(ctx context.Context, c *operation.Call, staged, dest place.Place, isBeside bool, to owner) error {
	defer t.host.lock(ctx, dest.Beside("."), c.IfDigest != "")()
	if c.IfDigest != "" {
		digest, err := sum(ctx, dest, "sha1")
		if isAbsent(err) {
			digest, err = protocol.Absent, nil
		}
		if err != nil {
			return err
		} else if digest != c.IfDigest {
			return operation.Conflict(c.Path)
		}
	}
	if err := t.backUp(ctx, c); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if isBeside {
		if err := staged.Rename(dest); err == nil || !c.InPlace {
			return err
		}
	}
	return overwrite(staged, dest, to, c.Mode)
}

// lock keeps other runs' writes out of a folder. Whoever may read the folder can hold
// its lock, and some file systems have none, so in the end the write goes on without it.
func (h *Host) lock(ctx context.Context, folder place.Place, isConditional bool) (unlock func()) {
	patience := 100 * time.Millisecond
	if isConditional {
		patience = 5 * time.Second
		h.editing.Lock()
	}
	fd, err := folder.Descriptor(unix.O_RDONLY|unix.O_DIRECTORY, 0)
	for end := time.Now().Add(patience); err == nil && errors.Is(unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK); {
		if ctx.Err() != nil || time.Now().After(end) {
			break
		}
		time.Sleep(time.Millisecond)
	}
	return func() {
		if err == nil {
			_ = unix.Flock(fd, unix.LOCK_UN) // a child that is being started may hold a copy of the descriptor
			_ = unix.Close(fd)
		}
		if isConditional {
			h.editing.Unlock()
		}
	}
}

// overwrite is for a file that cannot be replaced, such as one that is mounted. Once begun, it is not given up.
func overwrite(staged, dest place.Place, to owner, mode *int) error {
	if err := staged.Chmod(0o600); err != nil {
		return err
	}
	content, err := staged.Open(unix.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer content.Close()
	file, err := dest.Open(unix.O_WRONLY|unix.O_CREAT, uint32(modeOr(mode, 0o666)&0o777))
	if err != nil {
		return err
	}
	defer file.Close()
	// Before the content, so that it is never open to more readers, and after it, since writing clears setuid.
	if err := setAttributes(dest, true, to, mode); err != nil {
		return err
	}
	if st, _ := dest.Stat(true); typeOf(st) == protocol.TypeFile {
		if err := file.Truncate(0); err != nil {
			return err
		}
	}
	if _, err := io.Copy(file, content); err != nil {
		return err
	}
	return errors.Join(file.Close(), setAttributes(dest, true, to, mode))
}

// keptMode is what a write leaves of an old file's mode.
func keptMode(c *operation.Call, old *unix.Stat_t) int {
	if c.Mode != nil {
		return 0
	}
	return int(old.Mode)
}

func modeOr(mode *int, otherwise int) int {
	if mode == nil {
		return otherwise
	}
	return *mode
}

// backUp copies what the path leads to, and puts the copy beside the path itself.
func (t *Task) backUp(ctx context.Context, c *operation.Call) error {
	if !c.Backup {
		return nil
	}
	name := operation.Unslashed(c.Path)
	entry, err := t.find(name, fence.Writing)
	if err != nil {
		return err
	}
	defer entry.Close()
	// The copy has the owner and the powers of its original, so reading that is not enough.
	file, err := t.find(name, fence.Writing|fence.Following)
	defer file.Close() //nolint:staticcheck // a place that was not found can be closed too
	if isBreach(err) {
		return err
	} else if old, _ := file.Stat(true); err != nil || typeOf(old) != protocol.TypeFile {
		return nil
	}
	suffix := "." + operation.BackupNumber() + time.Now().Format(".2006-01-02@15:04:05~")
	if err := duplicate(ctx, file, entry.Beside(entry.Base()+suffix)); err != nil {
		return err
	}
	c.Result.Backup = name + suffix
	return nil
}
