package fallback

import (
	"encoding/hex"
	"hash"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/host/internal/remote/shell"
	"github.com/wasible/wasible/sdk/protocol"
)

// record is what sh/records.sh has said about one path.
type record struct {
	own, followed *protocol.FileInfo
	linkTarget    string
	sums          []string
}

func parseRecords(text string) (map[string]*record, error) {
	records := map[string]*record{}
	at := func(path string) *record {
		if records[path] == nil {
			records[path] = &record{}
		}
		return records[path]
	}
	for text != "" {
		var line, extra string
		kind := text[0]
		if !strings.Contains("SFLC", text[:1]) {
			line, text, _ = strings.Cut(text, "\n")
			sum, path, found := strings.Cut(line, "  ")
			if !found {
				return nil, shell.ErrGarbled
			}
			at(path).sums = append(at(path).sums, sum)
			continue
		}
		line, text, _ = strings.Cut(text[1:], "//\n")
		switch kind {
		case 'L':
			extra, text, _ = strings.Cut(text, "\x00")
			at(line).linkTarget = strings.TrimSuffix(extra, "\n")
		case 'C':
			extra, text, _ = strings.Cut(text, "\n")
			at(line).sums = append(at(line).sums, strings.TrimRight(extra, " -"))
		default:
			info, path := parseStat(line)
			if info == nil {
				return nil, shell.ErrGarbled
			} else if kind == 'S' {
				at(path).own = info
			} else {
				at(path).followed = info
			}
		}
	}
	return records, nil
}

func parseStat(line string) (*protocol.FileInfo, string) {
	f := strings.SplitN(line, ":", 17)
	if len(f) < 17 {
		return nil, ""
	}
	sound := true
	integer := func(i, base int) int64 {
		n, err := strconv.ParseUint(f[i], base, 64)
		sound = sound && err == nil
		return int64(n)
	}
	seconds := func(i int) float64 {
		n, err := strconv.ParseFloat(f[i], 64)
		sound = sound && err == nil
		return n
	}
	name := func(i int) string {
		if f[i] == "UNKNOWN" {
			return ""
		}
		return f[i]
	}
	mode := integer(0, 16)
	info := &protocol.FileInfo{
		Type: operation.FileType(mode), Mode: int(mode & 0o7777),
		UID: int(integer(1, 10)), GID: int(integer(2, 10)), Owner: name(14), Group: name(15),
		Size: integer(3, 10), Inode: integer(4, 10), Device: integer(5, 10), Links: int(integer(6, 10)),
		Blocks: integer(7, 10), BlockSize: integer(8, 10),
		Rdev:  int64(unix.Mkdev(uint32(integer(9, 16)), uint32(integer(10, 16)))),
		Atime: seconds(11), Mtime: seconds(12), Ctime: seconds(13),
	}
	if !sound {
		return nil, ""
	}
	return info, f[16]
}

// info describes the file, or with follow what it leads to.
func (r *record) info(follow bool, checksum string) protocol.FileInfo {
	var info protocol.FileInfo
	switch {
	case r == nil || r.own == nil:
		return info
	case !follow || r.own.Type != protocol.TypeLink:
		info = *r.own
	case r.followed != nil:
		info = *r.followed
	}
	info.LinkTarget = r.linkTarget
	if checksum != "" && info.Type == protocol.TypeFile {
		info.Checksum = r.sum(operation.Hashes[checksum]())
	}
	return info
}

func (r *record) sum(kind hash.Hash) string {
	if i := slices.IndexFunc(r.sums, func(sum string) bool { return len(sum) == hex.EncodedLen(kind.Size()) }); i >= 0 {
		return r.sums[i]
	}
	return ""
}

// describe sets the call's Info from a file's records and the flags that _access gave.
func describe(c *operation.Call, text, flags string) error {
	records, err := parseRecords(text)
	if err != nil {
		return err
	}
	has := func(flag string) bool { return strings.Contains(flags, flag) }
	checksum := checksumOf(c)
	info := records[shellPath(c.Path)].info(c.Follows(), checksum)
	info.Readable, info.Writable, info.Executable = has("r"), has("w"), has("x")
	c.Result.Info = &info
	switch {
	case !c.IsQuery():
	case has("h"):
		c.Finish(complaint(": Permission denied", c.Path))
	case has("e") && !info.Exists():
		c.Finish(operation.Failf(protocol.Failed, "cannot describe '%s': without the executor, the host needs the stat program of GNU or BusyBox", c.Path))
	case checksum != "" && info.Checksum == "" && info.Type == protocol.TypeFile && info.Readable:
		c.Finish(operation.Failf(protocol.Failed, "cannot hash '%s': %ssum is missing on the target, or has failed", c.Path, checksum))
	}
	return nil
}

// checksumOf has the host hash a file of which a read may see only a part.
func checksumOf(c *operation.Call) string {
	if c.Kind() == protocol.OpRead && (c.Offset > 0 || c.Limit > 0) {
		return "sha1"
	}
	return c.Checksum
}

func setEntries(c *operation.Call, text string) error {
	records, err := parseRecords(text)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(records)) {
		r := records[name]
		if r.own == nil {
			continue // removed while the tree was being listed
		}
		entry := r.info(c.Follow && r.followed != nil, c.Checksum)
		if entry.Path = strings.TrimPrefix(name, "./"); !operation.IsBelow(entry.Path) {
			return shell.ErrGarbled
		}
		c.Result.Entries = append(c.Result.Entries, entry)
	}
	return nil
}
