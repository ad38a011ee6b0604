package web

import (
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/webclient"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

// download is a response on its way to the task's dest, by way of a temporary file.
type download struct {
	*plugin.Task
	spec    *fileattr.Spec
	dest    string
	info    *protocol.FileInfo // of dest
	staged  string
	scratch string             // the folder made for it in tmp_dest
	fresh   *protocol.FileInfo // of staged
	sum     string             // of staged, by the algorithm asked for
}

func checksumOp(path, algorithm string) protocol.Op {
	return protocol.Op{Op: protocol.OpStat, Path: path, Follow: true, Checksum: algorithm}
}

func newDownload(t *plugin.Task) (*download, error) {
	spec, err := fileattr.FromTask(t)
	if err != nil {
		return nil, err
	}
	d := &download{Task: t, spec: spec, dest: t.String("dest")}
	results, err := t.Do(checksumOp(d.dest, ""), protocol.Op{Op: protocol.OpTemp, Name: "download"})
	d.info, d.staged = results[0].Info, results[1].Path+"/body"
	if err != nil || !t.Has("tmp_dest") || t.Check {
		return d, err
	}
	d.scratch = fileattr.Join(t.String("tmp_dest"), ".download-"+rand.Text())
	d.staged = d.scratch + "/body"
	made, _ := t.Do(checksumOp(t.String("tmp_dest"), ""), protocol.Op{Op: protocol.OpMkdir, Path: d.scratch, Mode: new(0o700)})
	switch folder := made[0].Info; {
	case made[1].Error == nil:
		return d, nil
	case made[0].Error == nil && !folder.Exists():
		return nil, errors.New(t.String("tmp_dest") + " directory does not exist.")
	case made[0].Error == nil && folder.Type != protocol.TypeDir:
		return nil, errors.New(t.String("tmp_dest") + " is a file but should be a directory.")
	}
	return nil, made[1].Error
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
	if suggested = fileattr.Base(suggested); strings.Trim(suggested, ".") == "" {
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
	if err == nil && results[1].RC != 0 {
		return errors.New("cannot decompress the response: " + string(results[1].Stderr))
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
	if d.info.Exists() && d.info.Checksum == d.fresh.Checksum {
		return d.adjust()
	}
	write, err := d.spec.WriteOp(d.dest, d.info)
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
	if d.info = written.Info; written.Backup != "" {
		d.Set("backup_file", written.Backup)
	}
	return d.adjust()
}

func (d *download) adjust() error {
	change, err := d.spec.Apply(d.dest, d.info)
	if err != nil {
		return err
	}
	if d.info = change.Info; change.Changed() {
		d.Changed()
	}
	return nil
}
