package files

import (
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// content is what a file is to hold.
type content struct {
	carry    protocol.Op // its Data, Handle or From
	name     string      // for a dest that is a folder; "" if it has none
	origin   string
	checksum string
	size     int64
	mode     int
}

func fromBytes(data []byte) content {
	sum := sha1.Sum(data)
	return content{carry: protocol.Op{Data: data}, checksum: hex.EncodeToString(sum[:]), size: int64(len(data)), mode: 0o600}
}

func fromHandle(src string, held protocol.Result) content {
	return content{
		carry: protocol.Op{Handle: held.Handle}, name: fileattr.Base(src), origin: held.Path,
		checksum: held.Info.Checksum, size: held.Info.Size, mode: held.Info.Mode,
	}
}

func (c *content) fill(write *protocol.Op) {
	write.Data, write.Handle, write.From = c.carry.Data, c.carry.Handle, c.carry.From
}

// delivery puts one file at the task's dest.
type delivery struct {
	*plugin.Task
	content
	spec *fileattr.Spec
	dest string
	old  *protocol.FileInfo
}

func newDelivery(t *plugin.Task, spec *fileattr.Spec, c content) *delivery {
	d := &delivery{Task: t, content: c, spec: spec, dest: t.String("dest")}
	if d.intoFolder() && c.name != "" {
		d.dest += c.name
	}
	return d
}

func (d *delivery) intoFolder() bool { return strings.HasSuffix(d.String("dest"), "/") }

func (d *delivery) forced() bool { return d.Bool("force") || !d.Has("force") }

// queries look at dest and, if its name suggests a folder, at the file in it.
func (d *delivery) queries() []protocol.Op {
	ops := []protocol.Op{checksumOp(d.dest)}
	base := fileattr.Base(d.dest)
	if d.name != "" && !strings.HasPrefix(d.name, base) && !strings.Contains(strings.TrimSuffix(base, ".d"), ".") {
		ops = append(ops, checksumOp(fileattr.Join(d.dest, d.name)))
	}
	return ops
}

// locate settles dest and old from the answers to queries.
func (d *delivery) locate(answers []protocol.Result) error {
	found := answers[0]
	if d.name == "" && (d.intoFolder() || is(found.Info, protocol.TypeDir)) {
		return errors.New("can not use content with a dir as dest")
	}
	if is(found.Info, protocol.TypeDir) && !d.intoFolder() {
		d.dest = fileattr.Join(d.dest, d.name)
		if len(answers) > 1 {
			found = answers[1]
		} else {
			found, _ = d.One(checksumOp(d.dest))
		}
	}
	if found.Error != nil {
		return errors.New("Failed to get information on remote file (" + d.dest + "): " + found.Error.Message)
	}
	if d.old = found.Info; is(d.old, protocol.TypeDir) {
		return errors.New("Destination " + d.dest + " is a directory")
	}
	return nil
}

// run delivers the file. answers are those to queries, or nil if they are yet to be asked.
func (d *delivery) run(answers []protocol.Result) error {
	if answers == nil {
		answers = d.spec.Inspect(d.dest, d.queries()...)
	}
	if err := d.locate(answers); err != nil {
		return err
	}
	d.Set("dest", d.dest)
	if (d.old.Exists() || isLink(d.old)) && !d.forced() {
		d.Set("src", d.origin)
		return nil
	}
	if d.String("mode") == "preserve" {
		d.spec.Mode = fileattr.Exact(d.mode)
	}
	d.Set("checksum", d.checksum)
	if isLink(d.old) && !d.Bool("follow") || !d.old.Exists() || d.old.Checksum != d.checksum {
		return d.replace()
	}
	change, err := d.spec.Apply(d.dest, d.old)
	if err != nil {
		return err
	}
	if change.Changed() {
		d.Changed()
	}
	before, after := value.NewDict("path", d.dest), value.NewDict("path", d.dest)
	before.Update(change.Before)
	after.Update(change.After)
	d.Set("diff", value.NewDict("before", before, "after", after))
	d.Set("path", d.dest)
	if d.carry.From != "" {
		d.Set("src", d.origin)
	}
	fileattr.Describe(d.Task, change.Info)
	return nil
}

func (d *delivery) replace() error {
	if expected := d.String("checksum"); expected != "" && expected != d.checksum {
		d.Set("expected_checksum", expected)
		return errors.New("Copied file does not match the expected checksum. Transfer failed.")
	}
	d.Set("diff", value.NewList())
	if d.Diff && d.carry.From == "" {
		diffs, err := contentDiffs(d.Task, []replacement{{&d.content, d.dest, d.old}})
		if err != nil {
			return err
		}
		d.Set("diff", diffs)
	}
	if !d.Check {
		if err := d.write(); err != nil {
			return err
		}
	}
	d.Changed()
	return nil
}

func (d *delivery) write() error {
	old := d.old
	if isLink(old) && !d.Bool("follow") {
		old = &protocol.FileInfo{Type: protocol.TypeLink}
	}
	write, err := d.spec.WriteOp(d.dest, old)
	if err != nil {
		return err
	}
	d.fill(&write)
	write.Follow = d.Bool("follow")
	var ops []protocol.Op
	if d.intoFolder() && !old.Exists() {
		mkdir, err := folderOp(d.Task, d.spec, fileattr.Dir(d.dest))
		if err != nil {
			return err
		}
		ops = append(ops, mkdir)
	}
	results, _ := d.Do(append(ops, write, protocol.Op{Op: protocol.OpStat, Path: d.dest, Follow: true, Checksum: "md5"})...)
	for _, result := range results[:len(ops)+1] {
		if result.Error != nil {
			return d.spec.WriteError(d.dest, result)
		}
	}
	written, summed := results[len(ops)], results[len(ops)+1]
	if written.Backup != "" {
		d.Set("backup_file", written.Backup)
	}
	d.Set("src", cmp.Or(d.origin, d.dest))
	if d.Set("md5sum", nil); summed.Info.Exists() && summed.Info.Checksum != "" {
		d.Set("md5sum", summed.Info.Checksum)
	}
	change, err := d.spec.WithMode(nil).Apply(d.dest, written.Info)
	if err == nil {
		fileattr.Describe(d.Task, change.Info)
	}
	return err
}

// folderOp makes a folder and its parents with the task's owner and directory_mode.
func folderOp(t *plugin.Task, spec *fileattr.Spec, path string) (protocol.Op, error) {
	mkdir := protocol.Op{Op: protocol.OpMkdir, Path: path, Parents: true}
	mode, err := fileattr.ParseMode(t.Options.At("directory_mode"))
	if err != nil {
		return mkdir, err
	}
	return mkdir, spec.WithMode(mode).Stamp(&mkdir, nil)
}
