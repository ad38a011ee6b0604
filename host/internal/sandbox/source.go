package sandbox

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/wasible/wasible/host/internal/sandbox/grant"
	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/internal/vault"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// A content is what a handle stands for: bytes in memory, or else a file, which is streamed.
type content struct {
	data   []byte
	path   string
	size   int64
	digest string
}

func (c *content) open() (io.ReadCloser, error) {
	if c.path != "" {
		return os.Open(c.path)
	}
	return io.NopCloser(bytes.NewReader(c.data)), nil
}

func inMemory(data []byte) *content {
	sum := sha1.Sum(data)
	return &content{data: data, size: int64(len(data)), digest: hex.EncodeToString(sum[:])}
}

func digestOf(r io.Reader) (digest string, size int64, err error) {
	sum := sha1.New()
	size, err = io.Copy(sum, r)
	return hex.EncodeToString(sum.Sum(nil)), size, err
}

func (g *gate) handle(number int) *content {
	if number < 1 || number > len(g.handles) {
		return nil
	}
	return g.handles[number-1]
}

func (g *gate) hold(c *content, info *protocol.FileInfo) {
	g.handles = append(g.handles, c)
	info.Handle, info.Size, info.Checksum = len(g.handles), c.size, c.digest
}

func (g *gate) readHandle(op *protocol.Op) protocol.Result {
	held := g.handle(op.Handle)
	if held == nil || op.Offset < 0 || op.Limit < 0 {
		return failed(protocol.Invalid, "there is no handle %d, or the offset or limit is negative", op.Handle)
	}
	var source io.ReaderAt = bytes.NewReader(held.data)
	if held.path != "" {
		file, err := os.Open(held.path)
		if err != nil {
			return failure(err)
		}
		defer func() { _ = file.Close() }()
		source = file
	}
	data, err := io.ReadAll(io.NewSectionReader(source, op.Offset, cmp.Or(g.readLimit(op.Limit), held.size)))
	if err != nil {
		return failure(err)
	}
	return protocol.Result{Data: data, Digest: held.digest, Info: &protocol.FileInfo{Type: protocol.TypeFile, Size: held.size}}
}

// named returns the file that an option names, as the task wrote it.
func (g *gate) named(op *protocol.Op) (string, error) {
	names := grant.Texts(g.written.At(op.Option))
	if g.isLent(op) {
		names = grant.Texts(g.options.At(op.Option))
	}
	if fields, isDict := g.written.At(op.Option).(*value.Dict); isDict { // the fields of a form, some of them files
		names = nil
		for _, field := range fields.All() {
			details, _ := field.(*value.Dict)
			name, _ := details.At("filename").(string)
			names = append(names, name)
		}
	}
	if op.Index < 0 || op.Index >= len(names) || names[op.Index] == "" {
		return "", fmt.Errorf("the task names no file in the option %s%s", op.Option, g.unbound)
	}
	if !op.FirstWord {
		return names[op.Index], nil
	}
	words, err := shlex.Split(names[op.Index])
	if err != nil || len(words) == 0 {
		return "", cmp.Or(err, fmt.Errorf("the task names no file in the option %s", op.Option))
	}
	if whole := names[op.Index]; g.policy.Trust.MayEvadeGrant() && words[0] != whole && !g.isCommandLine(op, whole, words[0]) {
		return "", fmt.Errorf("the option %s is not a command line that starts with a regular file, so first_word does not apply", op.Option)
	}
	return words[0], nil
}

