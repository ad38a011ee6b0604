package web

import (
	"cmp"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/webclient"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// download is a response on its way to the task's dest, by way of a temporary file.
type download struct {
	*plugin.Task
	spec    *fileattr.Spec
	dest    string
	info    *protocol.FileInfo // of dest
	staged  string
	scratch string             // the folder made for it in tmp_dest
	badTemp error              // why there is none, which matters only once there is something to save
	fresh   *protocol.FileInfo // of staged
	sum     string             // of staged, by the algorithm asked for
}

func checksumOp(path, algorithm string) protocol.Op {
	return protocol.Op{Op: protocol.OpStat, Path: path, Follow: true, Checksum: algorithm}
}

func newDownload(t *plugin.Task) (*download, error) {
	d := &download{Task: t, spec: fileattr.Deferred(t), dest: t.String("dest")}
	results, _ := t.Do(checksumOp(d.dest, ""), protocol.Op{Op: protocol.OpTemp, Name: "download"})
	if results[1].Error != nil {
		return nil, results[1].Error
	}
	d.info, d.staged = results[0].Info, results[1].Path+"/body" // a dest that cannot be seen fails later
	if folder := t.String("tmp_dest"); folder != "" {
		d.badTemp = d.stageIn(folder)
	}
	return d, nil
}

func (d *download) stageIn(folder string) error {
	switch found, err := d.One(checksumOp(folder, "")); {
	case err != nil || !found.Info.Exists():
		return errors.New(folder + " directory does not exist.")
	case found.Info.Type != protocol.TypeDir:
		return errors.New(folder + " is a file but should be a directory.")
	case d.Check:
		return nil
	}
	scratch := fileattr.Join(folder, ".download-"+rand.Text())
	if _, err := d.One(protocol.Op{Op: protocol.OpMkdir, Path: scratch, Mode: new(0o700)}); err != nil {
		return err
	}
	d.scratch, d.staged = scratch, scratch+"/body"
	return nil
}

func (d *download) close() {
	if d.scratch == "" {
		return
	}
	if _, err := d.One(protocol.Op{Op: protocol.OpRemove, Path: d.scratch, Recursive: true}); err != nil {
		d.Warn(err.Error())
	}
}

func (d *download) intoFolder() bool { return d.info.Exists() && d.info.Type == protocol.TypeDir }

// prepare makes request save its body and, unless forced, spare one that dest already has.
func (d *download) prepare(request *webclient.Request, forced bool) {
	request.Path = d.staged
	if forced {
		request.SuggestHeader("Cache-Control", "no-cache")
	} else if d.info.Exists() && !d.intoFolder() {
		request.SuggestHeader("If-Modified-Since", time.Unix(int64(d.info.Mtime), 0).UTC().Format("Mon, 02 Jan 2006 15:04:05 GMT"))
	}
}

// name settles dest, if that is a folder. A server's name for a file never leads out of it.
func (d *download) name(suggested string) {
	suggested = fileattr.Base(suggested)
	if strings.Trim(suggested, ".") == "" {
		suggested = "index.html"
	}
	if d.intoFolder() {
		d.dest, d.info = fileattr.Join(d.dest, suggested), nil
	}
}

// examine sums both dest and what has come.
func (d *download) examine(algorithm string) error {
	ops := []protocol.Op{checksumOp(d.dest, "sha1"), checksumOp(d.staged, "sha1")}
	if algorithm != "" {
		ops = append(ops, checksumOp(d.staged, algorithm))
	}
	results, err := d.Do(ops...)
	if err != nil {
		return err
	}
	d.info, d.fresh, d.sum = results[0].Info, results[1].Info, results[len(ops)-1].Info.Checksum
	return nil
}

func (d *download) decompress(response *webclient.Response) error {
	if !response.Gzipped() || !d.Bool("decompress") || d.Check {
		return nil
	}
	results, err := d.Do(protocol.Op{Op: protocol.OpRename, From: d.staged, Path: d.staged + ".gz"},
		protocol.Op{Op: protocol.OpExec, Argv: []string{"gzip", "-d", d.staged + ".gz"}})
	if results[0].Error == nil && plugin.Code(err) == protocol.NotFound {
		return d.decompressWithoutGzip()
	}
	if err == nil && results[1].RC != 0 {
		return errors.New("cannot decompress the response: " + string(results[1].Stderr))
	}
	return err
}

// decompressWithoutGzip is the second choice, since the whole body passes through the plugin.
func (d *download) decompressWithoutGzip() error {
	packed, err := d.One(protocol.Op{Op: protocol.OpRead, Path: d.staged + ".gz"})
	if err != nil {
		return err
	}
	body, err := webclient.Gunzip(packed.Data)
	if err == nil {
		_, err = d.One(protocol.Op{Op: protocol.OpWrite, Path: d.staged, Data: body, Mode: &packed.Info.Mode})
	}
	return err
}

// parameter returns one of a header's parameters, such as a filename or a charset.
func parameter(header, name string) string {
	for rest := header; strings.Contains(rest, ";"); {
		_, rest, _ = strings.Cut(rest, ";")
		key, text, _ := strings.Cut(rest, "=")
		if !strings.EqualFold(strings.TrimSpace(key), name) {
			continue
		}
		text, quoted := strings.CutPrefix(strings.TrimSpace(text), `"`)
		if quoted {
			text, _, _ = strings.Cut(text, `"`)
			return text
		}
		text, _, _ = strings.Cut(text, ";")
		return strings.TrimSpace(text)
	}
	return ""
}

// install puts the download in place if it differs, and sets the attributes of dest.
func (d *download) install() error {
	return apart(d.Task, func() error {
		entry, err := d.One(protocol.Op{Op: protocol.OpStat, Path: d.dest})
		if err != nil {
			return err
		}
		if d.info.Exists() && d.info.Checksum == d.fresh.Checksum {
			return d.adjust(entry.Info)
		}
		return d.replace(entry.Info)
	})
}

// replace writes over entry, which is dest without following a link.
func (d *download) replace(entry *protocol.FileInfo) error {
	write, err := d.spec.WriteOp(d.dest, d.info)
	if err == nil && d.info.Exists() && entry.Type == protocol.TypeLink {
		err = d.spec.Inherit(&write, d.info)
	}
	if err != nil {
		return err
	}
	write.From = d.staged
	written, err := d.One(write)
	if plugin.Code(err) == protocol.NotFound {
		return errors.New("Destination " + fileattr.Dir(d.dest) + " does not exist")
	}
	if err != nil {
		return d.spec.WriteError(d.dest, written)
	}
	d.Changed()
	if written.Backup != "" {
		d.Set("backup_file", written.Backup)
	}
	return d.adjust(written.Info)
}

// adjust gives dest its attributes. If entry is a link, its target is left alone.
func (d *download) adjust(entry *protocol.FileInfo) error {
	change, err := d.spec.Apply(d.dest, entry)
	if err == nil && change.Changed() {
		d.Changed()
	}
	return err
}

// apart runs a step whose failure, as in Ansible, tells nothing of the steps before it.
func apart(t *plugin.Task, step func() error) error {
	earlier := t.Result
	t.Result = value.NewDict("changed", false)
	if err := step(); err != nil {
		return err
	}
	if !value.Truthy(t.Result.At("changed")) {
		t.Result.Delete("changed")
	}
	earlier.Update(t.Result)
	t.Result = earlier
	return nil
}

// describe adds the return values of the file that the result names.
func describe(t *plugin.Task) {
	if path := cmp.Or(t.Result.At("path"), t.Result.At("dest")); path != nil {
		fileattr.DescribePath(t, value.Str(path))
	}
}
