package files

import (
	"errors"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// copyTargetTree copies a folder with remote_src.
func copyTargetTree(t *plugin.Task, spec *fileattr.Spec, top *protocol.FileInfo) error {
	src, dest := t.String("src"), t.String("dest")
	inside := fileattr.Join(dest, fileattr.Base(src))
	found, _ := t.Do(statOp(dest), statOp(inside), statOp(fileattr.Dir(dest)),
		protocol.Op{Op: protocol.OpList, Path: fileattr.Join(src, ""), Checksum: "sha1", Follow: t.Bool("local_follow")})
	old, listed, asFolder := found[0].Info, found[3], strings.HasSuffix(dest, "/")
	folder := found[2].Info
	if is(old, protocol.TypeDir) || asFolder {
		dest = inside
	}
	if is(old, protocol.TypeDir) {
		folder = old
	}
	switch {
	case listed.Error != nil:
		return listed.Error
	case t.String("checksum") != "":
		return wrongChecksum(t, nil)
	case !old.Exists() && asFolder && t.Check:
		wouldMakeFolder(t, t.String("dest"))
		return nil
	case !old.Exists() && !asFolder && !found[2].Info.Exists():
		return errors.New("Destination directory " + fileattr.Dir(dest) + " does not exist")
	case !t.Bool("force") && (found[1].Info.Exists() || is(old, protocol.TypeFile)):
		leaveExisting(t, dest)
		return nil
	case folder.Exists() && !folder.Writable && !t.Bool("unsafe_writes"):
		return errors.New("Destination " + fileattr.Dir(dest) + " not writable")
	}
	c, err := newTreeCopy(t, spec, top, listed.Entries)
	if err != nil {
		return err
	}
	c.from, c.onTarget, c.wrapped = src, true, !old.Exists() && !asFolder && c.root != dest
	if err := c.run(); err != nil {
		return err
	}
	t.Result.Update(value.NewDict("dest", dest, "src", src, "checksum", nil, "md5sum", nil))
	fileattr.DescribePath(t, dest)
	return nil
}

func (c *treeCopy) keepTimes() {
	var stamps []protocol.Op
	for i := range c.entries {
		entry := &c.entries[i]
		folder := entry.Path[:max(strings.LastIndexByte(entry.Path, '/'), 0)]
		if entry.Type != protocol.TypeLink && (c.whole[entry.Path] || c.whole[folder]) {
			stamps = append(stamps, protocol.Op{Op: protocol.OpAttrs, Path: c.path(entry), Mtime: &entry.Mtime})
		}
	}
	if !c.Check && len(stamps) > 0 {
		_, _ = c.Do(stamps...) // a time is no reason to fail
	}
}

// ownAll gives the task's owner and group also to what was in the root already, as Ansible does.
func (c *treeCopy) ownAll() error {
	owners := fileattr.New(c.Task)
	owners.Owner, owners.Group = c.spec.Owner, c.spec.Group
	if !owners.Asks() {
		return nil
	}
	listed, err := c.One(protocol.Op{Op: protocol.OpList, Path: fileattr.Join(c.root, "")})
	if err != nil {
		return err
	}
	for i := range listed.Entries {
		listed.Entries[i].Path = fileattr.Join(c.root, listed.Entries[i].Path)
	}
	if own, _ := c.One(lstatOp(c.root)); is(own.Info, protocol.TypeLink) {
		own.Info.Path = c.root
		listed.Entries = append(listed.Entries, *own.Info)
	}
	changed, err := owners.ApplyAll(listed.Entries, nil)
	if changed {
		c.Changed()
	}
	return err
}
