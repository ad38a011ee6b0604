package files

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// askAbout names the path in the operation too, so that the host need not start a program for a missing file.
func askAbout(path string, argv ...string) protocol.Op {
	op := program.Query(append(argv, fileattr.Operand(path))...)
	op.Path = path
	return op
}

func stat(t *plugin.Task) error {
	path := t.String("path")
	if path == "" {
		t.Set("stat", value.NewDict("exists", false))
		return nil
	}
	ops := []protocol.Op{{Op: protocol.OpStat, Path: path, Follow: t.Bool("follow")}, statOp(fileattr.Dir(path))}
	if t.Bool("get_checksum") {
		ops[0].Checksum = t.String("checksum_algorithm")
	}
	if t.Bool("get_mime") {
		ops = append(ops, askAbout(path, "file", "--mime-type", "--mime-encoding"))
	}
	if t.Bool("get_attributes") {
		ops = append(ops, askAbout(path, "lsattr", "-vd"))
	}
	results, _ := t.Do(ops...) // a host may lack file and lsattr
	if err := statError(results[0], results[1].Info); err != nil {
		return err
	}
	info := results[0].Info
	if folder := results[1].Info; !info.Exists() && (isLink(info) || !folder.Exists() && isLink(folder)) {
		_, err := t.One(protocol.Op{Op: protocol.OpResolve, Path: path})
		if plugin.Code(err) == protocol.Failed {
			return errors.New("Too many levels of symbolic links")
		}
	}
	found := value.NewDict("exists", info.Exists())
	t.Set("stat", found)
	if !info.Exists() {
		return nil
	}
	found.Update(statFields(path, info))
	found.Update(value.NewDict("blocks", info.Blocks, "block_size", info.BlockSize, "device_type", info.Rdev,
		"readable", info.Readable, "writeable", info.Writable, "executable", info.Executable))
	if info.Checksum != "" {
		found.Set("checksum", info.Checksum)
	}
	if t.Bool("get_mime") {
		addMime(found, results[2])
	}
	if t.Bool("get_attributes") {
		addFlags(found, results[len(results)-1])
	}
	if t.Bool("get_selinux_context") {
		found.Set("selinux_context", contextOf(t, path))
	}
	if info.Type != protocol.TypeLink {
		return nil
	}
	resolved, err := t.One(protocol.Op{Op: protocol.OpResolve, Path: path})
	if plugin.Code(err) == protocol.Failed { // a loop of links
		resolved.Path, err = filepath.Clean(path), nil
	}
	found.Set("lnk_source", resolved.Path)
	found.Set("lnk_target", info.LinkTarget)
	return err
}

// contextOf has None for each part where there is no label.
func contextOf(t *plugin.Task, path string) *value.List {
	result, err := t.One(askAbout(path, "stat", "-c", "%C"))
	if parts := strings.SplitN(strings.TrimSpace(string(result.Stdout)), ":", 4); err == nil && result.RC == 0 && len(parts) >= 3 {
		return value.Strings(parts)
	}
	return value.NewList(nil, nil, nil)
}

// statError is why a file cannot be described, in the system's words, or nil.
func statError(answer protocol.Result, folder *protocol.FileInfo) error {
	switch {
	case answer.Error != nil && answer.Error.Code == protocol.Permission:
		return errors.New("Permission denied")
	case answer.Error != nil:
		return answer.Error
	case folder.Exists() && folder.Type != protocol.TypeDir:
		return errors.New("Not a directory")
	}
	return nil
}

// statFailure is statError for a module that has looked at path on its way to something else.
func statFailure(path string, answer protocol.Result, folder *protocol.FileInfo) error {
	if err := statError(answer, folder); err != nil {
		return errors.New("Failed to get information on remote file (" + path + "): " + err.Error())
	}
	return nil
}

// statFields are the return values that stat and find have in common.
func statFields(path string, info *protocol.FileInfo) *value.Dict {
	fields := value.NewDict("path", path, "mode", fileattr.Octal(info.Mode, 4),
		"isdir", info.Type == protocol.TypeDir, "ischr", info.Type == protocol.TypeChar,
		"isblk", info.Type == protocol.TypeBlock, "isreg", info.Type == protocol.TypeFile,
		"isfifo", info.Type == protocol.TypeFifo, "islnk", info.Type == protocol.TypeLink,
		"issock", info.Type == protocol.TypeSocket,
		"uid", info.UID, "gid", info.GID, "size", info.Size, "inode", info.Inode, "dev", info.Device,
		"nlink", info.Links, "atime", info.Atime, "mtime", info.Mtime, "ctime", info.Ctime)
	for _, bit := range modeBits {
		fields.Set(bit.name, info.Mode&bit.mask != 0)
	}
	if info.Owner != "" {
		fields.Set("pw_name", info.Owner)
	}
	if info.Group != "" {
		fields.Set("gr_name", info.Group)
	}
	return fields
}

var modeBits = []struct {
	name string
	mask int
}{
	{"wusr", 0o200}, {"rusr", 0o400}, {"xusr", 0o100}, {"wgrp", 0o20}, {"rgrp", 0o40}, {"xgrp", 0o10},
	{"woth", 0o2}, {"roth", 0o4}, {"xoth", 0o1}, {"isuid", 0o4000}, {"isgid", 0o2000},
}

func addMime(found *value.Dict, answer protocol.Result) {
	text := strings.TrimSpace(string(answer.Stdout))
	mime, charset, known := strings.Cut(text[strings.LastIndexByte(text, ':')+1:], "; charset=")
	if !known || answer.RC != 0 {
		mime, charset = "unknown", "unknown"
	}
	found.Set("mimetype", strings.TrimSpace(mime))
	found.Set("charset", charset)
}

var flagNames = map[rune]string{
	'A': "noatime", 'a': "append", 'c': "compressed", 'C': "nocow", 'd': "nodump", 'D': "dirsync", 'e': "extents",
	'E': "encrypted", 'h': "blocksize", 'i': "immutable", 'I': "indexed", 'j': "journalled", 'N': "inline", 's': "zero",
	'S': "synchronous", 't': "notail", 'T': "blockroot", 'u': "undelete", 'X': "compressedraw", 'Z': "compresseddirty",
}

func addFlags(found *value.Dict, answer protocol.Result) {
	var version value.Value
	var flags string
	if words := strings.Fields(string(answer.Stdout)); answer.RC == 0 && len(words) > 1 {
		version, flags = words[0], strings.ReplaceAll(words[1], "-", "")
	}
	var names []string
	for _, flag := range flags {
		if name, known := flagNames[flag]; known {
			names = append(names, name)
		}
	}
	found.Update(value.NewDict("version", version, "attributes", names, "attr_flags", flags))
}
