package files

import (
	"crypto/md5"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

var errContentToFolder = errors.New("can not use content with a dir as dest")

// content is what a file is to hold.
type content struct {
	carry    protocol.Op // its Data, Handle or From
	name     string      // for a dest that is a folder; "" if it has none
	origin   string
	checksum string
	md5      value.Value // nil if it is not known
	size     int64
	mode     int
	mtime    float64 // of a file on the target
}

func fromBytes(data []byte) content {
	sum, weakSum := sha1.Sum(data), md5.Sum(data)
	return content{
		carry: protocol.Op{Data: data}, checksum: hex.EncodeToString(sum[:]), md5: hex.EncodeToString(weakSum[:]),
		size: int64(len(data)), mode: 0o600,
	}
}

func fromHandle(src string, held protocol.Result) content {
	return content{
		carry: protocol.Op{Handle: held.Handle}, name: fileattr.Base(src), origin: held.Path,
		checksum: held.Info.Checksum, size: held.Info.Size, mode: held.Info.Mode,
	}
}

func (c *content) fill(write *protocol.Op) {
	write.Data, write.Handle, write.From, write.Carry = c.carry.Data, c.carry.Handle, c.carry.From, c.carry.Carry
}

func (c *content) onTarget() bool { return c.carry.From != "" }

// delivery puts one file at the task's dest.
//
// Ansible does that in two stages, whose results differ. Its action, here send, compares a file
// of the project with the host's. Its module, here put, is called only if they differ, or for remote_src.
type delivery struct {
	*plugin.Task
	content
	spec          *fileattr.Spec
	given, source string // dest and src, as the task names them
	dest          string // the file

	own, target *protocol.FileInfo // dest itself, and what it leads to
	folder      *protocol.FileInfo // the one that holds it
	behindLink  bool               // the task's dest is a link to that folder
}

func newDelivery(t *plugin.Task, spec *fileattr.Spec, c content) *delivery {
	d := &delivery{Task: t, content: c, spec: spec, given: t.String("dest"), source: c.origin, dest: t.String("dest")}
	if d.intoFolder() {
		d.dest += c.name
	}
	return d
}

func (d *delivery) intoFolder() bool { return strings.HasSuffix(d.given, "/") }

func (d *delivery) forced() bool { return d.Bool("force") || !d.Has("force") }

// throughLink reports whether the file to write is the target of a link. A link that leads nowhere is replaced.
func (d *delivery) throughLink() bool { return d.Bool("follow") && isLink(d.own) && d.target.Exists() }

func (d *delivery) holdsContent() bool {
	return d.target.Exists() && d.target.Checksum == d.checksum && (!isLink(d.own) || d.throughLink())
}

// queries look at dest and, if its name suggests a folder, at the file in it.
func (d *delivery) queries() []protocol.Op {
	ops := []protocol.Op{lstatOp(d.dest), checksumOp(d.dest), statOp(fileattr.Dir(d.dest))}
	base := fileattr.Base(d.dest)
	if d.name != "" && !strings.HasPrefix(d.name, base) && !strings.Contains(strings.TrimSuffix(base, ".d"), ".") {
		inside := fileattr.Join(d.dest, d.name)
		ops = append(ops, lstatOp(inside), checksumOp(inside))
	}
	return ops
}

// locate settles dest, and what is there, from the answers to queries.
func (d *delivery) locate(answers []protocol.Result) error {
	own, target := answers[0], answers[1]
	d.folder = answers[2].Info
	if is(target.Info, protocol.TypeDir) && !d.intoFolder() {
		if d.name == "" {
			if isLink(own.Info) && !d.Bool("follow") && !d.forced() { // the link is there, so nothing is written
				d.own = own.Info
				return nil
			}
			return errContentToFolder
		}
		d.dest, d.folder, d.behindLink = fileattr.Join(d.dest, d.name), target.Info, isLink(own.Info)
		inside := answers[3:]
		if len(inside) == 0 {
			inside, _ = d.Do(lstatOp(d.dest), checksumOp(d.dest))
		}
		own, target = inside[0], inside[1]
	}
	d.own, d.target = own.Info, target.Info
	switch {
	case is(d.target, protocol.TypeDir):
		return errors.New("Destination " + d.dest + " is a directory")
	case !d.onTarget():
		nearest := d.folder
		if !nearest.Exists() {
			_, nearest = fileattr.MissingFolders(d.Task, fileattr.Dir(d.dest))
		}
		return statFailure(d.dest, target, nearest)
	case target.Error != nil && target.Error.Code == protocol.Permission:
		return errors.New("Destination directory " + fileattr.Dir(d.dest) + " is not accessible")
	case target.Error != nil:
		return target.Error
	}
	return nil
}

// send delivers content from the project.
func (d *delivery) send() error {
	if err := d.locate(d.spec.Inspect(d.dest, d.queries()...)); err != nil {
		if errors.Is(err, errContentToFolder) {
			d.Set("diff", value.NewList())
		}
		return err
	}
	// Unless it follows links, the action sees only the link to a folder, and never a match in that.
	blind, seen := d.behindLink && !d.Bool("follow"), d.own
	if d.Bool("follow") {
		seen = d.target
	}
	if !d.forced() && (blind || seen.Exists()) {
		d.Result.Update(value.NewDict("dest", d.given, "src", d.source))
		return nil
	}
	d.Set("diff", value.NewList())
	if d.Diff && !d.holdsContent() {
		diff, err := d.contentDiff()
		if err != nil {
			return err
		}
		d.Set("diff", value.NewList(diff))
	}
	if d.Check && !d.holdsContent() {
		d.Changed()
		return nil
	}
	d.Set("checksum", d.checksum)
	if d.holdsContent() && !blind {
		return d.adjust()
	}
	return d.put()
}

// adjust sees to the attributes of a file that has the content, and reports as the file module does.
func (d *delivery) adjust() error {
	path, err := d.realDest()
	if err != nil {
		return err
	}
	if d.Check {
		d.spec.WarnOfUnknown(d.target)
	}
	change, err := d.apply(d.target)
	if err != nil {
		return err
	}
	before, after := value.NewDict("path", path), value.NewDict("path", path)
	if fileattr.State(d.target) == "hard" {
		before.Set("state", "hard")
		after.Set("state", "file")
	}
	before.Update(change.Before)
	after.Update(change.After)
	d.Result.Update(value.NewDict("diff", value.NewDict("before", before, "after", after), "path", path, "dest", path))
	fileattr.Describe(d.Task, change.Info)
	return nil
}

func (d *delivery) realDest() (string, error) {
	if !d.throughLink() {
		return d.dest, nil
	}
	resolved, err := d.One(protocol.Op{Op: protocol.OpResolve, Path: d.dest})
	return resolved.Path, err
}

func (d *delivery) wanted() *fileattr.Spec {
	if d.String("mode") == "preserve" {
		return d.spec.WithMode(fileattr.Exact(d.mode))
	}
	return d.spec
}

func (d *delivery) apply(info *protocol.FileInfo) (*fileattr.Change, error) {
	change, err := d.wanted().Apply(d.dest, info)
	if err == nil && change.Changed() {
		d.Changed()
	}
	return change, err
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