// isCommandLine keeps a plugin from cutting a path at a space, which would give it a file or folder that the task did not name.
func (g *gate) isCommandLine(op *protocol.Op, whole, first string) bool {
	if g.task.Controller == nil || op.Op == protocol.OpSave {
		return false
	}
	folders := []string{"files", "templates"}
	for _, folder := range folders {
		if _, err := g.task.Controller.FindFile(folder, whole); err == nil {
			return false
		}
	}
	if !slices.Contains(folders, sourceFolder(op)) {
		return false
	}
	path, err := g.task.Controller.FindFile(sourceFolder(op), first)
	if err != nil {
		return true // it is reported as missing
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func sourceFolder(op *protocol.Op) string {
	if op.Op == protocol.OpRender {
		return "templates"
	}
	return cmp.Or(op.Name, "files")
}

type sourceKey struct {
	op, path    string
	raw, follow bool
}

// source serves source and render. Asking again gives the same handles, and costs no more memory.
func (g *gate) source(op *protocol.Op) protocol.Result {
	folder := sourceFolder(op)
	name, err := g.named(op)
	if err != nil {
		return failed(protocol.Invalid, "%s", err)
	}
	if g.task.Controller == nil || folder != "files" && folder != "templates" {
		return failed(protocol.Invalid, "a source is looked for in a project's files or templates")
	}
	path, err := g.task.Controller.FindFile(folder, name)
	if err != nil {
		path = searchpath.Path{Base: g.task.Dir}.Resolve(name) // a caller is not to learn what is missing outside its grant
	}
	if refusal := g.whyNotLent(op, path); refusal != nil {
		return g.refuse(op, refusal)
	} else if err != nil {
		return failure(err)
	}
	key := sourceKey{op.Op, path, op.Raw, op.Follow}
	result, known := g.sources[key]
	if !known {
		result, err = g.load(op, name, path)
		if err != nil && op.Op == protocol.OpRender && result.Info != nil {
			// not_found would say that the template is missing, where it is only a file that it includes.
			return failed(protocol.Failed, "%s", err)
		}
		if err != nil {
			return failure(err)
		}
		if g.sources == nil {
			g.sources = map[sourceKey]protocol.Result{}
		}
		g.sources[key] = result
	}
	return result
}

func (g *gate) load(op *protocol.Op, name, path string) (protocol.Result, error) {
	stat, err := os.Stat(path)
	if err != nil {
		return protocol.Result{}, err
	}
	result := protocol.Result{Path: path, Info: fileInfo(stat)}
	switch {
	case op.Op == protocol.OpRender:
		var text []byte
		text, err = g.task.Controller.Render(g.ctx, templateAt(name, path, g.written))
		g.hold(inMemory(text), result.Info)
	case stat.IsDir():
		result.Entries, err = g.loadFolder(op, path, "", []fs.FileInfo{stat})
		slices.SortFunc(result.Entries, func(a, b protocol.FileInfo) int { return strings.Compare(a.Path, b.Path) })
	default:
		err = g.loadFile(op, path, result.Info)
	}
	result.Handle = result.Info.Handle
	return result, err
}

func (g *gate) loadFile(op *protocol.Op, path string, info *protocol.FileInfo) error {
	if info.Type != protocol.TypeFile {
		return errors.New(path + " is not a regular file")
	}
	if refusal := g.whyNotLent(op, path); refusal != nil {
		return g.refuse(op, refusal).Error
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	head, err := io.ReadAll(io.LimitReader(file, 64))
	if err != nil {
		return err
	}
	if vault.IsEncrypted(head) && !op.Raw {
		data, err := g.task.Controller.ReadFile(path)
		if errors.Is(err, vault.ErrNoSecrets) {
			// Ansible's loader says this, whichever module has asked for the file.
			return errors.New("A vault password or secret must be specified to decrypt " + filepath.Clean(path))
		}
		if g.isLent(op) && (!g.lender.policy.OpensVaults() || g.lender.whyTextPrivate(path, string(data)) != nil) {
			return g.refuse(op, &grant.Refusal{Reason: "the task does not name that vault"}).Error
		}
		g.hold(inMemory(data), info)
		return err
	}
	digest, size, err := digestOf(io.MultiReader(bytes.NewReader(head), file))
	g.hold(&content{path: path, size: size, digest: digest}, info)
	return err
}

// mayFollow lets an outside plugin follow a link out of a source folder only if the task asks for that, and never to a withheld file.
func (g *gate) mayFollow(root, link string) bool {
	real := searchpath.Real(link)
	if _, isWithin := below(searchpath.Real(root), real); isWithin || !g.policy.Trust.MayEvadeGrant() {
		return true
	}
	isAsked := slices.ContainsFunc([]string{"follow", "local_follow"}, func(option string) bool {
		asks, _ := value.AsBool(g.written.At(option))
		return asks
	})
	g.noteLoginFiles()
	return isAsked && !slices.ContainsFunc(g.sandbox.withheld.absolute(), func(file string) bool {
		_, holds := below(real, searchpath.Real(file))
		return holds
	})
}

// loadFolder describes all below root/below. A link that leads nowhere, or back
// to a folder that holds it, stays a link even if links are followed.
func (g *gate) loadFolder(op *protocol.Op, root, below string, parents []fs.FileInfo) ([]protocol.FileInfo, error) {
	names, err := os.ReadDir(root + "/" + below)
	if err != nil {
		return nil, err
	}
	// A folder's own files come first, so that an error names the file that Ansible's would.
	slices.SortStableFunc(names, func(a, b fs.DirEntry) int { return cmp.Compare(a.Type()&fs.ModeDir, b.Type()&fs.ModeDir) })
	var entries []protocol.FileInfo
	for _, name := range names {
		stat, err := name.Info()
		if err != nil {
			return nil, err
		}
		relative := filepath.Join(below, name.Name())
		path := root + "/" + relative
		var linkTarget string
		if stat.Mode()&fs.ModeSymlink != 0 {
			if linkTarget, err = os.Readlink(path); err != nil {
				return nil, err
			}
			if far, err := os.Stat(path); op.Follow && err == nil && g.mayFollow(root, path) && !slices.ContainsFunc(parents, func(p fs.FileInfo) bool { return os.SameFile(p, far) }) {
				stat = far
			}
		}
		info := fileInfo(stat)
		info.Path, info.LinkTarget = relative, linkTarget
		var inner []protocol.FileInfo
		if stat.IsDir() {
			inner, err = g.loadFolder(op, root, relative, append(slices.Clip(parents), stat))
		} else if info.Type != protocol.TypeLink {
			err = g.loadFile(op, path, info)
		}
		if err != nil {
			return nil, err
		}
		entries = append(append(entries, *info), inner...)
	}
	return entries, nil
}

var fileTypes = map[fs.FileMode]string{
	0: protocol.TypeFile, fs.ModeDir: protocol.TypeDir, fs.ModeSymlink: protocol.TypeLink, fs.ModeNamedPipe: protocol.TypeFifo,
	fs.ModeSocket: protocol.TypeSocket, fs.ModeDevice: protocol.TypeBlock, fs.ModeDevice | fs.ModeCharDevice: protocol.TypeChar,
}

func fileInfo(stat fs.FileInfo) *protocol.FileInfo {
	raw := stat.Sys().(*syscall.Stat_t)
	return &protocol.FileInfo{
		Type: fileTypes[stat.Mode().Type()], Mode: int(raw.Mode & 0o7777), UID: int(raw.Uid), GID: int(raw.Gid),
		Size: stat.Size(), Mtime: float64(stat.ModTime().UnixMicro()) / 1e6,
	}
}
