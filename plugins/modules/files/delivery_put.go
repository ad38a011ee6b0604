package files

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// put writes the content unless dest has it, and reports as Ansible's copy module does.
func (d *delivery) put() error {
	if expected := d.String("checksum"); expected != "" && expected != d.checksum {
		return wrongChecksum(d.Task, d.checksum)
	}
	path, err := d.realDest()
	if d.intoFolder() && d.folder.Exists() && d.folder.Type != protocol.TypeDir {
		path = d.given
	}
	if !strings.Contains(d.given, "/") && !d.throughLink() {
		path = "./" + path
	}
	switch {
	case err != nil:
		return err
	case d.makesFolder() && d.Check:
		wouldMakeFolder(d.Task, d.dest)
		return nil
	case d.target.Exists() && !d.forced():
		leaveExisting(d.Task, path)
		return nil
	case d.makesFolder() || d.throughLink():
	case !d.folder.Exists():
		return errors.New("Destination directory " + fileattr.Dir(path) + " does not exist")
	case !d.folder.Writable && !d.Bool("unsafe_writes"):
		return errors.New("Destination " + fileattr.Dir(path) + " not writable")
	case d.folder.Type != protocol.TypeDir && !d.Check:
		return errors.New("failed to copy: " + d.origin + " to " + d.given)
	}
	info, err := d.settle()
	if err != nil {
		return err
	}
	d.Result.Update(value.NewDict("dest", path, "src", cmp.Or(d.origin, path), "md5sum", d.md5, "checksum", d.checksum))
	fileattr.Describe(d.Task, info)
	return nil
}

func wrongChecksum(t *plugin.Task, found value.Value) error {
	t.Result.Update(value.NewDict("checksum", found, "expected_checksum", t.String("checksum")))
	return errors.New("Copied file does not match the expected checksum. Transfer failed.")
}

func (d *delivery) makesFolder() bool { return d.intoFolder() && !d.folder.Exists() }

func wouldMakeFolder(t *plugin.Task, dest string) {
	t.Changed()
	t.Set("msg", "dest directory "+fileattr.Dir(dest)+" would be created")
	t.Set("src", t.String("src"))
}

func leaveExisting(t *plugin.Task, dest string) {
	t.Result.Update(value.NewDict("msg", "file already exists", "src", t.String("src"), "dest", dest))
	fileattr.DescribePath(t, dest)
}

// settle gives dest its content and attributes, and describes it as it then is.
func (d *delivery) settle() (*protocol.FileInfo, error) {
	if !d.holdsContent() && !d.Check {
		return d.write()
	}
	if d.md5 == nil && d.holdsContent() {
		summed, _ := d.One(md5Op(d.dest))
		d.md5 = md5Of(summed)
	}
	var info *protocol.FileInfo
	if d.target.Exists() {
		info = d.own
		if d.throughLink() {
			info = d.target
		}
		change, err := d.apply(info)
		if err != nil {
			return nil, err
		}
		info = change.Info
	}
	if !d.holdsContent() {
		d.Changed()
	}
	return info, nil
}

func (d *delivery) write() (*protocol.FileInfo, error) {
	write, err := d.writeOp()
	if err != nil {
		return nil, err
	}
	var ops []protocol.Op
	if d.makesFolder() {
		mkdir, err := folderOp(d.Task, d.spec, fileattr.Dir(d.dest))
		if err != nil {
			return nil, err
		}
		ops = append(ops, mkdir)
	}
	at := len(ops)
	ops = append(ops, write)
	if d.onTarget() {
		ops = append(ops, protocol.Op{Op: protocol.OpAttrs, Path: d.dest, Follow: true, Mtime: &d.mtime})
	} else if d.md5 == nil {
		ops = append(ops, md5Op(d.dest))
	}
	results, _ := d.Do(ops...) // the time and the MD5 are no reason to fail
	for _, result := range results[:at+1] {
		if result.Error != nil && result.Error.Code == protocol.Permission && write.InPlace && isLink(d.own) && !d.throughLink() {
			return nil, errors.New("failed to copy: " + cmp.Or(d.origin, "content") + " to " + d.dest)
		} else if result.Error != nil {
			return nil, d.spec.WriteError(d.dest, result)
		}
	}
	if d.md5 == nil {
		d.md5 = md5Of(results[len(ops)-1])
	}
	change, err := d.spec.WithMode(nil).Apply(d.dest, results[at].Info)
	if err != nil {
		return nil, err
	}
	if backup := results[at].Backup; backup != "" {
		d.Set("backup_file", backup)
	}
	d.Changed()
	return change.Info, nil
}

func (d *delivery) writeOp() (protocol.Op, error) {
	old := d.own
	if d.throughLink() {
		old = d.target
	}
	takesOver := d.onTarget() && old.Exists()
	if takesOver {
		old = &protocol.FileInfo{Type: protocol.TypeFile, Mode: d.mode}
	}
	write, err := d.wanted().WriteOp(d.dest, old)
	d.fill(&write)
	write.Follow = d.throughLink()
	if err != nil || !takesOver {
		return write, err
	}
	// With remote_src Ansible keeps nothing of the file that it replaces, and takes the source's mode.
	me, err := d.One(protocol.Op{Op: protocol.OpIdentity})
	if err != nil {
		return write, err
	}
	plain := fileattr.Plain(me.Identity, d.folder, false)
	write.Mode = cmp.Or(write.Mode, &d.mode)
	write.Owner, write.Group = cmp.Or(write.Owner, strconv.Itoa(plain.UID)), cmp.Or(write.Group, strconv.Itoa(plain.GID))
	return write, nil
}
