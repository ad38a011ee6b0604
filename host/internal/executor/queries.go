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

	"github.com/wasible/wasible/host/internal/executor/place"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

// isAbsent reports whether a failure to find a file means that there is none.
func isAbsent(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) || errors.Is(err, unix.ENAMETOOLONG)
}

func stat(name string) (*unix.Stat_t, error) { return place.Named(name).Stat(true) }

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
func (t *Task) describe(ctx context.Context, p place.Place, follow bool, checksum string) (info protocol.FileInfo, err error) {
	st, err := p.Stat(false)
	var leadsTo string
	if typeOf(st) == protocol.TypeLink {
		leadsTo, _ = p.Readlink() // some of /proc's cannot be read
		if follow {
			st, err = p.Stat(true)
		}
	}
	if err == nil {
		info = t.infoOf(ctx, st)
	}
	info.LinkTarget = leadsTo
	if checksum != "" && info.Type == protocol.TypeFile {
		if info.Checksum, err = sum(ctx, p, checksum); errors.Is(err, os.ErrPermission) {
			err = nil
		}
	}
	if isAbsent(err) {
		err = nil
	}
	return info, err
}

func sum(ctx context.Context, p place.Place, kind string) (string, error) {
	file, err := p.Open(unix.O_RDONLY|unix.O_NONBLOCK, 0)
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
	info, err := t.inspect(ctx, c)
	c.Result.Info = &info
	if c.IsChange() || isAbsent(err) {
		return nil // a change has been made, even if it hides its own file
	}
	return err
}

func (t *Task) inspect(ctx context.Context, c *operation.Call) (info protocol.FileInfo, err error) {
	how := (fence.Looking | fence.OrParent).If(c.Checksum == "")
	entry, err := t.find(c.Path, how)
	if err != nil {
		return info, err
	}
	defer entry.Close()
	info, err = t.describe(ctx, entry, c.Follows(), c.Checksum)
	end := entry
	if leadsTo := info.LinkTarget; leadsTo != "" && entry.IsHeld() {
		var outside error
		end, outside = t.find(c.Path, how|fence.Following)
		defer end.Close() //nolint:staticcheck // a place that was not found can be closed too
		if c.Follows() {
			if info, err = (protocol.FileInfo{}), outside; err == nil {
				info, err = t.describe(ctx, end, true, c.Checksum)
			}
			info.LinkTarget = leadsTo
		} else if outside != nil {
			return info, err
		}
	}
	if info.Exists() {
		may := func(mode uint32) bool { return end.Access(mode) == nil }
		info.Readable, info.Writable, info.Executable = may(unix.R_OK), may(unix.W_OK), may(unix.X_OK)
	}
	return info, err
}

// open opens a file that a call names, to read it.
func (t *Task) open(name string, flags int) (*os.File, error) {
	p, err := t.find(name, fence.Following)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	return p.Open(unix.O_RDONLY|flags, 0)
}

func (t *Task) read(ctx context.Context, c *operation.Call) error {
	// Without O_NONBLOCK, opening a named pipe would wait for a writer, and could not be given up.
	file, err := t.open(c.Path, unix.O_NONBLOCK)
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
		return place.Real("/", t.host.Dir)
	}
	return unix.Getwd()
}

func (t *Task) resolve(_ context.Context, c *operation.Call) (err error) {
	entry, err := t.find(cmp.Or(c.Path, "."), fence.Looking|fence.OrParent)
	if entry.Close(); isBreach(err) {
		return err
	}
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
	return place.Real(from, name)
}

func (t *Task) which(_ context.Context, c *operation.Call) error {
	if strings.Contains(c.Name, "/") {
		p, err := t.find(c.Name, fence.Following)
		if p.Close(); isBreach(err) {
			return err
		}
	}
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
