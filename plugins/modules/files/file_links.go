package files

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/protocol"
)

func (f *fileTask) symlink() error {
	src, state := f.String("src"), fileattr.State(f.info)
	if err := f.mayLink(src, state); err != nil {
		return err
	}
	switch {
	case src != "" && f.info.Exists() && f.info.LinkTarget == src:
	case src != "":
		if err := f.link(protocol.Op{Op: protocol.OpLink, Path: f.path, From: src}); err != nil {
			return err
		}
	case state != "link":
		return errors.New("src is required for creating new symlinks")
	case f.Bool("follow") && f.target.Exists():
		src = f.info.LinkTarget
	}
	var err error
	switch {
	case f.target.Exists() || !f.Check && !f.Bool("follow"):
		err = f.adjust()
	case !f.Check:
		f.Warn("Cannot set fs attributes on a non-existent symlink target. follow should be set to False to avoid this.")
	}
	return f.reportSource(src, err)
}

// reportSource adds src to the result of a task that has not failed.
func (f *fileTask) reportSource(src string, err error) error {
	switch {
	case err != nil:
	case src == "":
		f.Set("src", nil)
	default:
		f.Set("src", src)
	}
	return err
}

func (f *fileTask) mayLink(src, state string) error {
	source, sourcePath := f.source, f.besidePath(src)
	if state == "directory" && src != "" && !strings.HasPrefix(src, "/") {
		sourcePath = fileattr.Join(f.path, src) // where Ansible looks, though the link would not lead there
		found, _ := f.One(statOp(sourcePath))
		source = found.Info
	}
	switch {
	case !f.Bool("force") && src != "" && !source.Exists():
		f.Set("src", src)
		return f.fail(`src file does not exist, use "force=yes" if you really want to create the link: ` + sourcePath)
	case !f.Bool("force") && state != "absent" && state != "link":
		return f.fail("refusing to convert from " + state + " to symlink for " + f.path)
	case state == "directory":
		listed, err := f.One(protocol.Op{Op: protocol.OpList, Path: f.path, Depth: 1})
		if len(listed.Entries) > 0 {
			return f.fail("the directory " + f.path + " is not empty, refusing to convert it")
		}
		return err
	}
	return nil
}

// link puts a link in the place of whatever is at path.
func (f *fileTask) link(op protocol.Op) error {
	if is(f.info, protocol.TypeLink) {
		f.note("src", f.info.LinkTarget, op.From)
	}
	f.Changed()
	if f.Check {
		return nil
	}
	if strings.HasSuffix(f.path, "/") { // that names a folder
		return f.linkError(errors.New("[Errno 2] No such file or directory: '"+f.path+"'"), op.From)
	}
	f.spec.ForgetLabels()
	ops := []protocol.Op{op, statOp(f.path)}
	if is(f.info, protocol.TypeDir) {
		ops = slices.Insert(ops, 0, protocol.Op{Op: protocol.OpRemove, Path: f.path})
	}
	results, _ := f.Do(ops...)
	made := results[len(ops)-2]
	if err := cmp.Or(results[0].Error, made.Error); err != nil {
		return f.linkError(err, op.From)
	}
	f.info, f.target = made.Info, results[len(ops)-1].Info
	return nil
}

func (f *fileTask) linkError(err error, src string) error {
	if f.info.Exists() {
		return f.fail("Error while replacing: " + f.whyNotMade(err, src, f.path))
	}
	return f.fail("Error while linking: " + f.whyNotMade(err, src, f.path))
}

func (f *fileTask) hardLink() error {
	src, state := f.String("src"), fileattr.State(f.info)
	var obstacle string
	switch {
	case src == "" && state != "hard":
		return errors.New("src is required for creating new hardlinks")
	case src != "" && !f.source.Exists():
		obstacle = "src does not exist"
	case src == "", state == "hard" && identity(f.info) == identity(f.source), state == "link" && f.info.LinkTarget == src:
		return f.reportSource(src, f.adjust())
	case state == "hard" && !f.Bool("force"):
		obstacle = "Cannot link, different hard link exists at destination"
	case state == "file" && !f.Bool("force"):
		obstacle = "Cannot link, file exists at destination"
	case state == "directory":
		obstacle = "Cannot link: different hard link exists at destination"
	case is(f.source, protocol.TypeDir) && !isLink(f.source) && !f.Check:
		return f.linkError(errors.New("[Errno 1] Operation not permitted: '"+f.path+"'"), src)
	}
	if obstacle != "" {
		f.Set("src", src)
		f.name("dest")
		return errors.New(obstacle)
	}
	err := f.link(protocol.Op{Op: protocol.OpLink, Path: f.path, From: src, Hard: true})
	if err == nil && f.target.Exists() {
		err = f.adjust()
	}
	return f.reportSource(src, err)
}
