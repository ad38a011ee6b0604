package remote

import (
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"os"
	"os/user"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/sdk/protocol"
)

// answerNatively serves the plainest stats and reads of this machine without a
// shell: filters and lookups make them by the thousand. It reports whether it could.
func (t *Target) answerNatively(c *call) bool {
	plain := c.is(protocol.OpStat, protocol.OpRead) && c.Path != "" && c.Checksum == "" && c.Offset == 0 && c.Sink == nil
	if !plain || !t.login.endpoint.Local || becomes(t.become) {
		return false
	}
	path := c.Path
	if dir := t.login.endpoint.Dir; dir != "" && path[0] != '/' {
		path = dir + "/" + path
	}
	info, known := describeNatively(path)
	if !known {
		return false
	}
	if c.is(protocol.OpRead) {
		// A file of size 0 may be one of /proc's, and endless.
		if info.Type != protocol.TypeFile || info.Size == 0 || info.Size > 1<<24 {
			return false
		}
		data, err := os.ReadFile(path)
		if err != nil || c.Limit > 0 && int64(len(data)) > c.Limit {
			return false
		}
		sum := sha1.Sum(data)
		c.result.Data, c.result.Digest = data, hex.EncodeToString(sum[:])
	}
	c.result.Info = info
	return true
}

// describeNatively leaves links to the shell, and owners that only a directory service knows.
func describeNatively(path string) (info *protocol.FileInfo, known bool) {
	var st unix.Stat_t
	if err := unix.Lstat(path, &st); err != nil {
		return &protocol.FileInfo{}, errors.Is(err, unix.ENOENT)
	}
	kind := fileTypes[int64(st.Mode&unix.S_IFMT)]
	owner, ownerErr := user.LookupId(strconv.Itoa(int(st.Uid)))
	group, groupErr := user.LookupGroupId(strconv.Itoa(int(st.Gid)))
	if kind != protocol.TypeFile && kind != protocol.TypeDir || ownerErr != nil || groupErr != nil {
		return nil, false
	}
	seconds := func(t unix.Timespec) float64 { return float64(t.Sec) + float64(t.Nsec)/1e9 }
	may := func(mode uint32) bool { return unix.Access(path, mode) == nil }
	return &protocol.FileInfo{
		Type: kind, Mode: int(st.Mode & 0o7777), Size: st.Size,
		UID: int(st.Uid), GID: int(st.Gid), Owner: owner.Username, Group: group.Name,
		Atime: seconds(st.Atim), Mtime: seconds(st.Mtim), Ctime: seconds(st.Ctim),
		Inode: int64(st.Ino), Device: int64(st.Dev), Links: int(st.Nlink), Blocks: st.Blocks, BlockSize: wide(st.Blksize),
		Readable: may(unix.R_OK), Writable: may(unix.W_OK), Executable: may(unix.X_OK),
	}, true
}

// wide evens out a field whose size depends on the platform.
func wide[T int32 | int64](n T) int64 { return int64(n) }
