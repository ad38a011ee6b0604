package executor

import (
	"cmp"
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"io"
	"math"
	"os"
	"path"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

// isAbsent reports whether a failure to find a file means that there is none.
func isAbsent(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) || errors.Is(err, unix.ENAMETOOLONG)
}

func lstat(name string) (*unix.Stat_t, error) { return statAt(name, unix.AT_SYMLINK_NOFOLLOW) }

func stat(name string) (*unix.Stat_t, error) { return statAt(name, 0) }

func statAt(name string, flags int) (*unix.Stat_t, error) {
	var st unix.Stat_t
	for {
		// Network and FUSE file systems let the runtime's own signals through.
		if err := unix.Fstatat(unix.AT_FDCWD, name, &st, flags); err == nil {
			return &st, nil
		} else if !errors.Is(err, unix.EINTR) {
			return nil, err
		}
	}
}

// typeOf is the protocol's name for the type of a file, or "" if there is none.
func typeOf(st *unix.Stat_t) string {
	if st == nil {
		return ""
	}
	return operation.FileType(wide(st.Mode))
}

// wide evens out a field whose type depends on the platform.
func wide[T int32 | int64 | uint16 | uint32 | uint64](n T) int64 { return int64(n) }

func (t *Task) infoOf(ctx context.Context, st *unix.Stat_t) protocol.FileInfo {
	seconds := func(t unix.Timespec) float64 { return float64(t.Sec) + float64(t.Nsec)*1e-9 }
	return protocol.FileInfo{
		Type: typeOf(st), Mode: int(st.Mode & 0o7777), Size: st.Size,
		UID: int(st.Uid), GID: int(st.Gid), Owner: t.accounts.name(ctx, users, st.Uid), Group: t.accounts.name(ctx, groups, st.Gid),
		Atime: seconds(st.Atim), Mtime: seconds(st.Mtim), Ctime: seconds(st.Ctim),
		Inode: wide(st.Ino), Device: wide(st.Dev), Rdev: wide(st.Rdev), Links: int(st.Nlink), Blocks: st.Blocks, BlockSize: wide(st.Blksize),
	}
}

// describe gives no Type for a file that is not there. With follow, that includes a link that leads nowhere.
func (t *Task) describe(ctx context.Context, name string, follow bool, checksum string) (info protocol.FileInfo, err error) {
	st, err := lstat(name)
	var leadsTo string
	if typeOf(st) == protocol.TypeLink {
		leadsTo, _ = os.Readlink(name) // some of /proc's cannot be read
		if follow {
			st, err = stat(name)
		}
	}
	if err == nil {
		info = t.infoOf(ctx, st)
	}
	info.LinkTarget = leadsTo
	if checksum != "" && info.Type == protocol.TypeFile {
		if info.Checksum, err = sum(ctx, name, checksum); errors.Is(err, os.ErrPermission) {
			err = nil
		}
	}
	if isAbsent(err) {
		err = nil
	}
	return info, err
}

func sum(ctx context.Context, name, kind string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := operation.Hashes[kind]()
	if err := pour(ctx, hash, file); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// pour is io.Copy that gives up when the context ends.
func pour(ctx context.Context, w io.Writer, r io.Reader) error {
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	for ctx.Err() == nil {
		n, err := r.Read(buffer[:])
		if n > 0 {
			if _, err := w.Write(buffer[:n]); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// stat also ends the changes whose result describes their file.
func (t *Task) stat(ctx context.Context, c *operation.Call) error {
	name := t.locate(c.Path)
	info, err := t.describe(ctx, name, c.Follows(), c.Checksum)
	if info.Exists() {
		may := func(mode uint32) bool { return unix.Access(name, mode) == nil }
		info.Readable, info.Writable, info.Executable = may(unix.R_OK), may(unix.W_OK), may(unix.X_OK)
	}
	c.Result.Info = &info
	if c.IsChange() {
		return nil // it has been made, even if it hides its own file
	}
	return err
}

func (t *Task) read(ctx context.Context, c *operation.Call) error {
	// Without O_NONBLOCK, opening a named pipe would wait for a writer, and could not be given up.
	file, err := os.OpenFile(t.locate(c.Path), os.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
	if errors.Is(err, unix.ENOTDIR) {
		err = unix.ENOENT
	}
	if err != nil {
		return err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	if err := t.stat(ctx, c); err != nil {
		return err
	}
	hash := sha1.New()
	if err := pour(ctx, hash, io.LimitReader(file, c.Offset)); err != nil {
		return err
	}
	wanted := &io.LimitedReader{R: file, N: cmp.Or(c.Limit, math.MaxInt64)}
	if err := pour(ctx, io.MultiWriter(hash, c.Out), wanted); err != nil {
		return err
	}
	if wanted.N == 0 {
		if c.Result.Info.Type != protocol.TypeFile {
			return nil // a device may have no end
		}
		if err := pour(ctx, hash, file); err != nil {
			return err
		}
	}
	c.Result.Digest = hex.EncodeToString(hash.Sum(nil))
	return nil
}

func (t *Task) workingFolder() (string, error) {
	if t.host.Dir != "" {
		return realPath("/", t.host.Dir)
	}
	return unix.Getwd()
}

func (t *Task) resolve(_ context.Context, c *operation.Call) (err error) {
	c.Result.Path, err = t.realPath(c.Path)
	return err
}

func (t *Task) realPath(name string) (_ string, err error) {
	from := "/"
	if !path.IsAbs(name) {
		if from, err = t.workingFolder(); err != nil {
			return "", err
		}
	}
	return realPath(from, name)
}

// realPath follows the links in a path that need not exist.
func realPath(from, rest string) (string, error) {
	const maxLinks = 40
	for links := 0; rest != ""; {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		next := path.Join(from, part)
		if st, _ := lstat(next); typeOf(st) != protocol.TypeLink {
			from = next
			continue
		}
		if links++; links > maxLinks {
			return "", unix.ELOOP
		}
		to, err := os.Readlink(next)
		if err != nil {
			return "", err
		}
		if rest = to + "/" + rest; path.IsAbs(to) {
			from = "/"
		}
	}
	return from, nil
}

func (t *Task) which(_ context.Context, c *operation.Call) error {
	c.Result.Path, _ = findProgram(t.host.Dir, c.Name, searchPath(t.environment(nil))+operation.SystemFolders)
	return nil
}

func (t *Task) variables(_ context.Context, c *operation.Call) error {
	_, err := c.Out.Write(operation.AppendVariables(nil, t.environment(nil)))
	return err
}

func (t *Task) identity(ctx context.Context, c *operation.Call) error {
	dir, err := t.workingFolder()
	c.Result.Identity = &protocol.Identity{
		User: t.accounts.name(ctx, users, uint32(os.Getuid())), UID: os.Getuid(), GID: os.Getgid(), Home: os.Getenv("HOME"), Dir: dir, Umask: umask,
	}
	return err
}

func (t *Task) home(ctx context.Context, c *operation.Call) error {
	if home, set := os.LookupEnv("HOME"); set && c.Name == "" {
		c.Result.Path = home
		return nil
	}
	c.Result.Path = t.accounts.byName(ctx, users, cmp.Or(c.Name, t.accounts.name(ctx, users, uint32(os.Getuid())))).home
	return nil
}
