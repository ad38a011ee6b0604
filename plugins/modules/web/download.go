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
	if _, err = t.One(protocol.Op{Op: protocol.OpMkdir, Path: d.scratch, Mode: new(0o700)}); plugin.Code(err) == protocol.NotFound {
		return nil, errors.New(t.String("tmp_dest") + " directory does not exist.")
	}
	return d, err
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

// prepare makes request save its body and, if lazy, spare one that dest already has.
func (d *download) prepare(request *webclient.Request, lazy bool) {
	request.Path = d.staged
	if lazy && d.info.Exists() && !d.intoFolder() && request.Header("If-Modified-Since") == "" {
		request.SetHeader("If-Modified-Since", time.Unix(int64(d.info.Mtime), 0).UTC().Format("Mon, 02 Jan 2006 15:04:05 GMT"))
	}
}

// send is request.Send, but also takes a file: URL.
func send(t *plugin.Task, request *webclient.Request) (*webclient.Response, error) {
	path := webclient.LocalFile(request.HTTP.URL)
	if path == "" {
		return request.Send(t)
	}
	op := protocol.Op{Op: protocol.OpRead, Path: path}
	if t.Check {
		op.Limit = 1
	} else if request.Path != "" {
		op = protocol.Op{Op: protocol.OpWrite, Path: request.Path, From: path}
	}
	result, err := t.One(op)
	response := &webclient.Response{URL: request.HTTP.URL, Body: result.Data, Message: "OK"}
	if response.Status = 200; err != nil {
		response.Status, response.Message = -1, "Request failed: <urlopen error "+err.Error()+">"
	}
	return response, nil
}

// examine settles the name of dest, and sums both it and what has come.
func (d *download) examine(response *webclient.Response, algorithm string) error {
	if d.intoFolder() {
		d.dest = fileattr.Join(d.dest, suggestedName(response))
	}
	ops := []protocol.Op{checksumOp(d.dest, "sha1"), checksumOp(d.staged, "sha1")}
	if algorithm != "" {
		ops = append(ops, checksumOp(d.staged, algorithm))
	}
	if response.Header("Content-Encoding") == "gzip" && d.Bool("decompress") && !d.Check {
		if err := d.decompress(); err != nil {
			return err
		}
	}
	results, err := d.Do(ops...)
	if err != nil {
		return err
	}
	d.info, d.fresh, d.sum = results[0].Info, results[1].Info, results[len(ops)-1].Info.Checksum
	return nil
}

func (d *download) decompress() error {
	results, err := d.Do(protocol.Op{Op: protocol.OpRename, From: d.staged, Path: d.staged + ".gz"},
		protocol.Op{Op: protocol.OpExec, Argv: []string{"gzip", "-d", d.staged + ".gz"}})
	if err == nil && results[1].RC != 0 {
		return errors.New("cannot decompress the response: " + string(results[1].Stderr))
	}
	return err
}

// suggestedName is the server's name for a file, which never leads out of a folder.
func suggestedName(response *webclient.Response) string {
	_, name, _ := strings.Cut(response.Header("Content-Disposition"), "filename=")
	if quoted, isQuoted := strings.CutPrefix(name, `"`); isQuoted {
		name, _, _ = strings.Cut(quoted, `"`)
	} else {
		name, _, _ = strings.Cut(name, ";")
	}
	name = cmp.Or(fileattr.Base(strings.TrimSpace(name)), webclient.FileName(response.URL))
	if strings.Trim(name, ".") == "" {
		return "index.html"
	}
	return name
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
