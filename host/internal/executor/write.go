package executor

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

// write stages the content beside its place, and renames it there.
func (t *Task) write(ctx context.Context, c *operation.Call) error {
	dest, err := t.destination(c)
	if err != nil {
		return err
	}
	to, err := t.ownerOf(ctx, c)
	if err != nil {
		return err
	}
	staged, isBeside, err := t.stage(dest, c)
	if err != nil {
		return err
	}
	defer os.Remove(staged.Name())
	defer staged.Close()
	if err := t.fill(ctx, staged, c); err != nil {
		return err
	}
	old, _ := lstat(dest)
	if typeOf(old) == protocol.TypeLink {
		old = nil
	}
	// Away from its folder, the file stays private: that folder may be all that protects it.
	if isBeside {
		if err := dress(staged, dest, old, to, c.Mode); err != nil {
			return err
		}
	}
	// A network file system reports a full disk only now, and a file that is open for writing cannot be run.
	if err := staged.Close(); err != nil {
		return err
	}
	if err := t.validate(ctx, c, staged.Name()); err != nil {
		return err
	}
	if err := t.commit(ctx, c, staged.Name(), dest, isBeside, to); err != nil {
		return err
	}
	if old == nil {
		relabel(ctx, dest)
	}
	if strings.HasPrefix(dest, "/etc/") {
		t.accounts = nil
	}
	return t.stat(ctx, c)
}

func (t *Task) destination(c *operation.Call) (dest string, err error) {
	dest = t.locate(c.Path)
	st, _ := lstat(dest)
	if c.Follow && typeOf(st) == protocol.TypeLink {
		if dest, err = t.realPath(c.Path); err != nil {
			return "", err
		}
		st, _ = lstat(dest)
	}
	if typeOf(st) == protocol.TypeDir {
		return "", unix.EISDIR
	}
	return dest, nil
}

// folderOf ends in a slash.
func folderOf(name string) string {
	if folder, _ := path.Split(name); folder != "" {
		return folder
	}
	return "./"
}

// create makes a private file. A folder's default ACL gives no one more than its mode does.
func create(name string) (*os.File, error) {
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

func (t *Task) stage(dest string, c *operation.Call) (staged *os.File, isBeside bool, err error) {
	t.host.sweep(folderOf(dest))
	name := t.host.ownPrefix() + c.NewName()
	staged, err = create(folderOf(dest) + "." + name)
	if err == nil || !c.InPlace {
		return staged, true, err
	}
	scratch, err := t.scratchFolder()
	if err == nil {
		staged, err = create(scratch + "/" + name)
	}
	return staged, false, err
}

// sweep removes what was staged in a folder by processes that no longer live.
func (h *Host) sweep(folder string) {
	if _, swept := h.swept.LoadOrStore(folder, true); swept {
		return
	}
	names, _ := namesIn(folder)
	for _, name := range names {
		rest, isStaged := strings.CutPrefix(name, ".wasible-"+h.Tag+"-")
		digits, _, _ := strings.Cut(rest, "-")
		if pid, err := strconv.Atoi(digits); isStaged && err == nil && pid > 0 && errors.Is(unix.Kill(pid, 0), unix.ESRCH) {
			_ = os.RemoveAll(folder + name)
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
	if st, _ := stat(t.locate(name)); typeOf(st) == protocol.TypeDir {
		return nil, operation.About(name, unix.EISDIR)
	}
	file, err := os.Open(t.locate(name))
	return file, operation.About(name, err)
}

func (t *Task) validate(ctx context.Context, c *operation.Call, staged string) error {
	if len(c.Validate) == 0 {
		return nil
	}
	argv := slices.Clone(c.Validate)
	for i := range argv {
		argv[i] = strings.ReplaceAll(argv[i], "%s", staged)
	}
	if err := t.run(ctx, c, argv, nil); err != nil || c.Result.RC == 0 {
		return err
	}
	return operation.Rejected()
}

func (t *Task) commit(ctx context.Context, c *operation.Call, staged, dest string, isBeside bool, to owner) error {
	defer t.host.lock(ctx, folderOf(dest), c.IfDigest != "")()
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
		if err := unix.Rename(staged, dest); err == nil || !c.InPlace {
			return err
		}
	}
	return overwrite(staged, dest, to, c.Mode)
}

// lock keeps other runs' writes out of a folder. Whoever may read the folder can hold
// its lock, and some file systems have none, so in the end the write goes on without it.
func (h *Host) lock(ctx context.Context, folder string, isConditional bool) (unlock func()) {
	patience := 100 * time.Millisecond
	if isConditional {
		patience = 5 * time.Second
		h.editing.Lock()
	}
	fd, err := unix.Open(folder, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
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
func overwrite(staged, dest string, to owner, mode *int) error {
	if err := unix.Chmod(staged, 0o600); err != nil {
		return err
	}
	content, err := os.Open(staged)
	if err != nil {
		return err
	}
	defer content.Close()
	file, err := os.OpenFile(dest, os.O_WRONLY|os.O_CREATE, os.FileMode(modeOr(mode, 0o666)).Perm())
	if err != nil {
		return err
	}
	defer file.Close()
	// Before the content, so that it is never open to more readers, and after it, since writing clears setuid.
	if err := setAttributes(dest, true, to, mode); err != nil {
		return err
	}
	if st, _ := stat(dest); typeOf(st) == protocol.TypeFile {
		if err := file.Truncate(0); err != nil {
			return err
		}
	}
	if _, err := io.Copy(file, content); err != nil {
		return err
	}
	return errors.Join(file.Close(), setAttributes(dest, true, to, mode))
}

func modeOr(mode *int, otherwise int) int {
	if mode == nil {
		return otherwise
	}
	return *mode
}

func (t *Task) backUp(ctx context.Context, c *operation.Call) error {
	name := operation.Unslashed(c.Path)
	old, _ := stat(t.locate(name))
	if !c.Backup || typeOf(old) != protocol.TypeFile {
		return nil
	}
	backup := name + "." + operation.BackupNumber() + time.Now().Format(".2006-01-02@15:04:05~")
	if err := duplicate(ctx, t.locate(name), t.locate(backup), old); err != nil {
		return err
	}
	c.Result.Backup = backup
	return nil
}
