package remote

import (
	"context"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/sdk/protocol"
)

// record is what sh/records.sh has said about one path.
type record struct {
	own, followed *protocol.FileInfo
	linkTarget    string
	sums          []string
	content       *string // in place of sums, for a small file
}

var fileTypes = map[int64]string{
	unix.S_IFREG: protocol.TypeFile, unix.S_IFDIR: protocol.TypeDir, unix.S_IFLNK: protocol.TypeLink,
	unix.S_IFCHR: protocol.TypeChar, unix.S_IFBLK: protocol.TypeBlock, unix.S_IFIFO: protocol.TypeFifo,
	unix.S_IFSOCK: protocol.TypeSocket,
}

var hashes = map[string]func() hash.Hash{
	"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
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
		if !strings.Contains("SFLCD", text[:1]) {
			line, text, _ = strings.Cut(text, "\n")
			sum, path, found := strings.Cut(line, "  ")
			if !found {
				return nil, errGarbled
			}
			at(path).sums = append(at(path).sums, sum)
			continue
		}
		line, text, _ = strings.Cut(text[1:], "//\n")
		switch kind {
		case 'L':
			extra, text, _ = strings.Cut(text, "\x00")
			at(line).linkTarget = strings.TrimSuffix(extra, "\n")
		case 'D':
			size, path, _ := strings.Cut(line, ":")
			n, err := strconv.ParseUint(size, 10, 31)
			if err != nil || int(n) > len(text) {
				return nil, errGarbled
			}
			at(path).content, text = new(text[:n]), text[n:]
		case 'C':
			extra, text, _ = strings.Cut(text, "\n")
			at(line).sums = append(at(line).sums, strings.TrimRight(extra, " -"))
		default:
			info, path := parseStat(line)
			if info == nil {
				return nil, errGarbled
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
		Type: fileTypes[mode&unix.S_IFMT], Mode: int(mode & 0o7777),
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
		info.Checksum = r.sum(hashes[checksum]())
	}
	return info
}

func (r *record) sum(kind hash.Hash) string {
	if r.content != nil {
		_, _ = io.WriteString(kind, *r.content)
		return hex.EncodeToString(kind.Sum(nil))
	}
	if i := slices.IndexFunc(r.sums, func(sum string) bool { return len(sum) == hex.EncodedLen(kind.Size()) }); i >= 0 {
		return r.sums[i]
	}
	return ""
}

func (c *call) wantsInfo() bool {
	return c.is(protocol.OpStat, protocol.OpRead, protocol.OpWrite, protocol.OpMkdir, protocol.OpLink, protocol.OpAttrs) && c.Path != ""
}

func (c *call) follows() bool {
	return c.is(protocol.OpRead, protocol.OpMkdir) || c.Follow && !c.is(protocol.OpLink)
}

// lookScript describes the files of a whole group with one stat, and one
// program for each kind of checksum.
func lookScript(group []*call) string {
	var paths []string
	follow, sums := false, map[string][]string{}
	for _, c := range group {
		if c.wantsInfo() {
			path := shellPath(c.Path)
			paths, follow = append(paths, path), follow || c.follows()
			if c.Checksum != "" && !slices.Contains(sums[c.Checksum], path) {
				sums[c.Checksum] = append(sums[c.Checksum], path)
			}
		}
	}
	if len(paths) == 0 {
		return ":\n"
	}
	script := invoke("_look "+flag(follow), paths...)
	for checksum, paths := range sums {
		script += "; " + invoke("_hash "+checksum+"sum", paths...)
	}
	return script + "; _m look $_flags\n"
}

// receiveLook reads lookScript's answer, for the group's first ran calls.
func (tr *trip) receiveLook(ctx context.Context, group []*call, ran int) error {
	for _, c := range group {
		if c.is(protocol.OpStat) {
			c.result.Info = &protocol.FileInfo{}
		}
	}
	if !slices.ContainsFunc(group, (*call).wantsInfo) {
		return nil
	}
	body, words, err := tr.section(ctx)
	if err != nil {
		return err
	}
	records, err := parseRecords(string(body))
	if err != nil {
		return err
	}
	for _, c := range group[:ran] {
		if !c.wantsInfo() {
			continue
		}
		if len(words) < 2 {
			return errGarbled
		}
		words = words[1:]
		if c.result.Error == nil {
			c.describe(records[shellPath(c.Path)], words[0])
		}
	}
	return nil
}

// describe sets the call's Info from a record and the flags that _access gave.
func (c *call) describe(r *record, flags string) {
	has := func(flag string) bool { return strings.Contains(flags, flag) }
	info := r.info(c.follows(), c.Checksum)
	info.Readable, info.Writable, info.Executable = has("r"), has("w"), has("x")
	c.result.Info = &info
	switch {
	case !c.isQuery():
	case has("h"):
		c.result.Error = complaint(": Permission denied", c.Path)
	case has("e") && !info.Exists():
		c.fail(protocol.Failed, fmt.Sprintf("cannot describe '%s': the target needs the stat program of GNU or BusyBox", c.Path))
	case c.Checksum != "" && info.Checksum == "" && info.Type == protocol.TypeFile && info.Readable:
		c.fail(protocol.Failed, fmt.Sprintf("cannot hash '%s': %ssum is missing on the target, or has failed", c.Path, c.Checksum))
	}
}
